/* Looks at the innermost loops of a kernel once its registers are allocated. */
#include "gcc/codelet.h"

#include "gcc/outline.h"

#include <emit-rtl.h>
#include <regs.h>
#include <rtl-iter.h>

namespace {

struct survey {
  int instructions, vectors, spills, branches;
};

bool is_spill_slot(const_rtx x) {
  return MEM_P(x) && MEM_EXPR(x) && MEM_EXPR(x) == get_spill_slot_decl(false);
}

template <typename test> bool has_part(const_rtx whole, test holds) {
  subrtx_iterator::array_type parts;
  FOR_EACH_SUBRTX(part, parts, whole, NONCONST) {
    if (*part && holds(*part))
      return true;
  }
  return false;
}

class loop_survey {
public:
  explicit loop_survey(class loop *loop) : loop(loop) {}

  /* The second round knows what the previous iteration left in registers. Dominator order would
     need a single latch. */
  survey take() {
    basic_block *body = get_loop_body_in_bfs_order(loop);
    for (int round = 0; round < 2; round++) {
      found = {};
      std::for_each(body, body + loop->num_nodes, [this](basic_block block) { visit(block); });
    }
    free(body);
    return found;
  }

private:
  class loop *loop;
  survey found = {};
  std::set<unsigned> with_data; /* registers whose values come from the program's memory */

  bool reads_data(const_rtx x) const {
    return has_part(x, [this](const_rtx part) {
      return REG_P(part) ? with_data.count(REGNO(part)) != 0
                         : MEM_P(part) && !is_spill_slot(part) && !MEM_READONLY_P(part);
    });
  }

  void visit_set(const_rtx set) {
    found.spills += is_spill_slot(SET_DEST(set));
    if (!REG_P(SET_DEST(set)))
      return;
    if (reads_data(SET_SRC(set)))
      with_data.insert(REGNO(SET_DEST(set)));
    else
      with_data.erase(REGNO(SET_DEST(set)));
  }

  void visit(basic_block block) {
    rtx_insn *instruction = nullptr;
    FOR_BB_INSNS(block, instruction) {
      if (!NONDEBUG_INSN_P(instruction))
        continue;
      rtx pattern = PATTERN(instruction);
      found.instructions++;
      found.vectors += has_part(pattern, [](const_rtx x) { return VECTOR_MODE_P(GET_MODE(x)); });
      found.branches += any_condjump_p(instruction) && reads_data(pattern);
      has_part(pattern, [this](const_rtx part) {
        if (GET_CODE(part) == SET)
          visit_set(part);
        return false;
      });
    }
  }
};

const pass_data survey_data = {RTL_PASS, "*cmic-survey", OPTGROUP_NONE, TV_NONE, 0, 0, 0, 0, 0};

struct survey_pass : rtl_opt_pass {
  survey_pass() : rtl_opt_pass(survey_data, g) {}

  bool gate(function *fn) final {
    return outline_made(fn->decl) && !strstr(function_name(fn), "guard");
  }

  /* The main loop is the one that does most with vectors, or else the longest. */
  unsigned execute(function *fn) final {
    survey main = {};
    loop_optimizer_init(AVOID_CFG_MODIFICATIONS);
    for (class loop *loop : *get_loops(fn)) {
      survey own = loop && loop->num && !loop->inner ? loop_survey(loop).take() : survey{};
      if (std::tie(own.vectors, own.instructions) > std::tie(main.vectors, main.instructions))
        main = own;
    }
    loop_optimizer_finalize();
    free_dominance_info(CDI_DOMINATORS);
    const char *name = function_name(fn);
    if (main.instructions)
      printf("%.*s loop %s %d %d %d %d\n", static_cast<int>(strcspn(name, ".")), name, name,
             main.instructions, main.vectors, main.spills, main.branches);
    return 0;
  }
};

} // namespace

opt_pass *codelet_survey_pass() { return new survey_pass; }

/* A stub's loop stands for the original loops, so the program is put before it exactly as it is
   before those of a real nest. */
#include "gcc/codelet.h"

#include "gcc/emit.h"
#include "gcc/host.h"
#include "gcc/identity.h"
#include "gcc/outline.h"

extern "C" {
#include "kernel/stub.h"
#include "nest/text.h"
#include "recipe/file.h"
}

namespace {

const size_t longest_text = 4 << 20;
char *text;

/* The text does not say which inputs the host has as pointers, but all that are have this type. */
tree load_input(tree words, scalar type, long number) {
  tree kept = type == T_U64 ? ptr_type_node : type_for(type == T_BOOL ? T_U8 : type);
  return build2(MEM_REF, kept, words,
                build_int_cst(build_pointer_type(char_type_node), number * sizeof(uint64_t)));
}

void put_before(class loop *loop, const nest *n, const program &code, arena *memory) {
  block_order unused;
  translation source(memory, unused);
  tree words = get_or_create_ssa_default_def(cfun, DECL_ARGUMENTS(current_function_decl));
  EACH (type, n->inputs) {
    source.inputs.push_back(load_input(words, *type, type - n->inputs.at));
    PUSH(memory, source.code->inputs, *type);
  }
  outline_nest(loop, source, code, memory);
}

/* Returns null, or why the stub stays as it is. */
const char *fill_stub(class loop *loop, arena *memory) {
  nest *n = nullptr;
  if (const char *wrong = nest_parse(memory, text, &n)) {
    error_at(UNKNOWN_LOCATION, "cmic: %s: %s", cmic_settings->codelet, wrong);
    return wrong;
  }
  identity name = identity_of(memory, loop);
  request asked = settings_request(memory, cmic_settings, &name);
  platform where = host_platform(memory);
  decision outcome = decide(n, &where, cmic_settings, &name, &asked);
  nest_release(n);
  if (outcome.rejected || outcome.reason)
    return outcome.rejected ? outcome.rejected : outcome.reason;
  printf("%s built\n", function_name(cfun));
  put_before(loop, n, outcome.program, memory);
  return nullptr;
}

const pass_data stubs_data = {
    GIMPLE_PASS, "*cmic-codelets", OPTGROUP_NONE, TV_NONE, PROP_cfg | PROP_ssa, 0, 0, 0, 0};

struct stubs_pass : gimple_opt_pass {
  stubs_pass() : gimple_opt_pass(stubs_data, g) {}

  bool gate(function *fn) final {
    return !outline_made(fn->decl) && startswith(function_name(fn), STUB_PREFIX) &&
           number_of_loops(fn) == 2 && DECL_ARGUMENTS(fn->decl) &&
           POINTER_TYPE_P(TREE_TYPE(DECL_ARGUMENTS(fn->decl)));
  }

  unsigned execute(function *fn) final {
    loop_optimizer_init(LOOPS_NORMAL | LOOPS_HAVE_RECORDED_EXITS);
    class loop *loop = loops_for_fn(fn)->tree_root->inner;
    arena *memory = arena_new();
    const char *why = loop && single_exit(loop) ? host_objection() : "it is not a stub";
    if (why || (why = fill_stub(loop, memory))) {
      printf("%s rejected %s\n", function_name(fn), why);
      arena_free(memory);
    }
    loop_optimizer_finalize();
    mark_virtual_operands_for_renaming(fn);
    return TODO_update_ssa | TODO_cleanup_cfg;
  }
};

} // namespace

void codelet_register(const char *plugin_name) {
  if (!cmic_settings->codelet)
    return;
  static arena *lasting = arena_new();
  size_t length = 0;
  if (const char *wrong =
          file_read(lasting, cmic_settings->codelet, longest_text, &text, &length)) {
    error_at(UNKNOWN_LOCATION, "cmic: %s: %s", cmic_settings->codelet, wrong);
    return;
  }
  register_pass_info places[] = {{new stubs_pass, "cunrolli", 1, PASS_POS_INSERT_BEFORE},
                                 {codelet_survey_pass(), "alignments", 1, PASS_POS_INSERT_BEFORE}};
  for (register_pass_info &where : places)
    register_callback(plugin_name, PLUGIN_PASS_MANAGER_SETUP, nullptr, &where);
}

/* The pass that offers each nest to the core, and the one that builds the resulting functions. */
#include "gcc/pass.h"
#include "gcc/callees.h"
#include "gcc/closures.h"
#include "gcc/hints.h"
#include "gcc/host.h"
#include "gcc/identity-source.h"
#include "gcc/identity.h"
#include "gcc/outline.h"
#include "gcc/pragma.h"
#include "gcc/profile.h"
#include "gcc/reminder.h"
#include "gcc/scalars.h"

namespace {

/* Keeps a unit with thousands of nests from taking minutes. In the units of decision::work. */
const long unit_budget = 70000000;
long unit_work;

const int large_body = 3000; /* operations of the source */

void remark(dump_flags_t kind, class loop *loop, const identity &name, const char *what,
            const char *text) {
  if (!dump_enabled_p())
    return;
  auto place = dump_user_location_t::from_location_t(loop_place(loop));
  dump_printf_loc(kind | MSG_PRIORITY_USER_FACING, place, "cmic: %s: %s%s\n", name.name, what,
                  text);
}

/* Such a profile must show the nests that lie inside loops which cannot be lifted. */
bool profiles_the_original() { return cmic_settings->profile && settings_all_off(cmic_settings); }

/* The work on one loop. Its arena goes with the program if there is one. */
class attempt {
public:
  attempt(class loop *loop, const block_order &order)
      : loop(loop), memory(arena_new()), name(identity_of(memory, loop)),
        asked(settings_request(memory, cmic_settings, &name)), source(memory, order) {}

  /* Returns whether it changed the function. */
  bool run() {
    decide_on_nest();
    report();
    bool timed = cmic_settings->profile &&
                 (!outcome.try_inner || !loop->inner || (!lifted_nest && loop_depth(loop) == 1));
    if (lifted_nest && (timed || !outcome.reason))
      source.fill_tables();
    if (timed)
      profile_wrap(loop, name, source, lifted_nest, outcome);
    nest_release(lifted_nest);
    if (outcome.reason)
      arena_free(memory);
    else
      outline_nest(loop, source, outcome.program, memory);
    return timed || !outcome.reason;
  }

  bool was_lifted() const { return lifted_nest != nullptr; }
  bool transformed() const { return !outcome.reason; }
  bool leaves_inner_loops() const { return outcome.try_inner; }

  /* Where the guard may well fail, as when a flag asks for a call, the original loops get
     kernels of their own unless that would compile a large body twice. */
  bool runs_inner_loops() const { return is_guessed && !(transformed() && is_large); }

private:
  class loop *loop;
  arena *memory;
  identity name;
  request asked;
  translation source;
  nest *lifted_nest = nullptr;
  bool is_guessed = false, is_large = false;
  decision outcome = {};

  const char *objection() const {
    if (const char *why = host_objection())
      return why;
    if (asked.recipe.off && !cmic_settings->describe && !cmic_settings->profile)
      return "its recipe is off";
    if (asked.has_recipe || cmic_settings->stress)
      return nullptr;
    if (!optimize_loop_nest_for_speed_p(loop))
      return "it is cold";
    return unit_work > unit_budget ? "the nests before it have used up the budget of this file"
                                   : nullptr;
  }

  void decide_on_nest() {
    outcome.reason = asked.passed_over ? asked.passed_over : objection();
    outcome.try_inner = asked.passed_over;
    if (outcome.reason)
      return;
    source.translate_nest(loop);
    refusal why = source.refused;
    if (!why.text)
      lifted_nest = lift_source(source.code, host_float_rules(), &why);
    if (!lifted_nest) {
      outcome.reason = arena_printf(memory, "at line %d, %s", why.line, why.text);
      outcome.try_inner = !asked.recipe.off || profiles_the_original();
      return;
    }
    is_guessed = lifted_nest->guessed;
    is_large = source.code->ops.count > large_body;
    platform where = host_platform(memory);
    outcome = decide(lifted_nest, &where, cmic_settings, &name, &asked);
    unit_work += outcome.work;
  }

  void report() const {
    location_t place = loop_place(loop);
    pragma_report(place, name, asked, outcome);
    if (asked.stale)
      remark(MSG_MISSED_OPTIMIZATION, loop, name, "", asked.stale);
    if (outcome.rejected)
      remark(MSG_MISSED_OPTIMIZATION, loop, name,
             arena_printf(memory, "ignored what %s asks: ", asked.origin), outcome.rejected);
    if (outcome.reason)
      remark(MSG_MISSED_OPTIMIZATION, loop, name, "left alone: ", outcome.reason);
    else
      remark(MSG_OPTIMIZED_LOCATIONS, loop, name, "", outcome.recipe);
    const char *folder = cmic_settings->describe;
    if (const char *failure =
            folder ? decision_describe(memory, folder, &name, lifted_nest, &outcome) : nullptr)
      error_at(place, "cmic: %s", failure);
  }
};

/* A lone inner loop has been planned with the outer one, and would fare no better by itself. */
class loop *first_fork(class loop *loop) {
  class loop *fork = loop;
  while (fork->inner && !fork->inner->next)
    fork = fork->inner;
  return fork->inner ? fork : loop;
}

class function_visit {
public:
  bool changed = false, transformed = false;

  void visit_inside(class loop *outer) {
    for (class loop *loop : source_inner_loops(outer)) {
      attempt on_nest(loop, current_order());
      if (on_nest.run()) {
        changed = true;
        order.clear();
      }
      transformed |= on_nest.transformed();
      if (on_nest.runs_inner_loops())
        visit_inside(loop);
      else if (on_nest.leaves_inner_loops())
        visit_inside(on_nest.was_lifted() ? first_fork(loop) : loop);
    }
  }

  const block_order &current_order() {
    calculate_dominance_info(CDI_DOMINATORS);
    if (order.empty())
      order = order_blocks();
    return order;
  }

private:
  block_order order;
};

bool has_pragmas(class loop *outer, arena *a) {
  for (class loop *loop = outer->inner; loop; loop = loop->next)
    if (identity_of(a, loop).pragmas || has_pragmas(loop, a))
      return true;
  return false;
}

/* A caller's nest would not follow the pragmas of these loops. */
bool follows_pragmas() {
  arena *a = arena_new();
  bool found = has_pragmas(loops_for_fn(cfun)->tree_root, a);
  arena_free(a);
  return found;
}

/* Callers are compiled after their callees, by when the bodies are gone. Loops that the user
   keeps out of line are planned by themselves. */
bool may_be_called_in_nest() {
  cgraph_node *own = cgraph_node::get(current_function_decl);
  return callee_is_wanted(own->decl) && own->get_availability() >= AVAIL_AVAILABLE &&
         !cfun->stdarg && !host_objection() &&
         !lookup_attribute(number_of_loops(cfun) > 1 ? "noinline" : "noipa",
                           DECL_ATTRIBUTES(current_function_decl));
}

const pass_data nests_data = {
    GIMPLE_PASS, "cmic", OPTGROUP_LOOP, TV_NONE, PROP_cfg | PROP_ssa, 0, 0, 0, 0};

struct nests_pass : gimple_opt_pass {
  nests_pass() : gimple_opt_pass(nests_data, g) {}
  bool gate(function *fn) final { return !outline_made(fn->decl); }

  unsigned execute(function *fn) final {
    bool has_loops = number_of_loops(fn) > 1;
    bool is_callee = may_be_called_in_nest();
    if (!has_loops && !is_callee)
      return 0;
    if (has_loops) {
      if (!host_objection()) {
        hints_remove();
        closures_resolve();
      }
      loop_optimizer_init(LOOPS_NORMAL | LOOPS_HAVE_RECORDED_EXITS);
      if (!host_objection())
        scalars_to_registers();
    }
    function_visit visit;
    if (is_callee && !follows_pragmas())
      remember_callee(visit.current_order());
    visit.visit_inside(loops_for_fn(fn)->tree_root);
    if (has_loops)
      loop_optimizer_finalize();
    if (visit.transformed && !cmic_settings->stress)
      forget_callee();
    if (!visit.changed)
      return 0;
    mark_virtual_operands_for_renaming(fn);
    return TODO_update_ssa | TODO_cleanup_cfg;
  }
};

const pass_data kernels_data = {
    GIMPLE_PASS, "*cmic-kernels", OPTGROUP_NONE, TV_NONE, 0, 0, 0, 0, 0};

struct kernels_pass : gimple_opt_pass {
  kernels_pass() : gimple_opt_pass(kernels_data, g) {}
  bool gate(function *) final { return outline_is_pending(); }
  unsigned execute(function *) final {
    outline_finish();
    return 0;
  }
};

} // namespace

/* Inlining is over before cunrolli, while loops still have the shape that the source gave them. */
void pass_register(const char *plugin_name) {
  add_pass(plugin_name, new nests_pass, PASS_POS_INSERT_BEFORE, "cunrolli");
  add_pass(plugin_name, new kernels_pass, PASS_POS_INSERT_BEFORE, "cunrolli");
  callees_register(plugin_name);
  kept_callees_register(plugin_name);
  reminder_register(plugin_name);
}

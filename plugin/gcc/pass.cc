#include "gcc/gcc-common.h"

#include "gcc/identity-source.h"
#include "gcc/identity.h"
#include "gcc/pass.h"

namespace {

void visit_nest(class loop *loop) {
  arena *a = arena_new();
  identity nest = identity_of(a, loop);
  request asked = settings_request(a, cmic_settings, &nest);
  std::vector<gimple *> statements = source_tree(loop).statements;
  if (dump_enabled_p() && !statements.empty()) {
    dump_flags_t missed = MSG_MISSED_OPTIMIZATION | MSG_PRIORITY_USER_FACING;
    if (asked.stale)
      dump_printf_loc(missed, statements[0], "cmic: %s: %s\n", nest.name, asked.stale);
    dump_printf_loc(missed, statements[0], "cmic: %s: left alone: %s\n", nest.name,
                    asked.recipe.off ? "its recipe is off" : "it cannot be lifted");
  }
  arena_free(a);
}

const pass_data nests_data = {
    GIMPLE_PASS, "cmic", OPTGROUP_LOOP, TV_NONE, PROP_cfg | PROP_ssa, 0, 0, 0, 0};

struct nests_pass : gimple_opt_pass {
  nests_pass() : gimple_opt_pass(nests_data, g) {}
  bool gate(function *fn) final { return number_of_loops(fn) > 1; }
  unsigned execute(function *fn) final {
    for (class loop *loop : source_inner_loops(loops_for_fn(fn)->tree_root))
      visit_nest(loop);
    return 0;
  }
};

} // namespace

void pass_register(const char *plugin_name) {
  register_pass_info where = {new nests_pass, "cunrolli", 1, PASS_POS_INSERT_BEFORE};
  register_callback(plugin_name, PLUGIN_PASS_MANAGER_SETUP, nullptr, &where);
}

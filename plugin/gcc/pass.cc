#include "gcc/gcc-common.h"

#include "gcc/pass.h"

namespace {

const pass_data nests_data = {
    GIMPLE_PASS, "cmic", OPTGROUP_LOOP, TV_NONE, PROP_cfg | PROP_ssa, 0, 0, 0, 0};

struct nests_pass : gimple_opt_pass {
  nests_pass() : gimple_opt_pass(nests_data, g) {}
  bool gate(function *fn) final { return number_of_loops(fn) > 1; }
  unsigned execute(function *) final { return 0; }
};

} // namespace

void pass_register(const char *plugin_name) {
  register_pass_info where = {new nests_pass, "cunrolli", 1, PASS_POS_INSERT_BEFORE};
  register_callback(plugin_name, PLUGIN_PASS_MANAGER_SETUP, nullptr, &where);
}

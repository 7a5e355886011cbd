#include "gcc/callees.h"

#include <alloc-pool.h>
#include <sreal.h>
#include <symbol-summary.h>
#if BUILDING_GCC_VERSION >= 14000
#include <ipa-cp.h>
#endif
#include <ipa-prop.h>

#include <ipa-fnsummary.h>

namespace {

/* An attribute, since it must reach the processes that compile LTO's partitions. */
const char wanted_attribute[] = "cmic callee";

/* In GCC's units of size. Its own partitions have at least 10,000, and take a few seconds each. */
const long largest_joined_program = 60000;

cgraph_node *visible_callee(cgraph_edge *call) {
  availability known = AVAIL_NOT_AVAILABLE;
  cgraph_node *callee = call->callee->ultimate_alias_target(&known, call->caller);
  return known >= AVAIL_AVAILABLE && callee->definition ? callee : nullptr;
}

/* After inlining, a call's depth counts the loops of the function that it ended up in. */
bool is_in_loop(cgraph_edge *call) {
  ipa_call_summary *summary = ipa_call_summaries->get(call);
  return summary && summary->loop_depth > 0;
}

/* Returns whether any was marked. */
bool mark_callees() {
  std::vector<std::pair<cgraph_node *, bool>> pending;
  cgraph_node *node = nullptr;
  FOR_EACH_DEFINED_FUNCTION(node)
  if (!node->inlined_to && opt_for_fn(node->decl, optimize))
    pending.emplace_back(node, false);
  bool any = false;
  while (!pending.empty()) {
    auto [caller, caller_is_wanted] = pending.back();
    pending.pop_back();
    for (cgraph_edge *call = caller->callees; call; call = call->next_callee) {
      cgraph_node *callee = visible_callee(call);
      if (!call->inline_failed) {
        pending.emplace_back(call->callee, caller_is_wanted);
      } else if (callee && (caller_is_wanted || is_in_loop(call)) &&
                 !callee_is_wanted(callee->decl)) {
        DECL_ATTRIBUTES(callee->decl) =
            tree_cons(get_identifier(wanted_attribute), NULL_TREE, DECL_ATTRIBUTES(callee->decl));
        pending.emplace_back(callee, true);
        any = true;
      }
    }
  }
  return any;
}

long program_size() {
  long size = 0;
  cgraph_node *node = nullptr;
  FOR_EACH_DEFINED_FUNCTION(node)
  if (ipa_size_summary *summary = node->inlined_to ? nullptr : ipa_size_summaries->get(node))
    size += summary->size;
  return size;
}

/* A partition has no bodies but its own. Large programs keep their parallel link all the same. */
void join_partitions() {
  if (flag_wpa && !global_options_set.x_flag_lto_partition &&
      !global_options_set.x_param_min_partition_size && program_size() <= largest_joined_program)
    flag_lto_partition = LTO_PARTITION_ONE;
}

struct callees_pass : program_pass {
  callees_pass() : program_pass("*cmic-callees") {}
  bool gate(function *) final { return ipa_call_summaries && ipa_size_summaries; }
  unsigned execute(function *) final {
    if (mark_callees())
      join_partitions();
    return 0;
  }
};

} // namespace

void callees_register(const char *plugin_name) {
  add_pass(plugin_name, new callees_pass, PASS_POS_INSERT_AFTER, "inline");
}

bool callee_is_wanted(tree function) {
  return lookup_attribute(wanted_attribute, DECL_ATTRIBUTES(function));
}

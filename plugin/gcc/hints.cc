#include "gcc/gcc-common.h"

#include "gcc/hints.h"

namespace {

bool leads_nowhere(edge e) {
  gimple *last = last_stmt(e->dest);
  return last && EDGE_COUNT(e->dest->succs) == 0 && gimple_seq_unreachable_p(bb_seq(e->dest)) &&
         in_system_header_at(gimple_location(last));
}

bool decide_test(basic_block block) {
  auto *test = safe_dyn_cast<gcond *>(last_stmt(block));
  for (edge e : block->succs)
    if (test && leads_nowhere(e)) {
      (e->flags & EDGE_TRUE_VALUE ? gimple_cond_make_false : gimple_cond_make_true)(test);
      update_stmt(test);
      return true;
    }
  return false;
}

} // namespace

void hints_remove() {
  bool changed = false;
  basic_block block = nullptr;
  FOR_EACH_BB_FN(block, cfun)
  changed |= bb_loop_depth(block) > 0 && decide_test(block);
  if (changed)
    cleanup_tree_cfg(TODO_update_ssa);
}

#include "gcc/gcc-common.h"

#include "gcc/closures.h"

namespace {

/* Whether some loop reads a pointer from a structure that lives for one iteration. */
bool has_closure() {
  std::set<tree> read, ended;
  basic_block block = nullptr;
  FOR_EACH_BB_FN(block, cfun)
  for (auto at = gsi_start_bb(block); bb_loop_depth(block) && !gsi_end_p(at); gsi_next(&at)) {
    gimple *statement = gsi_stmt(at);
    tree target = is_gimple_assign(statement) ? gimple_assign_lhs(statement) : NULL_TREE;
    if (gimple_clobber_p(statement) && VAR_P(target) && TREE_CODE(TREE_TYPE(target)) == RECORD_TYPE)
      ended.insert(target);
    else if (gimple_assign_load_p(statement) && POINTER_TYPE_P(TREE_TYPE(target)))
      read.insert(get_base_address(gimple_assign_rhs1(statement)));
  }
  return std::any_of(ended.begin(), ended.end(), [&](tree object) { return read.count(object); });
}

} // namespace

void closures_resolve() {
  if (!flag_tree_fre || !has_closure())
    return;
  static opt_pass *eliminator = make_pass_fre(g);
  eliminator->set_pass_param(0, true);
  eliminator->execute(cfun);
  cleanup_tree_cfg(TODO_update_ssa);
  update_ssa(TODO_update_ssa);
}

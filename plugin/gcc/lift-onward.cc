/* A nest may be left by an error as well as at its end. Only the code behind its end can be reached
   from a kernel, and needs the kernel's values. */
#include "gcc/lift.h"

onward_region::onward_region(class loop *loop, const edge_set &exits) : loop(loop), exits(exits) {
  if (exits.size() == get_loop_exit_edges(loop).length())
    return;
  std::vector<edge> pending(exits.begin(), exits.end());
  while (!pending.empty()) {
    basic_block block = pending.back()->dest;
    pending.pop_back();
    if (block != loop->header && blocks.insert(block).second)
      for (edge e : block->succs)
        pending.push_back(e);
  }
}

bool onward_region::has(use_operand_p use) const {
  gimple *user = USE_STMT(use);
  if (exits.empty() || is_gimple_debug(user) || flow_bb_inside_loop_p(loop, gimple_bb(user)))
    return false;
  auto *phi = dyn_cast<gphi *>(user);
  edge e = phi ? gimple_phi_arg_edge(phi, PHI_ARG_INDEX_FROM_USE(use)) : nullptr;
  return blocks.empty() || exits.count(e) || blocks.count(e ? e->src : gimple_bb(user));
}

bool onward_region::uses(tree name) const {
  use_operand_p use = nullptr;
  imm_use_iterator all;
  FOR_EACH_IMM_USE_FAST(use, all, name)
  if (has(use))
    return true;
  return false;
}

bool onward_region::shares_use(tree name, const onward_region &other) const {
  use_operand_p use = nullptr;
  imm_use_iterator all;
  FOR_EACH_IMM_USE_FAST(use, all, name)
  if (has(use) && other.has(use))
    return true;
  return false;
}

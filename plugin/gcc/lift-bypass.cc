/* A call that cannot be translated often sits under a flag, such as one for timers or debugging.
   The nest is then translated without it, and its guard requires that the flag leads past it. */
#include "gcc/lift.h"

namespace {

const int deepest_condition = 6;
const int longest_way = 32;

bool is_steady(tree value, class loop *loop, int depth);

bool is_steady_definition(gimple *definition, class loop *loop, int depth) {
  if (!depth || !is_gimple_assign(definition) || gimple_has_volatile_ops(definition))
    return false;
  tree operand = NULL_TREE;
  ssa_op_iter operands;
  FOR_EACH_SSA_TREE_OPERAND(operand, definition, operands, SSA_OP_USE)
  if (!is_steady(operand, loop, depth - 1))
    return false;
  return true;
}

/* Only a hint: the core finds out whether the nest can change the value. */
bool is_steady(tree value, class loop *loop, int depth) {
  if (!INTEGRAL_TYPE_P(TREE_TYPE(value)) && !POINTER_TYPE_P(TREE_TYPE(value)))
    return false;
  if (TREE_CODE(value) != SSA_NAME)
    return true;
  gimple *definition = SSA_NAME_DEF_STMT(value);
  return !gimple_bb(definition) || !flow_bb_inside_loop_p(loop, gimple_bb(definition)) ||
         is_steady_definition(definition, loop, depth);
}

class bypass {
public:
  explicit bypass(class loop *loop) : loop(loop) {}

  std::set<edge> untaken;

  bool is_cut_off(basic_block block) const {
    for (edge e : block->preds)
      if (!untaken.count(e))
        return false;
    return true;
  }

  /* Closes every way into the block at its nearest steady test. */
  bool cut_off(basic_block block, int way) {
    if (!way || block == block->loop_father->header)
      return false;
    for (edge e : block->preds)
      if (!untaken.count(e)) {
        if (e->src->loop_father != block->loop_father ||
            (!can_close(e) && !cut_off(e->src, way - 1)))
          return false;
        untaken.insert(e);
      }
    return true;
  }

private:
  class loop *loop;

  bool can_close(edge e) const {
    auto *test = safe_dyn_cast<gcond *>(last_stmt(e->src));
    if (!test || loop_exits_from_bb_p(e->src->loop_father, e->src))
      return false;
    for (edge other : e->src->succs)
      if (untaken.count(other))
        return false;
    return is_steady(gimple_cond_lhs(test), loop, deepest_condition) &&
           is_steady(gimple_cond_rhs(test), loop, deepest_condition);
  }
};

bool has_opaque_call(basic_block block) {
  for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
    if (auto *call = dyn_cast<gcall *>(gsi_stmt(at)); call && is_opaque(call))
      return true;
  return false;
}

} // namespace

/* A test that also skips loops is more likely to choose between kinds of work than to be a flag. */
std::set<edge> bypass_calls(class loop *loop, const std::vector<basic_block> &blocks) {
  bypass found(loop);
  for (basic_block block : blocks)
    if (has_opaque_call(block) && !found.cut_off(block, longest_way))
      return {};
  for (basic_block block : blocks) {
    if (block == ENTRY_BLOCK_PTR_FOR_FN(cfun) || !found.is_cut_off(block))
      continue;
    for (edge e : block->succs) {
      if (e->dest == e->dest->loop_father->header || e->dest == EXIT_BLOCK_PTR_FOR_FN(cfun) ||
          e->dest->loop_father != block->loop_father)
        return {};
      found.untaken.insert(e);
    }
  }
  return found.untaken;
}

/* A call that cannot be translated often sits under a flag, such as one for timers or debugging.
   The nest is then translated without it, and its guard requires that the flag leads past it.
   Tests that lead to an error, as in assert and std::vector::at, are dealt with alike. */
#include "gcc/lift.h"

namespace {

const int deepest_condition = 6;
const int longest_way = 32;

bool is_steady(tree value, class loop *loop, int depth);

/* Whether some path hands `carry` on to `value` unchanged. */
bool may_keep(tree value, tree carry, int depth) {
  auto *phi = TREE_CODE(value) == SSA_NAME ? dyn_cast<gphi *>(SSA_NAME_DEF_STMT(value)) : nullptr;
  for (unsigned i = 0; phi && depth && i < gimple_phi_num_args(phi); i++)
    if (gimple_phi_arg_def(phi, i) == carry ||
        may_keep(gimple_phi_arg_def(phi, i), carry, depth - 1))
      return true;
  return false;
}

bool is_steady_definition(gimple *definition, class loop *loop, int depth) {
  if (auto *phi = dyn_cast<gphi *>(definition)) /* of a descriptor that an assignment may renew */
    return is_fortran(current_function_decl) &&
           may_keep(gimple_phi_result(phi), gimple_phi_result(phi), deepest_condition);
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
  return !is_defined_in(loop, value) || is_steady_definition(SSA_NAME_DEF_STMT(value), loop, depth);
}

class bypass {
public:
  bypass(class loop *loop, edge_set errors) : untaken(std::move(errors)), loop(loop) {}

  edge_set untaken;

  /* Before Fortran reallocates the left side of an assignment, it compares shapes and renews the
     descriptor. All that goes too. */
  bool cut_off_early(basic_block block, int way) {
    basic_block above = get_immediate_dominator(CDI_DOMINATORS, block);
    if (way && above && above->loop_father == block->loop_father && cut_off_early(above, way - 1))
      return true;
    edge_set before = untaken;
    if (cut_off(block, longest_way))
      return true;
    untaken = before;
    return false;
  }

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

gcall *find_opaque_call(basic_block block) {
  for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
    if (auto *call = dyn_cast<gcall *>(gsi_stmt(at)); call && is_opaque(call))
      return call;
  return nullptr;
}

bool is_reallocation(basic_block block) {
  gcall *call = find_opaque_call(block);
  return call && gimple_call_builtin_p(call, BUILT_IN_REALLOC) && is_fortran(current_function_decl);
}

/* Whether every path from the edge soon ends, if exceptions are not followed. */
bool is_dead_end(edge e, int *budget) {
  if (e->dest == EXIT_BLOCK_PTR_FOR_FN(cfun) || e->dest == e->dest->loop_father->header ||
      --*budget < 0)
    return false;
  for (edge next : e->dest->succs)
    if (!(next->flags & EDGE_EH) && !is_dead_end(next, budget))
      return false;
  return true;
}

bool is_dead_end(edge e) {
  int budget = longest_way;
  return is_dead_end(e, &budget);
}

/* False if that would take out a loop or the function's end. */
bool close_ways_out(bypass *found, const block_list &blocks) {
  for (basic_block block : blocks) {
    if (block == ENTRY_BLOCK_PTR_FOR_FN(cfun) || !found->is_cut_off(block))
      continue;
    for (edge e : block->succs) {
      if (e->dest == e->dest->loop_father->header || e->dest == EXIT_BLOCK_PTR_FOR_FN(cfun) ||
          e->dest->loop_father != block->loop_father)
        return false;
      found->untaken.insert(e);
    }
  }
  return true;
}

} // namespace

/* The program may also end right after the loop, which then keeps its first exit. */
edge_set error_edges(class loop *loop, const block_list &blocks) {
  edge_set errors;
  edge first = nullptr;
  for (basic_block block : blocks)
    for (edge e : block->succs)
      if (safe_dyn_cast<gcond *>(last_stmt(block)) &&
          (!loop->num || !flow_bb_inside_loop_p(loop, e->dest)) && is_dead_end(e) &&
          (loop->num || !is_dead_end(other_edge(e)))) {
        errors.insert(e);
        first = first ? first : e;
      }
  if (loop->num && errors.size() == get_loop_exit_edges(loop).length())
    errors.erase(first);
  add_failed_allocations(blocks, &errors);
  bypass found(loop, errors);
  return close_ways_out(&found, blocks) ? found.untaken : edge_set();
}

/* A test that also skips loops is more likely to choose between kinds of work than to be a flag. */
edge_set bypass_calls(class loop *loop, const block_list &blocks, const edge_set &errors) {
  bypass found(loop, errors);
  for (basic_block block : blocks)
    if (is_reallocation(block) && found.cut_off_early(block, deepest_condition))
      close_ways_out(&found, blocks);
  for (basic_block block : blocks)
    if (find_opaque_call(block) && !found.cut_off(block, longest_way))
      return errors;
  return close_ways_out(&found, blocks) ? found.untaken : errors;
}

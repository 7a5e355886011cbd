/* A loop over a short list, as in std::min({a, b, c}), is written out. The list's cells are then
   plain values. */
#include "gcc/lift-exits.h"

namespace {

const int longest_list = 8;
const unsigned most_blocks = 8;

/* The short array that a constant address is in, and its place there in elements. */
tree list_at(tree address, long *place) {
  poly_int64 offset = 0;
  tree list = TREE_CODE(address) == ADDR_EXPR
                  ? get_addr_base_and_unit_offset(TREE_OPERAND(address, 0), &offset)
                  : NULL_TREE;
  if (!list || !VAR_P(list) || TREE_CODE(TREE_TYPE(list)) != ARRAY_TYPE)
    return NULL_TREE;
  long element = int_size_in_bytes(TREE_TYPE(TREE_TYPE(list)));
  *place = offset.to_constant();
  return element > 0 && *place <= longest_list * element ? list : NULL_TREE;
}

bool walks_list(class loop *loop, gcond *test) {
  long place = 0;
  tree list = list_at(gimple_cond_lhs(test), &place);
  list = list ? list : list_at(gimple_cond_rhs(test), &place);
  for (gphi_iterator at = gsi_start_phis(loop->header); list && !gsi_end_p(at); gsi_next(&at))
    if (list_at(PHI_ARG_DEF_FROM_EDGE(at.phi(), loop_preheader_edge(loop)), &place) == list)
      return gimple_cond_code(test) == EQ_EXPR || gimple_cond_code(test) == NE_EXPR;
  return false;
}

} // namespace

/* Returns whether the loop goes on. */
bool translation::unroll_turn(const loop_exits &exits) {
  loop_exits none(loops_for_fn(cfun)->tree_root, true, untaken);
  int entered = code->guard;
  edge exit = exits.counted;
  for (basic_block block : blocks_of(exits.loop, order)) {
    if (is_bypassed(block))
      continue;
    if (block != exits.loop->header)
      enter_block(block);
    translate_block(block, none);
    if (refused.text)
      return false;
    if (block != exit->src)
      continue;
    auto *test = as_a<gcond *>(last_stmt(block));
    origin a = source_origin(code, scalar_of(gimple_cond_lhs(test)));
    origin b = source_origin(code, scalar_of(gimple_cond_rhs(test)));
    if (a.root != b.root || a.moves || b.moves)
      refuse("it walks through a list with a step that varies");
    edge_guards[exit] = edge_guards[other_edge(exit)] = entered;
    bool holds = (a.offset == b.offset) == (gimple_cond_code(test) == EQ_EXPR);
    if (refused.text || holds == ((exit->flags & EDGE_TRUE_VALUE) != 0))
      return false;
  }
  code->guard = entered;
  return true;
}

bool translation::unroll_list(const loop_exits &exits) {
  class loop *loop = exits.loop;
  if (loop == root || loop->inner || loop->num_nodes > most_blocks || !exits.counted ||
      exits.ways.size() + exits.joined.size() > 1 ||
      !walks_list(loop, as_a<gcond *>(last_stmt(exits.counted->src))))
    return false;
  for (int turn = 0; turn <= longest_list; turn++) {
    edge way_in = turn ? loop_latch_edge(loop) : loop_preheader_edge(loop);
    std::vector<std::pair<tree, lifted>> carried;
    for (gphi_iterator at = gsi_start_phis(loop->header); !gsi_end_p(at); gsi_next(&at))
      if (!virtual_operand_p(gimple_phi_result(at.phi())))
        carried.emplace_back(gimple_phi_result(at.phi()),
                             value_of(PHI_ARG_DEF_FROM_EDGE(at.phi(), way_in)));
    for (auto [name, value] : carried)
      define(name, value);
    if (!unroll_turn(exits))
      return true;
  }
  refuse("it walks through a list in more steps than the list has elements");
  return true;
}

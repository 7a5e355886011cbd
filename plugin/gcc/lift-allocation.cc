/* Calls that give a loop memory for one iteration, and those that take it back. */
#include "gcc/lift.h"

namespace {

/* Far from zero, so that comparisons of addresses in the block come out as they would. */
const long stand_in_address = 1L << 40;
const int most_copies = 6;

/* The pointer that another is a copy of, unless it is null; as an empty std::vector's is. */
tree copied_pointer(gimple *made) {
  auto *choice = dyn_cast<gphi *>(made);
  for (unsigned i = 0; choice && gimple_phi_num_args(choice) == 2 && i < 2; i++)
    if (integer_zerop(gimple_phi_arg_def(choice, i)) &&
        gimple_bb(choice) != gimple_bb(choice)->loop_father->header)
      return gimple_phi_arg_def(choice, 1 - i);
  return gimple_assign_ssa_name_copy_p(made) ? gimple_assign_rhs1(made) : NULL_TREE;
}

gcall *call_behind(tree pointer, int depth = most_copies) {
  gimple *made = TREE_CODE(pointer) == SSA_NAME ? SSA_NAME_DEF_STMT(pointer) : nullptr;
  tree copied = made ? copied_pointer(made) : NULL_TREE;
  return copied && depth ? call_behind(copied, depth - 1) : safe_dyn_cast<gcall *>(made);
}

/* C++ lets a new-expression and std::allocator do without their calls. */
tree optional_operator(gimple *statement) {
  auto *call = safe_dyn_cast<gcall *>(statement);
  tree function = call ? gimple_call_fndecl(call) : NULL_TREE;
  return function && DECL_IS_REPLACEABLE_OPERATOR(function) &&
                 (gimple_call_from_new_or_delete(call) ||
                  in_system_header_at(gimple_location(call)))
             ? function
             : NULL_TREE;
}

bool takes_from_heap(gcall *call) {
  tree function = optional_operator(call);
  return function ? DECL_IS_OPERATOR_NEW_P(function)
                  : call && (gimple_call_builtin_p(call, BUILT_IN_MALLOC) ||
                             gimple_call_builtin_p(call, BUILT_IN_CALLOC));
}

/* The call whose memory this one gives back in the same iteration, or null. */
gcall *partner_of(gimple *release) {
  tree function = optional_operator(release);
  bool frees = function ? DECL_IS_OPERATOR_DELETE_P(function)
                        : gimple_call_builtin_p(release, BUILT_IN_FREE);
  gcall *taken = frees || gimple_call_builtin_p(release, BUILT_IN_STACK_RESTORE)
                     ? call_behind(gimple_call_arg(release, 0))
                     : nullptr;
  bool matches =
      frees ? takes_from_heap(taken) : taken && gimple_call_builtin_p(taken, BUILT_IN_STACK_SAVE);
  return matches && gimple_bb(taken)->loop_father == gimple_bb(release)->loop_father ? taken
                                                                                     : nullptr;
}

bool is_given_back(tree pointer, int depth = most_copies) {
  use_operand_p use = nullptr;
  imm_use_iterator uses;
  FOR_EACH_IMM_USE_FAST(use, uses, pointer)
  if (gimple *user = USE_STMT(use);
      partner_of(user) ||
      (depth && copied_pointer(user) == pointer && is_given_back(gimple_get_lhs(user), depth - 1)))
    return true;
  return false;
}

} // namespace

bool is_temporary_allocation(gcall *call) {
  tree result = gimple_call_lhs(call);
  if (!result || TREE_CODE(result) != SSA_NAME)
    return partner_of(call);
  return gimple_call_builtin_p(call, BUILT_IN_ALLOCA_WITH_ALIGN) ||
         ((takes_from_heap(call) || gimple_call_builtin_p(call, BUILT_IN_STACK_SAVE)) &&
          is_given_back(result));
}

/* Nothing is allocated, so nothing is thrown; and a test that skips an empty block must not. */
void add_failed_allocations(const block_list &blocks, edge_set *untaken) {
  for (basic_block block : blocks) {
    auto *call = safe_dyn_cast<gcall *>(last_stmt(block));
    for (edge e : block->succs)
      if (e->flags & EDGE_EH && call && is_temporary_allocation(call))
        untaken->insert(e);
    for (gphi_iterator at = gsi_start_phis(block); !gsi_end_p(at); gsi_next(&at)) {
      gcall *taken = call_behind(gimple_phi_result(at.phi()));
      edge without =
          taken ? gimple_phi_arg_edge(at.phi(), !integer_zerop(gimple_phi_arg_def(at.phi(), 0)))
                : nullptr;
      if (without && is_temporary_allocation(taken) &&
          safe_dyn_cast<gcond *>(last_stmt(without->src)) &&
          without->src->loop_father == block->loop_father && !untaken->count(other_edge(without)))
        untaken->insert(without);
    }
  }
}

int translation::allocate() {
  int block = input(build_int_cst(ptr_type_node, stand_in_address), T_U64);
  source_allocate(code, block);
  return block;
}

/* A variable whose address the kernel got would stay in memory in the original loops too. */
void translation::withhold_unread_variables() {
  for (auto [variable, address] : object_addresses)
    if (source_is_unread(code, address)) {
      long number = code->ops.at[address].op.value;
      inputs[number] = build_int_cst(ptr_type_node, (number + 2) * stand_in_address);
    }
}

void translation::translate_allocation(gcall *call) {
  tree result = gimple_call_lhs(call);
  if (!result)
    return;
  place block;
  block.address = allocate();
  define(result, {block.address});
  if (!gimple_call_builtin_p(call, BUILT_IN_CALLOC))
    return;
  scalar type = type_of(element_of(result));
  int bytes =
      apply(OP_MULTIPLY, scalar_of(gimple_call_arg(call, 0)), scalar_of(gimple_call_arg(call, 1)));
  copy_cells(block, {}, source_constant(code, type, 0), type, count_cells(bytes, type));
}

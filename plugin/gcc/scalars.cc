#include "gcc/scalars.h"

#include "gcc/lift.h"

namespace {

/* Each variable is checked against each access of the loop. */
const size_t most_accesses = 2000;

/* Whether another thread might use the variable while a loop runs that happens not to store it. */
bool may_be_shared(tree variable) {
  return !auto_var_p(variable) || !is_fortran(variable) || flag_openmp || flag_openacc;
}

/* The core deals with numbers in memory by itself; what it cannot do is count with them. */
bool is_worth_moving(tree t) {
  if (!t || (!VAR_P(t) && TREE_CODE(t) != PARM_DECL) || TREE_THIS_VOLATILE(t) ||
      (VAR_P(t) && DECL_HARD_REGISTER(t)) || tree_could_trap_p(t))
    return false;
  tree type = TREE_TYPE(t);
  return TREE_CODE(type) == INTEGER_TYPE || POINTER_TYPE_P(type) ||
         ((INTEGRAL_TYPE_P(type) || SCALAR_FLOAT_TYPE_P(type)) && !may_be_shared(t));
}

/* The operand through which a plain load or store names `variable`, if it does. */
tree *mention(gimple *access, tree variable) {
  if (!gimple_assign_single_p(access) || gimple_clobber_p(access))
    return nullptr;
  for (tree *operand : {gimple_assign_lhs_ptr(access), gimple_assign_rhs1_ptr(access)})
    if (*operand == variable)
      return operand;
  return nullptr;
}

std::vector<gimple *> accesses_in(class loop *loop) {
  std::vector<gimple *> found;
  basic_block *blocks = get_loop_body(loop);
  for (unsigned i = 0; i < loop->num_nodes; i++)
    for (auto at = gsi_start_bb(blocks[i]); !gsi_end_p(at); gsi_next(&at))
      if (gimple_vuse(gsi_stmt(at)))
        found.push_back(gsi_stmt(at));
  free(blocks);
  return found;
}

bool may_synchronise(gimple *access) {
  auto *call = dyn_cast<gcall *>(access);
  return call ? is_opaque(call)
              : !is_gimple_assign(access) ||
                    (gimple_has_volatile_ops(access) && !gimple_clobber_p(access));
}

bool is_reached_by_name_only(tree variable, const std::vector<gimple *> &accesses) {
  bool is_read = false;
  for (gimple *access : accesses)
    if (mention(access, variable))
      is_read |= gimple_assign_load_p(access);
    else if (ref_maybe_used_by_stmt_p(access, variable) || stmt_may_clobber_ref_p(access, variable))
      return false;
  return !may_be_shared(variable) ||
         (is_read && std::none_of(accesses.begin(), accesses.end(), may_synchronise));
}

/* Whether the variable is stored just before the loop, with nothing between that could tell another
   thread to go ahead. One more store after the loop then races only if that one does. */
bool is_stored_before(tree variable, class loop *loop) {
  const int most_steps = 16;
  gphi *memory = get_virtual_phi(loop->header);
  tree state = memory ? PHI_ARG_DEF_FROM_EDGE(memory, loop_preheader_edge(loop)) : NULL_TREE;
  for (int step = 0; step < most_steps && state && TREE_CODE(state) == SSA_NAME; step++) {
    gimple *store = SSA_NAME_DEF_STMT(state);
    if (!gimple_assign_single_p(store) || gimple_has_volatile_ops(store))
      return false;
    if (mention(store, variable) == gimple_assign_lhs_ptr(store))
      return true;
    state = gimple_vuse(store);
  }
  return false;
}

/* if (stored) variable = held; */
void store_if(tree stored, tree variable, tree held, edge exit) {
  basic_block test = split_edge(exit);
  basic_block store = split_edge(single_succ_edge(test));
  basic_block join = split_edge(single_succ_edge(store));
  gimple_stmt_iterator at = gsi_last_bb(test);
  gsi_insert_after(&at,
                   gimple_build_cond(NE_EXPR, stored, boolean_false_node, NULL_TREE, NULL_TREE),
                   GSI_NEW_STMT);
  edge taken = single_succ_edge(test);
  taken->flags = EDGE_TRUE_VALUE;
  taken->probability = profile_probability::very_likely();
  make_edge(test, join, EDGE_FALSE_VALUE)->probability = taken->probability.invert();
  store->count = taken->count();
  set_immediate_dominator(CDI_DOMINATORS, join, test);
  at = gsi_last_bb(store);
  gsi_insert_after(&at, gimple_build_assign(variable, held), GSI_NEW_STMT);
}

void move_to_register(tree variable, bool only_if_stored, class loop *loop,
                      const std::vector<gimple *> &accesses) {
  tree held = create_tmp_reg(TREE_TYPE(variable));
  tree stored = only_if_stored ? create_tmp_reg(boolean_type_node, "stored") : NULL_TREE;
  DECL_NAME(held) = DECL_NAME(variable);
  suppress_warning(held);
  for (gimple *access : accesses)
    if (tree *operand = mention(access, variable)) {
      gimple_stmt_iterator at = gsi_for_stmt(access);
      if (stored && operand == gimple_assign_lhs_ptr(access))
        gsi_insert_after(&at, gimple_build_assign(stored, boolean_true_node), GSI_SAME_STMT);
      unlink_stmt_vdef(access);
      *operand = held;
      update_stmt(access);
    }
  gimple_seq before = gimple_seq_alloc_with_stmt(gimple_build_assign(held, variable));
  suppress_warning(before);
  if (stored)
    gimple_seq_add_stmt(&before, gimple_build_assign(stored, boolean_false_node));
  gsi_insert_seq_on_edge_immediate(loop_preheader_edge(loop), before);
  if (stored)
    store_if(stored, variable, held, single_exit(loop));
  else
    gsi_insert_on_edge_immediate(single_exit(loop), gimple_build_assign(variable, held));
}

/* Others cannot be lifted, and may have no place for the last store. */
bool has_one_plain_exit(class loop *loop, const std::vector<gimple *> &accesses) {
  edge exit = single_exit(loop);
  if (!exit || (exit->flags & (EDGE_COMPLEX | EDGE_IRREDUCIBLE_LOOP)))
    return false;
  return std::none_of(accesses.begin(), accesses.end(),
                      [](gimple *access) { return stmt_could_throw_p(cfun, access); });
}

void visit(class loop *loop) {
  std::vector<gimple *> accesses = accesses_in(loop);
  if (accesses.size() > most_accesses || !has_one_plain_exit(loop, accesses))
    return;
  std::set<tree> seen;
  std::vector<std::pair<tree, bool>> moves;
  for (gimple *access : accesses) {
    tree variable = gimple_get_lhs(access);
    if (is_worth_moving(variable) && mention(access, variable) && seen.insert(variable).second &&
        is_reached_by_name_only(variable, accesses))
      moves.emplace_back(variable, may_be_shared(variable) && !is_stored_before(variable, loop));
  }
  if (moves.empty())
    return;
  for (auto [variable, only_if_stored] : moves)
    move_to_register(variable, only_if_stored, loop, accesses);
  mark_virtual_operands_for_renaming(cfun);
  update_ssa(TODO_update_ssa);
}

void visit_inside(class loop *outer) {
  for (class loop *loop = outer->inner; loop; loop = loop->next) {
    visit(loop);
    visit_inside(loop);
  }
}

} // namespace

void scalars_to_registers() {
  calculate_dominance_info(CDI_DOMINATORS);
  visit_inside(loops_for_fn(cfun)->tree_root);
}

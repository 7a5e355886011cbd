#include "gcc/scalars.h"

namespace {

/* Each variable is checked against each access of the loop. */
const size_t most_accesses = 2000;

bool is_local_scalar(tree t) {
  return VAR_P(t) && auto_var_p(t) && !TREE_THIS_VOLATILE(t) &&
         (INTEGRAL_TYPE_P(TREE_TYPE(t)) || SCALAR_FLOAT_TYPE_P(TREE_TYPE(t)));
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

bool is_reached_by_name_only(tree variable, const std::vector<gimple *> &accesses) {
  for (gimple *access : accesses)
    if (!mention(access, variable) &&
        (ref_maybe_used_by_stmt_p(access, variable) || stmt_may_clobber_ref_p(access, variable)))
      return false;
  return true;
}

void move_to_register(tree variable, class loop *loop, const std::vector<gimple *> &accesses) {
  tree held = create_tmp_reg(TREE_TYPE(variable));
  DECL_NAME(held) = DECL_NAME(variable);
  suppress_warning(held);
  for (gimple *access : accesses)
    if (tree *operand = mention(access, variable)) {
      unlink_stmt_vdef(access);
      *operand = held;
      update_stmt(access);
    }
  gimple *load = gimple_build_assign(held, variable);
  suppress_warning(load);
  gsi_insert_on_edge(loop_preheader_edge(loop), load);
  for (edge exit : get_loop_exit_edges(loop))
    gsi_insert_on_edge(exit, gimple_build_assign(variable, held));
}

/* A call or a store may leave the loop by a way that has no room for the last store. */
bool has_plain_exits(class loop *loop, const std::vector<gimple *> &accesses) {
  for (edge exit : get_loop_exit_edges(loop))
    if (exit->flags & EDGE_COMPLEX)
      return false;
  for (gimple *access : accesses)
    if (stmt_could_throw_p(cfun, access))
      return false;
  return true;
}

bool visit(class loop *loop) {
  std::vector<gimple *> accesses = accesses_in(loop);
  if (accesses.size() > most_accesses || !has_plain_exits(loop, accesses))
    return false;
  bool changed = false;
  for (gimple *access : accesses) {
    tree variable = gimple_get_lhs(access);
    if (gimple_vdef(access) && variable && is_local_scalar(variable) && mention(access, variable) &&
        is_reached_by_name_only(variable, accesses)) {
      move_to_register(variable, loop, accesses);
      changed = true;
    }
  }
  gsi_commit_edge_inserts();
  return changed;
}

} // namespace

/* The store after the loop happens even where the loop makes none, so there must be no thread that
   could share the variable. */
void scalars_to_registers() {
  if (!lang_GNU_Fortran() || flag_openmp || flag_openacc)
    return;
  for (class loop *loop : loops_list(cfun, 0))
    if (visit(loop)) {
      mark_virtual_operands_for_renaming(cfun);
      update_ssa(TODO_update_ssa);
    }
}

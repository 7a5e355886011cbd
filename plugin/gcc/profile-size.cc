#include "gcc/profile.h"

namespace {

const size_t most_names = 200;
const int deepest_expression = 6;

/* Built-in functions without pointers are those of mathematics, and their kin. */
bool may_take_long(gimple *statement) {
  if (!is_gimple_call(statement) || gimple_call_internal_p(statement))
    return false;
  for (unsigned i = 0; i < gimple_call_num_args(statement); i++)
    if (POINTER_TYPE_P(TREE_TYPE(gimple_call_arg(statement, i))))
      return true;
  return !gimple_call_builtin_p(statement, BUILT_IN_NORMAL);
}

bool is_fixed_part(tree reference) {
  if (TREE_CODE(reference) != ARRAY_REF)
    return TREE_CODE(reference) == COMPONENT_REF && !TREE_OPERAND(reference, 2);
  tree index = TREE_OPERAND(reference, 1), last = array_ref_up_bound(reference);
  return tree_fits_uhwi_p(index) && tree_fits_uhwi_p(last) && tree_int_cst_le(index, last) &&
         integer_zerop(array_ref_low_bound(reference)) && !TREE_OPERAND(reference, 3);
}

/* A reference, and `this`, lead to a whole object. */
bool lies_in_parameter(tree cell) {
  tree pointer = TREE_OPERAND(cell, 0);
  if (TREE_CODE(pointer) != SSA_NAME || !SSA_NAME_IS_DEFAULT_DEF(pointer))
    return false;
  bool is_this = TREE_CODE(TREE_TYPE(current_function_decl)) == METHOD_TYPE &&
                 SSA_NAME_VAR(pointer) == DECL_ARGUMENTS(current_function_decl);
  if (!is_this && TREE_CODE(TREE_TYPE(pointer)) != REFERENCE_TYPE)
    return false;
  HOST_WIDE_INT offset = TREE_INT_CST_LOW(TREE_OPERAND(cell, 1));
  HOST_WIDE_INT bytes = int_size_in_bytes(TREE_TYPE(cell));
  return offset >= 0 && bytes > 0 &&
         offset <= int_size_in_bytes(TREE_TYPE(TREE_TYPE(pointer))) - bytes;
}

class size_search {
public:
  size_search(class loop *root, std::vector<tree> *sizes) : root(root), sizes(sizes) {}

  /* Adds the block's sizes, and says whether nothing else decides how long it runs. */
  bool accepts(basic_block block) {
    bool known = block != block->loop_father->header || is_bounded(block->loop_father);
    for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
      known &= !may_take_long(gsi_stmt(at));
    return known && !(block->flags & BB_IRREDUCIBLE_LOOP);
  }

private:
  class loop *root;
  std::vector<tree> *sizes;
  std::set<tree> seen;

  bool is_bounded(class loop *loop) {
    auto_vec<edge> exits = get_loop_exit_edges(loop);
    bool bounded = !exits.is_empty();
    for (edge exit : exits) {
      gimple_stmt_iterator last = gsi_last_bb(exit->src);
      auto *test = gsi_end_p(last) ? nullptr : dyn_cast<gcond *>(gsi_stmt(last));
      bounded &= test && (follows_walk(loop, gimple_cond_lhs(test), gimple_cond_rhs(test)) ||
                          follows_walk(loop, gimple_cond_rhs(test), gimple_cond_lhs(test)) ||
                          follows_operands(test));
    }
    return bounded;
  }

  bool follows_operands(gimple *statement) {
    use_operand_p use = nullptr;
    ssa_op_iter uses;
    bool all = true;
    FOR_EACH_PHI_OR_STMT_USE(use, statement, uses, SSA_OP_USE) {
      all &= follows(USE_FROM_PTR(use));
    }
    return all;
  }

  bool follows(tree value) {
    if (TREE_CODE(value) != SSA_NAME || !seen.insert(value).second)
      return true;
    if (!INTEGRAL_TYPE_P(TREE_TYPE(value)) || seen.size() > most_names)
      return false;
    if (tree early = before_loop(value)) {
      sizes->push_back(early);
      return true;
    }
    gimple *definition = SSA_NAME_DEF_STMT(value);
    return is_inside(definition) && !gimple_vuse(definition) &&
           (is_a<gphi *>(definition) || is_gimple_assign(definition)) &&
           follows_operands(definition);
  }

  /* A pointer that walks towards another: the size is the words between them. */
  bool follows_walk(class loop *loop, tree walker, tree goal) {
    auto *phi =
        TREE_CODE(walker) == SSA_NAME ? dyn_cast<gphi *>(SSA_NAME_DEF_STMT(walker)) : nullptr;
    if (!POINTER_TYPE_P(TREE_TYPE(walker)) || !phi || gimple_bb(phi) != loop->header)
      return false;
    tree step = PHI_ARG_DEF_FROM_EDGE(phi, loop_latch_edge(loop));
    auto *moved =
        TREE_CODE(step) == SSA_NAME ? dyn_cast<gassign *>(SSA_NAME_DEF_STMT(step)) : nullptr;
    tree from = before_loop(PHI_ARG_DEF_FROM_EDGE(phi, loop_preheader_edge(loop)));
    tree to = before_loop(goal), word = uint64_type_node;
    if (!from || !to || !moved || gimple_assign_rhs_code(moved) != POINTER_PLUS_EXPR ||
        gimple_assign_rhs1(moved) != walker)
      return false;
    tree bytes = fold_build2(MINUS_EXPR, word, fold_convert(word, to), fold_convert(word, from));
    sizes->push_back(fold_build2(RSHIFT_EXPR, word, bytes, build_int_cst(word, 3)));
    return true;
  }

  bool is_inside(gimple *statement) const {
    return gimple_bb(statement) && flow_bb_inside_loop_p(root, gimple_bb(statement));
  }

  /* Whether the nest reads some member of this structure before it does anything else. */
  bool is_read_first(tree structure) const {
    for (gimple_stmt_iterator at = gsi_start_bb(root->header);
         !gsi_end_p(at) && !gimple_vdef(gsi_stmt(at)); gsi_next(&at))
      if (gimple_assign_load_p(gsi_stmt(at))) {
        tree base = get_base_address(gimple_assign_rhs1(gsi_stmt(at)));
        if (TREE_TYPE(base) == TREE_TYPE(structure) && operand_equal_p(base, structure, 0))
          return true;
      }
    return false;
  }

  tree load_before_loop(tree reference) const {
    tree base = reference;
    while (is_fixed_part(base))
      base = TREE_OPERAND(base, 0);
    bool is_safe = DECL_P(base)
                       ? !tree_could_trap_p(reference) && is_global_var(base)
                       : TREE_CODE(base) == MEM_REF && before_loop(TREE_OPERAND(base, 0), 0) &&
                             (lies_in_parameter(base) || is_read_first(base));
    return is_safe ? unshare_expr(reference) : NULL_TREE;
  }

  /* An expression that can be computed before the nest, and gives what `value` is at first. */
  tree before_loop(tree value, int depth = deepest_expression) const {
    if (TREE_CODE(value) != SSA_NAME)
      return unshare_expr(value);
    if (SSA_NAME_OCCURS_IN_ABNORMAL_PHI(value) || ssa_undefined_value_p(value, false))
      return NULL_TREE;
    if (!is_inside(SSA_NAME_DEF_STMT(value)))
      return value;
    auto *definition = dyn_cast<gassign *>(SSA_NAME_DEF_STMT(value));
    if (!definition || !depth || gimple_has_volatile_ops(definition))
      return NULL_TREE;
    if (gimple_assign_load_p(definition))
      return load_before_loop(gimple_assign_rhs1(definition));
    tree_code code = gimple_assign_rhs_code(definition);
    bool converts = CONVERT_EXPR_CODE_P(code);
    tree a = converts || code == POINTER_DIFF_EXPR || code == EXACT_DIV_EXPR
                 ? before_loop(gimple_assign_rhs1(definition), depth - 1)
                 : NULL_TREE;
    if (!a || converts)
      return a ? fold_convert(TREE_TYPE(value), a) : a;
    tree b = gimple_could_trap_p(definition)
                 ? NULL_TREE
                 : before_loop(gimple_assign_rhs2(definition), depth - 1);
    return b ? build2(code, TREE_TYPE(value), a, b) : b;
  }
};

} // namespace

bool profile_find_sizes(class loop *loop, std::vector<tree> *sizes) {
  size_search search(loop, sizes);
  basic_block *body = get_loop_body(loop);
  bool known = true;
  for (unsigned i = 0; i < loop->num_nodes; i++)
    known &= search.accepts(body[i]);
  free(body);
  return known;
}

/* Loops that can end early. One exit counts the iterations; the others switch the rest of them off,
   and keep what the code behind the loop needs. */
#include "gcc/lift-exits.h"

namespace {

enum { DEEPEST_LOOK = 8 };

/* How a value changes from one iteration to the next. */
enum pace { FIXED, COUNTS, IRREGULAR };

bool is_inner_carry(tree name, tree counter) {
  basic_block block = TREE_CODE(name) == SSA_NAME ? gimple_bb(SSA_NAME_DEF_STMT(name)) : nullptr;
  return block && block == block->loop_father->header &&
         flow_loop_nested_p(gimple_bb(SSA_NAME_DEF_STMT(counter))->loop_father, block->loop_father);
}

bool only_adds_to(tree name, tree counter, int depth) {
  auto *phi = TREE_CODE(name) == SSA_NAME ? dyn_cast<gphi *>(SSA_NAME_DEF_STMT(name)) : nullptr;
  if (tree same = phi && depth ? degenerate_phi_result(phi) : NULL_TREE; same && name != counter)
    return only_adds_to(same, counter, depth - 1);
  auto *step = TREE_CODE(name) == SSA_NAME ? dyn_cast<gassign *>(SSA_NAME_DEF_STMT(name)) : nullptr;
  if (name == counter || !step || !depth)
    return name == counter || is_inner_carry(name, counter);
  tree_code code = gimple_assign_rhs_code(step);
  bool adds = code == PLUS_EXPR || code == MINUS_EXPR || code == POINTER_PLUS_EXPR;
  return (adds || CONVERT_EXPR_CODE_P(code) || code == SSA_NAME) &&
         (only_adds_to(gimple_assign_rhs1(step), counter, depth - 1) ||
          (code == PLUS_EXPR && only_adds_to(gimple_assign_rhs2(step), counter, depth - 1)));
}

pace pace_of(tree name, class loop *loop, int depth);

pace pace_of_operands(gimple *statement, class loop *loop, int depth) {
  pace all = FIXED;
  tree operand = NULL_TREE;
  ssa_op_iter operands;
  FOR_EACH_SSA_TREE_OPERAND(operand, statement, operands, SSA_OP_USE)
  all = std::max(all, FLOAT_TYPE_P(TREE_TYPE(operand)) ? IRREGULAR : pace_of(operand, loop, depth));
  return all;
}

pace pace_of(tree name, class loop *loop, int depth) {
  if (!is_defined_in(loop, name))
    return FIXED;
  gimple *definition = SSA_NAME_DEF_STMT(name);
  auto *phi = dyn_cast<gphi *>(definition);
  if (phi && gimple_bb(phi) == loop->header)
    return only_adds_to(PHI_ARG_DEF_FROM_EDGE(phi, loop_latch_edge(loop)), name, DEEPEST_LOOK)
               ? COUNTS
               : IRREGULAR;
  if (phi || !depth)
    return FIXED; /* as the choice in std::min is; the core checks it */
  pace operands = pace_of_operands(definition, loop, depth - 1);
  return gimple_vuse(definition) && operands != FIXED ? IRREGULAR : operands;
}

/* The half of a test `a && b` or `a || b` that counts, if the loop needs both to go on. */
tree counting_half(gcond *branch, edge exit, class loop *loop, bool *goes_on_if) {
  tree tested = gimple_cond_lhs(branch);
  auto *both =
      is_defined_in(loop, tested) ? dyn_cast<gassign *>(SSA_NAME_DEF_STMT(tested)) : nullptr;
  *goes_on_if = (exit->flags & EDGE_FALSE_VALUE) != 0;
  if (!both || TREE_CODE(TREE_TYPE(tested)) != BOOLEAN_TYPE ||
      gimple_cond_code(branch) != NE_EXPR || !integer_zerop(gimple_cond_rhs(branch)) ||
      gimple_assign_rhs_code(both) != (*goes_on_if ? BIT_AND_EXPR : BIT_IOR_EXPR))
    return NULL_TREE;
  for (tree half : {gimple_assign_rhs1(both), gimple_assign_rhs2(both)})
    if (pace_of(half, loop, DEEPEST_LOOK) == COUNTS)
      return half;
  return NULL_TREE;
}

bool is_used_after(tree name, class loop *loop) {
  use_operand_p use = nullptr;
  imm_use_iterator uses;
  FOR_EACH_IMM_USE_FAST(use, uses, name)
  if (!is_gimple_debug(USE_STMT(use)) && !flow_bb_inside_loop_p(loop, gimple_bb(USE_STMT(use))))
    return true;
  return false;
}

void add_if_used_after(tree name, class loop *loop, std::vector<tree> *names) {
  if (name && TREE_CODE(name) == SSA_NAME && !virtual_operand_p(name) && is_used_after(name, loop))
    names->push_back(name);
}

std::vector<tree> names_used_after(class loop *loop, const block_order &order) {
  std::vector<tree> names;
  for (basic_block block : blocks_of(loop, order)) {
    for (gphi_iterator at = gsi_start_phis(block); !gsi_end_p(at); gsi_next(&at))
      add_if_used_after(gimple_phi_result(at.phi()), loop, &names);
    for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
      add_if_used_after(gimple_get_lhs(gsi_stmt(at)), loop, &names);
  }
  return names;
}

bool is_known_at(tree name, edge e) {
  return dominated_by_p(CDI_DOMINATORS, e->src, gimple_bb(SSA_NAME_DEF_STMT(name)));
}

bool has_effects(basic_block block) {
  for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
    if (gimple_vdef(gsi_stmt(at)) || is_gimple_call(gsi_stmt(at)) ||
        gimple_could_trap_p(gsi_stmt(at)))
      return true;
  return false;
}

bool give_same_values(edge a, edge b) {
  for (gphi_iterator at = gsi_start_phis(a->dest); !gsi_end_p(at); gsi_next(&at))
    if (!virtual_operand_p(gimple_phi_result(at.phi())) &&
        !operand_equal_p(PHI_ARG_DEF_FROM_EDGE(at.phi(), a), PHI_ARG_DEF_FROM_EDGE(at.phi(), b), 0))
      return false;
  return true;
}

bool counts(edge exit, class loop *loop) {
  auto *branch = safe_dyn_cast<gcond *>(last_stmt(exit->src));
  return branch && exit->src->loop_father == loop &&
         dominated_by_p(CDI_DOMINATORS, loop->latch, exit->src) &&
         pace_of_operands(branch, loop, DEEPEST_LOOK) == COUNTS;
}

/* Whether the next thing that the loop does is another test, with the same consequence. */
bool is_joined_to_next(edge exit, class loop *loop) {
  basic_block next = counts(exit, loop) ? other_edge(exit)->dest : nullptr;
  edge second = next ? find_edge(next, exit->dest) : nullptr;
  return second && single_pred_p(next) && gsi_end_p(gsi_start_phis(next)) && !has_effects(next) &&
         counts(second, loop) && give_same_values(exit, second);
}

} // namespace

/* Stopping pays only in the lanes of a loop further out, and costs large bodies their speed. */
loop_exits::loop_exits(class loop *loop, bool is_outermost, const edge_set &untaken) : loop(loop) {
  if (!loop->num)
    return;
  std::vector<edge> exits;
  for (edge exit : get_loop_exit_edges(loop))
    if (!untaken.count(exit))
      exits.push_back(exit);
  std::copy_if(exits.begin(), exits.end(), std::inserter(joined, joined.end()),
               [&](edge exit) { return is_joined_to_next(exit, loop); });
  if (joined.size() + 1 != exits.size())
    joined.clear();
  bool may_stop = !is_outermost;
  for (class loop *inner = loop->inner; inner; inner = inner->next)
    may_stop &= !inner->inner;
  for (edge exit : exits)
    if (!joined.count(exit))
      add(exit, may_stop);
  jumps |= !may_stop && !early.empty();
}

void loop_exits::add(edge exit, bool may_stop) {
  auto *branch = safe_dyn_cast<gcond *>(last_stmt(exit->src));
  ways.push_back(exit);
  jumps |= !branch;
  bool may_count = branch && !counted && exit->src->loop_father == loop &&
                   dominated_by_p(CDI_DOMINATORS, loop->latch, exit->src);
  bool is_count = may_count && (!may_stop || counts(exit, loop));
  if (may_count && !is_count)
    half = counting_half(branch, exit, loop, &half_goes_on_if);
  if (is_count || (may_count && half))
    counted = exit;
  if (!is_count)
    early.push_back(exit);
}

bool loop_exits::is_early(edge e) const { return std::count(early.begin(), early.end(), e); }

void translation::begin_exits(loop_exits &exits) {
  auto keep = [&](tree name, edge way, scalar type, bool imaginary) {
    int carry = source_carry(code, source_constant(code, type, 0));
    exits.kept.push_back({name, way, imaginary, carry, carry, carry});
  };
  for (tree name : names_used_after(exits.loop, order)) {
    bool complex = TREE_CODE(TREE_TYPE(name)) == COMPLEX_TYPE;
    for (int part = 0; part <= complex; part++)
      keep(name, nullptr, type_of(complex ? TREE_TYPE(TREE_TYPE(name)) : TREE_TYPE(name)), part);
  }
  for (edge e : exits.early)
    keep(NULL_TREE, e, T_BOOL, false);
  code->guard = source_may_stop(code);
  if (!exits.counted)
    pass_test(exits, source_constant(code, T_BOOL, 1));
}

int translation::pass_test(loop_exits &exits, int goes_on) {
  exits.at_test = code->guard;
  for (auto &k : exits.kept)
    k.at_test = k.now;
  if (exits.half) {
    exits.at_test = edge_guards[other_edge(exits.counted)];
    goes_on = exits.half_goes_on_if ? scalar_of(exits.half) : apply(OP_NOT, scalar_of(exits.half));
  }
  return source_continue_if(code, source_both(code, exits.so_far, goes_on));
}

void translation::leave_early(loop_exits &exits, edge e) {
  const source_loop &own = code->loops.at[code->loop];
  if (own.test != NO_OP && own.tests_last)
    refuse("a loop can be left both before and after its test");
  int taken = edge_guards[e];
  for (auto &k : exits.kept)
    if (k.way == e) {
      k.now = source_either(code, k.now, taken);
    } else if (k.name && is_known_at(k.name, e)) {
      lifted value = value_of(k.name);
      k.now = source_select(code, taken, k.imaginary ? value.imaginary : value.real, k.now);
    }
}

void translation::end_exits(loop_exits &exits, int entered) {
  for (auto &k : exits.kept)
    source_set_next(code, k.carry, k.now);
  source_stop_unless(code, block_guards[exits.loop->latch]);
  source_end_loop(code);
  int lasted = source_current(code, exits.at_test);
  int stopped = source_both(code, entered, apply(OP_NOT, lasted));
  for (auto &k : exits.kept) {
    int kept = source_current(code, k.at_test);
    if (k.way) {
      edge_guards[k.way] = exits.early.size() == 1 ? stopped : source_both(code, entered, kept);
      continue;
    }
    int &value = k.imaginary ? values[k.name].imaginary : values[k.name].real;
    bool may_last = exits.counted && !exits.half && is_known_at(k.name, exits.counted);
    value = may_last ? source_select(code, lasted, value, kept) : kept;
    code->ops.at[value].pointer = POINTER_TYPE_P(TREE_TYPE(k.name));
  }
  if (exits.counted && !exits.half)
    edge_guards[exits.counted] = lasted;
  if (exits.ways.size() == 1)
    edge_guards[exits.ways[0]] = entered;
}

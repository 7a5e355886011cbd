/* Branches become guards, and the values that meet behind them become choices. */
#include "gcc/lift-exits.h"

namespace {

/* Whether every path from `from` reaches `join` within one iteration of their loop. */
bool always_reaches(basic_block from, basic_block join, const block_order &order,
                    const edge_set &untaken) {
  block_list pending = {from};
  std::set<basic_block> seen;
  while (!pending.empty()) {
    basic_block block = pending.back();
    pending.pop_back();
    for (edge e : block->succs) {
      bool inner_back_edge =
          block->loop_father != join->loop_father && block == block->loop_father->latch;
      if (e->dest == join || inner_back_edge || untaken.count(e) || !seen.insert(e->dest).second)
        continue;
      if (!flow_bb_inside_loop_p(join->loop_father, e->dest) ||
          (e->dest->loop_father == join->loop_father &&
           order[e->dest->index] > order[join->index]) ||
          order[e->dest->index] <= order[from->index])
        return false;
      pending.push_back(e->dest);
    }
  }
  return true;
}

} // namespace

std::vector<edge> translation::ways_into(basic_block block) const {
  std::vector<edge> ways;
  for (edge e : block->preds)
    if (!untaken.count(e))
      ways.push_back(e);
  return ways;
}

bool translation::is_bypassed(basic_block block) const {
  return !untaken.empty() && block != block->loop_father->header && ways_into(block).empty();
}

void translation::merge(gphi *phi) {
  std::vector<edge> ways = ways_into(gimple_bb(phi));
  auto value_on = [&](edge way) {
    lifted value = value_of(PHI_ARG_DEF_FROM_EDGE(phi, way));
    note_contents(PHI_ARG_DEF_FROM_EDGE(phi, way), value.real);
    return value;
  };
  lifted value = value_on(ways.back());
  for (size_t i = 0; i + 1 < ways.size() && !refused.text; i++) {
    int taken = edge_guards[ways[i]];
    lifted other = value_on(ways[i]);
    value.real = source_select(code, taken, other.real, value.real);
    if (value.imaginary != NO_OP)
      value.imaginary = source_select(code, taken, other.imaginary, value.imaginary);
  }
  define(gimple_phi_result(phi), value);
  note_expectation(gimple_phi_result(phi), value.real);
}

void translation::enter_block(basic_block block) {
  basic_block above = get_immediate_dominator(CDI_DOMINATORS, block);
  while (flow_loop_nested_p(block->loop_father, above->loop_father))
    above = get_immediate_dominator(CDI_DOMINATORS, above);
  if (!single_pred_p(block) && above->loop_father == block->loop_father &&
      always_reaches(above, block, order, untaken)) {
    code->guard = block_guards[above];
  } else {
    std::vector<edge> ways = ways_into(block);
    code->guard = edge_guards[ways[0]];
    for (size_t i = 1; i < ways.size(); i++)
      code->guard = source_either(code, code->guard, edge_guards[ways[i]]);
  }
  for (gphi_iterator at = gsi_start_phis(block); !gsi_end_p(at); gsi_next(&at))
    if (!virtual_operand_p(gimple_phi_result(at.phi())))
      merge(at.phi());
}

void translation::translate_switch(gswitch *choice) {
  const unsigned most_cases = 32;
  if (gimple_switch_num_labels(choice) > most_cases) {
    refuse("it has a switch with over %u cases", most_cases);
    return;
  }
  int index = scalar_of(gimple_switch_index(choice));
  scalar type = code->ops.at[index].op.type;
  auto limit = [&](tree value) { return lifted{convert(type, scalar_of(value))}; };
  std::map<edge, int> taken;
  int any = source_constant(code, T_BOOL, 0);
  auto add = [&](unsigned label, int holds) {
    edge e = gimple_switch_edge(cfun, choice, label);
    taken[e] = taken.count(e) ? source_either(code, taken[e], holds) : holds;
    edge_guards[e] = source_both(code, code->guard, taken[e]);
  };
  for (unsigned i = 1; i < gimple_switch_num_labels(choice); i++) {
    tree label = gimple_switch_label(choice, i);
    int holds = compare(CASE_HIGH(label) ? GE_EXPR : EQ_EXPR, {index}, limit(CASE_LOW(label)));
    if (CASE_HIGH(label))
      holds = source_both(code, holds, compare(LE_EXPR, {index}, limit(CASE_HIGH(label))));
    add(i, holds);
    any = source_either(code, any, holds);
  }
  add(0, apply(OP_NOT, any));
}

void translation::translate_branch(basic_block block, loop_exits &exits) {
  auto *branch = safe_dyn_cast<gcond *>(last_stmt(block));
  int here = code->guard;
  int holds = branch ? compare(gimple_cond_code(branch), value_of(gimple_cond_lhs(branch)),
                               value_of(gimple_cond_rhs(branch)))
                     : NO_OP;
  for (edge e : block->succs) {
    if (e->flags & (EDGE_COMPLEX | EDGE_IRREDUCIBLE_LOOP) && !untaken.count(e))
      refuse("control can leave it by an exception or a jump");
    if (refused.text || untaken.count(e) || (e == exits.counted && !exits.half))
      continue;
    int taken = branch && (e->flags & EDGE_FALSE_VALUE) ? apply(OP_NOT, holds) : holds;
    if (branch && exits.joined.count(other_edge(e)))
      exits.so_far = source_both(code, exits.so_far, std::exchange(taken, NO_OP));
    else if (branch && untaken.count(other_edge(e)))
      source_assume(code, std::exchange(taken, NO_OP));
    bool is_test = exits.counted && block == exits.counted->src && !exits.half;
    edge_guards[e] = is_test ? pass_test(exits, taken) : source_both(code, here, taken);
    if (exits.is_early(e))
      leave_early(exits, e);
  }
  if (auto *choice = safe_dyn_cast<gswitch *>(last_stmt(block)); choice && !refused.text)
    translate_switch(choice);
  if (exits.half && block == exits.counted->src && !refused.text)
    pass_test(exits, NO_OP);
  if (way_out && block == way_out->src)
    for (buffer &b : buffers)
      b.last = b.now;
}

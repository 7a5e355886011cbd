/* Control flow: loops become carries and tests, branches become guards. */
#include "gcc/lift.h"

#include "gcc/identity-source.h"
#include "gcc/lift-exits.h"

namespace {

const int most_operations = 120000;

/* Whether every path from `from` reaches `join` within one iteration of their loop. */
bool always_reaches(basic_block from, basic_block join, const block_order &order) {
  std::vector<basic_block> pending = {from};
  std::set<basic_block> seen;
  while (!pending.empty()) {
    basic_block block = pending.back();
    pending.pop_back();
    for (edge e : block->succs) {
      bool inner_back_edge =
          block->loop_father != join->loop_father && block == block->loop_father->latch;
      if (e->dest == join || inner_back_edge || !seen.insert(e->dest).second)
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

std::vector<basic_block> blocks_of(class loop *loop, const block_order &order) {
  basic_block *body = get_loop_body(loop);
  std::vector<basic_block> blocks(body, body + loop->num_nodes);
  free(body);
  std::sort(blocks.begin(), blocks.end(),
            [&](basic_block a, basic_block b) { return order[a->index] < order[b->index]; });
  return blocks;
}

bool is_used_after(tree name, class loop *loop) {
  use_operand_p use = nullptr;
  imm_use_iterator uses;
  FOR_EACH_IMM_USE_FAST(use, uses, name)
  if (!is_gimple_debug(USE_STMT(use)) && !flow_bb_inside_loop_p(loop, gimple_bb(USE_STMT(use))))
    return true;
  return false;
}

location_t loop_place(class loop *loop) {
  std::vector<gimple *> statements = source_tree(loop).statements;
  return statements.empty() ? DECL_SOURCE_LOCATION(current_function_decl)
                            : gimple_location(statements[0]);
}

block_order order_blocks() {
  std::vector<int> sequence(n_basic_blocks_for_fn(cfun));
  block_order order(last_basic_block_for_fn(cfun));
  int count = pre_and_rev_post_order_compute(nullptr, sequence.data(), true);
  for (int place = 0; place < count; place++)
    order[sequence[place]] = place;
  return order;
}

int translation::refuse(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = xvasprintf(format, arguments);
  va_end(arguments);
  if (!refused.text)
    refused = {arena_printf(code->arena, "%s", text), code->line};
  free(text);
  return source_constant(code, T_I64, 0);
}

void translation::define(tree name, lifted value) {
  values[name] = value;
  source_op *defined = &code->ops.at[value.real];
  if (!defined->name)
    defined->name = user_name(code->arena, name);
  defined->pointer |= POINTER_TYPE_P(TREE_TYPE(name)) && defined->op.code != OP_CONSTANT;
  if (root && is_used_after(name, root))
    outputs.push_back(name);
}

void translation::translate_statement(gimple *statement) {
  if (ends_storage(statement) && object_addresses.count(gimple_assign_lhs(statement)))
    code->ops.at[object_addresses[gimple_assign_lhs(statement)]].dies = true;
  if (is_gimple_debug(statement) || gimple_clobber_p(statement))
    return;
  if (gimple_has_location(statement))
    code->line = gimple_lineno(statement);
  if (gimple_has_volatile_ops(statement)) {
    refuse("it uses a volatile object, whose accesses must keep their order");
  } else if (auto *call = dyn_cast<gcall *>(statement)) {
    translate_call(call);
  } else if (auto *assignment = dyn_cast<gassign *>(statement)) {
    tree target = gimple_assign_lhs(assignment);
    if (AGGREGATE_TYPE_P(TREE_TYPE(target)))
      copy_aggregate(target, gimple_assign_rhs1(assignment));
    else if (TREE_CODE(target) == SSA_NAME)
      define(target, assignment_value(assignment));
    else
      store(target, assignment_value(assignment));
  } else if (auto *leaving = dyn_cast<greturn *>(statement)) {
    if (result.real != NO_OP)
      refuse("it returns in several places");
    if (gimple_return_retval(leaving))
      result = value_of(gimple_return_retval(leaving));
  } else if (gimple_code(statement) == GIMPLE_SWITCH) {
    refuse("it has a switch; if and else can be transformed");
  } else if (gimple_code(statement) != GIMPLE_COND && gimple_code(statement) != GIMPLE_LABEL &&
             gimple_code(statement) != GIMPLE_PREDICT && gimple_code(statement) != GIMPLE_NOP) {
    refuse("it has inline assembly, a computed goto or exception handling");
  }
  if (code->ops.count > most_operations)
    refuse("it is over the budget of %d operations; split it into smaller nests", most_operations);
}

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
  lifted value = value_of(PHI_ARG_DEF_FROM_EDGE(phi, ways.back()));
  for (size_t i = 0; i + 1 < ways.size() && !refused.text; i++) {
    int taken = edge_guards[ways[i]];
    lifted other = value_of(PHI_ARG_DEF_FROM_EDGE(phi, ways[i]));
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
      always_reaches(above, block, order)) {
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

void translation::translate_branch(basic_block block, loop_exits &exits) {
  gimple_stmt_iterator last = gsi_last_nondebug_bb(block);
  auto *branch = gsi_end_p(last) ? nullptr : dyn_cast<gcond *>(gsi_stmt(last));
  int here = code->guard;
  int holds = branch ? compare(gimple_cond_code(branch), value_of(gimple_cond_lhs(branch)),
                               value_of(gimple_cond_rhs(branch)))
                     : NO_OP;
  for (edge e : block->succs) {
    if (e->flags & (EDGE_COMPLEX | EDGE_IRREDUCIBLE_LOOP))
      refuse("control can leave it by an exception or a jump");
    if (refused.text || untaken.count(e) || (e == exits.counted && !exits.half))
      continue;
    int taken = branch && (e->flags & EDGE_FALSE_VALUE) ? apply(OP_NOT, holds) : holds;
    if (branch && untaken.count(EDGE_SUCC(block, e == EDGE_SUCC(block, 0))))
      PUSH(code->arena, code->assumed, std::exchange(taken, NO_OP));
    bool is_test = exits.counted && block == exits.counted->src && !exits.half;
    edge_guards[e] = is_test ? pass_test(exits, taken) : source_both(code, here, taken);
    if (exits.is_early(e))
      leave_early(exits, e);
  }
  if (exits.half && block == exits.counted->src && !refused.text)
    pass_test(exits, NO_OP);
}

void translation::translate_block(basic_block block, loop_exits &exits) {
  block_guards[block] = code->guard;
  for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at) && !refused.text;
       gsi_next(&at))
    translate_statement(gsi_stmt(at));
  if (!refused.text)
    translate_branch(block, exits);
}

void translation::translate_blocks(loop_exits &exits) {
  class loop *loop = exits.loop;
  for (basic_block block : blocks_of(loop, order)) {
    if (refused.text)
      return;
    class loop *own = block->loop_father;
    if (own == loop && block != EXIT_BLOCK_PTR_FOR_FN(cfun) && !is_bypassed(block)) {
      if (block != loop->header)
        enter_block(block);
      translate_block(block, exits);
    } else if (block == own->header && loop_outer(own) == loop) {
      code->guard = edge_guards[loop_preheader_edge(own)];
      translate_loop(own);
      for (edge e : exits.early)
        if (flow_bb_inside_loop_p(own, e->src) && !refused.text)
          leave_early(exits, e);
    }
  }
}

void translation::translate_loop(class loop *loop) {
  loop_exits exits(loop, loop == root);
  bool stops = !exits.early.empty();
  location_t place = loop_place(loop);
  code->line = LOCATION_LINE(place);
  if (!exits.are_usable())
    refuse("a loop can be left early, by break, goto, return, an exception or a failed check");
  else if (loop->simduid || loop->unroll || loop->dont_vectorize)
    refuse("a pragma asks GCC to unroll or vectorise a loop in it");
  if (refused.text)
    return;
  int entered = code->guard;
  std::vector<std::pair<gphi *, lifted>> carries;
  for (gphi_iterator at = gsi_start_phis(loop->header); !gsi_end_p(at); gsi_next(&at))
    if (!virtual_operand_p(gimple_phi_result(at.phi())))
      carries.emplace_back(at.phi(),
                           value_of(PHI_ARG_DEF_FROM_EDGE(at.phi(), loop_preheader_edge(loop))));
  source_begin_loop(code);
  for (auto &[phi, value] : carries) {
    value.real = source_carry(code, value.real);
    if (value.imaginary != NO_OP)
      value.imaginary = source_carry(code, value.imaginary);
    define(gimple_phi_result(phi), value);
  }
  if (stops)
    begin_exits(exits);
  translate_blocks(exits);
  for (auto &[phi, value] : carries) {
    lifted next =
        refused.text ? value : value_of(PHI_ARG_DEF_FROM_EDGE(phi, loop_latch_edge(loop)));
    source_set_next(code, value.real, next.real);
    if (value.imaginary != NO_OP)
      source_set_next(code, value.imaginary, next.imaginary);
  }
  if (refused.text)
    return;
  if (stops) {
    end_exits(exits, entered);
    return;
  }
  source_end_loop(code);
  edge_guards[exits.counted] = entered;
}

void translation::store_outputs() {
  if (outputs.empty())
    return;
  place block;
  block.address = input(NULL_TREE, T_U64);
  block.facts = {-1, -1, -1, 0};
  code->ops.at[block.address].pointer = true;
  code->ops.at[block.address].name = "results";
  long offset = 0;
  for (tree name : outputs) {
    lifted value = value_of(name);
    scalar type = code->ops.at[value.real].op.type;
    access(block, offset, type, value.real);
    if (value.imaginary != NO_OP)
      access(block, offset + scalar_bytes(type), type, value.imaginary);
    offset += OUTPUT_BYTES;
  }
}

void translation::translate_nest(class loop *nest) {
  root = nest;
  std::vector<basic_block> blocks = blocks_of(nest, order);
  untaken = bypass_calls(nest, blocks);
  for (basic_block block : blocks)
    for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
      if (gimple_vdef(gsi_stmt(at)) && !is_bypassed(block))
        stores.push_back(gsi_stmt(at));
  translate_loop(nest);
  if (!refused.text)
    store_outputs();
}

void translation::translate_function() {
  class loop *whole = loops_for_fn(cfun)->tree_root;
  untaken = bypass_calls(whole, blocks_of(whole, order));
  loop_exits none(whole, true);
  translate_blocks(none);
}

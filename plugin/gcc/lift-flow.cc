/* Statements and blocks in their order; loops become carries and tests. */
#include "gcc/lift.h"

#include "gcc/identity-source.h"
#include "gcc/lift-exits.h"

namespace {

const int most_operations = 120000;

} // namespace

bool is_defined_in(class loop *loop, tree value) {
  basic_block block = TREE_CODE(value) == SSA_NAME ? gimple_bb(SSA_NAME_DEF_STMT(value)) : nullptr;
  return block && flow_bb_inside_loop_p(loop, block);
}

block_list blocks_of(class loop *loop, const block_order &order) {
  basic_block *body = get_loop_body(loop);
  block_list blocks(body, body + loop->num_nodes);
  free(body);
  std::sort(blocks.begin(), blocks.end(),
            [&](basic_block a, basic_block b) { return order[a->index] < order[b->index]; });
  return blocks;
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
  if (!after_nest.uses(name) || std::count(outputs.begin(), outputs.end(), name))
    return;
  outputs.push_back(name);
  if (after_nest.shares_use(name, after_errors))
    refuse("what it computes is used after an error too");
}

void translation::translate_statement(gimple *statement) {
  if (ends_storage(statement) && object_addresses.count(gimple_assign_lhs(statement)))
    source_end_life(code, object_addresses[gimple_assign_lhs(statement)]);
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
    else if (buffer_stores.count(assignment))
      buffer_at(target)->now = assignment_value(assignment).real;
    else
      store(target, assignment_value(assignment));
  } else if (auto *leaving = dyn_cast<greturn *>(statement)) {
    if (result.real != NO_OP)
      refuse("it returns in several places");
    if (gimple_return_retval(leaving))
      result = value_of(gimple_return_retval(leaving));
  } else if (gimple_code(statement) != GIMPLE_SWITCH && gimple_code(statement) != GIMPLE_COND &&
             gimple_code(statement) != GIMPLE_LABEL && gimple_code(statement) != GIMPLE_PREDICT &&
             gimple_code(statement) != GIMPLE_NOP) {
    refuse("it has inline assembly, a computed goto or exception handling");
  }
  if (code->ops.count > most_operations)
    refuse("it is over the budget of %d operations; split it into smaller nests", most_operations);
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

void translation::find_way_out(const loop_exits &exits) {
  way_out = exits.counted;
  edge_set ends = exits.joined;
  edge_set errors;
  ends.insert(way_out);
  for (edge exit : get_loop_exit_edges(root))
    if (!ends.count(exit))
      errors.insert(exit);
  after_nest = {root, ends};
  after_errors = {root, errors};
  find_buffers(blocks_of(root, order));
}

void translation::translate_loop(class loop *loop) {
  loop_exits exits(loop, loop == root, untaken);
  untaken.insert(exits.joined.begin(), exits.joined.end());
  bool stops = !exits.early.empty();
  location_t place = loop_place(loop);
  code->line = LOCATION_LINE(place);
  if (!exits.are_usable())
    refuse("a loop can be left early, by break, goto, return, an exception or a failed check");
  else if (loop->simduid || loop->unroll || loop->dont_vectorize)
    refuse("a pragma asks GCC to unroll or vectorise a loop in it");
  if (refused.text || unroll_list(exits))
    return;
  if (loop == root)
    find_way_out(exits);
  int entered = code->guard;
  std::vector<std::pair<gphi *, lifted>> carries;
  for (gphi_iterator at = gsi_start_phis(loop->header); !gsi_end_p(at); gsi_next(&at))
    if (!virtual_operand_p(gimple_phi_result(at.phi())) && !buffer_at(gimple_phi_result(at.phi())))
      carries.emplace_back(at.phi(),
                           value_of(PHI_ARG_DEF_FROM_EDGE(at.phi(), loop_preheader_edge(loop))));
  source_begin_loop(code);
  for (auto &[phi, value] : carries) {
    value.real = source_carry(code, value.real);
    if (value.imaginary != NO_OP)
      value.imaginary = source_carry(code, value.imaginary);
    define(gimple_phi_result(phi), value);
  }
  if (loop == root)
    begin_buffers();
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
  if (loop == root)
    end_buffers();
  if (loop == root && !exits.joined.empty() && !outputs.empty())
    refuse("its outermost loop has two tests, and what it computes is used after it");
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

void translation::leave_out(class loop *loop, const block_list &blocks) {
  edge_set errors = error_edges(loop, blocks);
  untaken = bypass_calls(loop, blocks, errors);
  code->guessed = untaken != errors;
}

void translation::translate_nest(class loop *nest) {
  root = nest;
  block_list blocks = blocks_of(nest, order);
  leave_out(nest, blocks);
  for (basic_block block : blocks)
    for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
      if (gimple_vdef(gsi_stmt(at)) && !is_bypassed(block))
        stores.push_back(gsi_stmt(at));
  translate_loop(nest);
  if (refused.text)
    return;
  store_buffers();
  store_outputs();
  withhold_unread_variables();
}

void translation::translate_function() {
  class loop *whole = loops_for_fn(cfun)->tree_root;
  leave_out(whole, blocks_of(whole, order));
  loop_exits none(whole, true, untaken);
  translate_blocks(none);
}

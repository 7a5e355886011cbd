/* Locals that take values from one segment or iteration to another. */
#include "lift/builder.h"

#include "nest/statement.h"

int segment_add_access(builder *b, segment *s, op o, pending_access access) {
  o.value = s->accesses.count;
  access.op = graph_add(&s->graph, o);
  PUSH(b->lifter->arena, s->accesses, access);
  return access.op;
}

const memref *cell_new(builder *b, const char *name, scalar type, int loop, int line) {
  lifter *l = b->lifter;
  variable_list counters = lift_counters(l, loop);
  int local = nest_add_local(l->nest, name ? name : "temporary", local_type(type), counters.count);
  memref cell = memref_private(l->nest, local, &counters, line);
  return arena_copy(l->arena, &cell, sizeof cell);
}

int cell_load(builder *b, segment *s, const memref *cell, scalar type, int rank) {
  scalar stored = local_type(type);
  int value = segment_add_access(b, s, op_leaf(OP_LOAD, stored, 0),
                                 (pending_access){.rank = rank, .address = NO_OP, .cell = *cell});
  if (stored == type)
    return value;
  return graph_apply(&s->graph, OP_NOT_EQUAL, T_BOOL, value, graph_constant(&s->graph, stored, 0));
}

void cell_store(builder *b, segment *s, const memref *cell, int value, int rank) {
  scalar stored = b->lifter->nest->arrays.at[cell->array].type;
  op store = op_make(OP_STORE, stored, NO_OP, graph_convert(&s->graph, stored, value), NO_OP);
  segment_add_access(b, s, store, (pending_access){.rank = rank, .address = NO_OP, .cell = *cell});
}

void cell_export(builder *b, int segment_number, const memref *cell, int at) {
  segment *s = &b->segments[segment_number];
  cell_store(b, s, cell, pull_value(b, s, at), RANK_LAST);
}

static const source_loop *loop_of(const lifter *l, int at) {
  return &l->source->loops.at[lift_op(l, at)->loop];
}

/* The carry in whose cell a value is found, or NO_OP. */
static int holder_of(lifter *l, int at) {
  const op *o = &lift_op(l, at)->op;
  if ((o->code != OP_CARRY && o->code != OP_EXIT) || lift_has_formula(l, at))
    return NO_OP;
  if (o->code == OP_CARRY)
    return at;
  const source_loop *loop = loop_of(l, o->arg[0]);
  if (!loop->tests_last)
    return lift_has_formula(l, o->arg[0]) ? NO_OP : o->arg[0];
  for (int carry = loop->first_op; carry < loop->test_end; carry++)
    if (lift_op(l, carry)->op.code == OP_CARRY && loop_of(l, carry) == loop &&
        lift_op(l, carry)->op.arg[1] == o->arg[0] && !lift_has_formula(l, carry))
      return carry;
  return NO_OP;
}

/* An inner accumulator that takes over from an outer one keeps its cell, so that no statement comes
   between the two loops. */
const memref *cell_of_carry(builder *b, int carry) {
  if (b->cells[carry])
    return b->cells[carry];
  lifter *l = b->lifter;
  const source_op *o = lift_op(l, carry);
  const source_loop *loop = loop_of(l, carry);
  int initial = o->op.arg[0];
  bool takes_over = b->readers[initial] == 1 && lift_op(l, initial)->loop == loop->parent &&
                    holder_of(l, initial) != NO_OP;
  const memref *cell = takes_over ? cell_of_carry(b, holder_of(l, initial))
                                  : cell_new(b, o->name, o->op.type, loop->parent, o->line);
  if (b->cells[carry])
    return b->cells[carry];
  b->cells[carry] = cell;
  PUSH(l->arena, b->unfinished, carry);
  if (!takes_over)
    cell_export(b, loop->first_segment - 1, cell, initial);
  return cell;
}

/* A carry's next value waits until no other is in the making, which it might need and make twice.
 */
void cell_finish_carries(builder *b) {
  lifter *l = b->lifter;
  while (b->unfinished.count) {
    int carry = b->unfinished.at[--b->unfinished.count];
    int next = lift_op(l, carry)->op.arg[1];
    int next_holder = holder_of(l, next);
    if (next_holder == NO_OP || cell_of_carry(b, next_holder) != b->cells[carry])
      cell_export(b, loop_of(l, carry)->last_segment, b->cells[carry], next);
  }
}

/* The cell that a value is left in by the last iteration of a loop that tests last. */
static const memref *last_cell(builder *b, int at) {
  lifter *l = b->lifter;
  const source_op *o = lift_op(l, at);
  if (!loop_of(l, at)->tests_last)
    lift_refuse(l, o->line, "a counter's value after its loop is not a linear function");
  if (!b->last_cells[at]) {
    b->last_cells[at] = cell_new(b, o->name, o->op.type, loop_of(l, at)->parent, o->line);
    cell_export(b, o->segment, b->last_cells[at], at);
  }
  return b->last_cells[at];
}

const memref *cell_of_carried(builder *b, int at) {
  int holder = holder_of(b->lifter, at);
  return holder == NO_OP ? last_cell(b, lift_op(b->lifter, at)->op.arg[0])
                         : cell_of_carry(b, holder);
}

/* Brings the source's values into a segment. */
#include "lift/builder.h"

enum { REPEAT_BUDGET = 8, NEVER_REPEATED = 1000 };

static int index_value(builder *b, segment *s, affine e, scalar type) {
  if (!e.count)
    return graph_constant(&s->graph, type, scalar_wrap(type, e.constant));
  int number = 0;
  while (number < s->indices.count && !affine_equal(&s->indices.at[number], &e))
    number++;
  if (number == s->indices.count)
    PUSH(b->lifter->arena, s->indices, e);
  return graph_add(&s->graph, op_leaf(OP_INDEX, type, number));
}

int pull_invariant(builder *b, segment *s, int invariant) {
  const op *o = &b->lifter->nest->invariants.ops.at[invariant];
  return graph_add(&s->graph,
                   o->code == OP_CONSTANT ? *o : op_leaf(OP_INVARIANT, o->type, invariant));
}

/* The sum of a polynomial's terms, or of its data terms alone, in `type`. */
static int poly_value(builder *b, segment *s, const poly *p, scalar type, bool data_only) {
  nest *n = b->lifter->nest;
  op_graph *g = &s->graph;
  affine whole = poly_to_affine(n, p);
  if (!whole.broken && !data_only)
    return index_value(b, s, whole, type);
  int sum = graph_constant(g, type, 0);
  EACH (m, p->terms) {
    if (data_only && m->moving < DATA_ATOM)
      continue;
    int term = graph_constant(g, type, scalar_wrap(type, m->factor));
    if (m->degree)
      term =
          graph_apply(g, OP_MULTIPLY, type,
                      graph_convert(g, type, pull_invariant(b, s, monomial_product(n, m))), term);
    if (m->moving != NO_ATOM) {
      int moving = m->moving >= DATA_ATOM
                       ? graph_convert(g, type, pull_value(b, s, m->moving - DATA_ATOM))
                       : index_value(b, s, affine_variable(m->moving), type);
      term = graph_apply(g, OP_MULTIPLY, type, moving, term);
    }
    sum = graph_apply(g, OP_ADD, type, sum, term);
  }
  return sum;
}

static int repeat_cost(builder *b, int at);

static int data_cost(builder *b, const poly *p) {
  int cost = 0;
  EACH (m, p->terms)
    if (m->moving >= DATA_ATOM)
      cost += repeat_cost(b, m->moving - DATA_ATOM);
  return cost;
}

static int find_repeat_cost(builder *b, int at) {
  enum { DIVISION_COST = 4 };
  lifter *l = b->lifter;
  const source_op *o = lift_op(l, at);
  if (!lift_delayed(l, at).broken)
    return repeat_cost(b, o->op.arg[0]);
  if (o->op.code == OP_CARRY || o->op.code == OP_EXIT)
    return lift_has_formula(l, at) ? data_cost(b, &l->ops[at].poly) : NEVER_REPEATED;
  if (o->op.code == OP_CALL || o->op.code == OP_RECOVER || o->sets_errno)
    return NEVER_REPEATED;
  if (o->op.code == OP_LOAD) {
    int number = lift_address(l, at);
    address a = l->addresses.at[number];
    if (lift_base_is_written(l, number))
      return NEVER_REPEATED;
    return 1 + data_cost(b, &a.offset) +
           (a.base >= DATA_ATOM ? repeat_cost(b, a.base - DATA_ATOM) : 0);
  }
  int cost = 0;
  for (int i = 0; i < OP_ARGUMENTS && o->op.arg[i] != NO_OP; i++)
    cost += repeat_cost(b, o->op.arg[i]);
  if (!scalar_is_float(o->op.type) || o->op.arg[0] == NO_OP)
    return cost;
  return cost + (o->op.code == OP_DIVIDE || o->op.code == OP_SQRT ? DIVISION_COST : 1);
}

static int repeat_cost(builder *b, int at) {
  if (!b->repeat_costs[at]) {
    int cost = find_repeat_cost(b, at);
    b->repeat_costs[at] = 1 + (cost < NEVER_REPEATED ? cost : NEVER_REPEATED);
  }
  return b->repeat_costs[at] - 1;
}

/* The value of a condition that the segment's domain decides, or NO_OP. */
static int decided_value(builder *b, segment *s, int at) {
  lifter *l = b->lifter;
  opcode code = lift_op(l, at)->op.code;
  if (code == OP_AND || code == OP_OR || code == OP_NOT)
    return NO_OP;
  for (int truth = 0; truth <= 1; truth++) {
    const domain *here = lift_loop_domain(l, s->loop);
    domain where = domain_meet(l->arena, here, &(domain){0});
    lift_conditions(l, at, truth, &where);
    if (!domain_equal(&where, here) && solver_empty(l->nest, &where))
      return graph_constant(&s->graph, T_BOOL, !truth);
  }
  return NO_OP;
}

int pull_access(builder *b, segment *s, int at, op o) {
  lifter *l = b->lifter;
  int number = lift_address(l, at);
  address a = l->addresses.at[number];
  poly data = a.offset;
  if (a.base >= DATA_ATOM)
    data = poly_add(l->arena, data, 1, poly_atom(l->nest, a.base));
  o.arg[0] = poly_has_data(&data) ? poly_value(b, s, &data, T_I64, true) : NO_OP;
  if (o.code == OP_STORE)
    o.arg[1] = pull_value(b, s, o.arg[1]);
  return segment_add_access(b, s, o, (pending_access){.rank = at, .address = number});
}

static int computed_value(builder *b, segment *s, int at) {
  const source_op *original = lift_op(b->lifter, at);
  op o = original->op;
  const op *arguments[OP_ARGUMENTS] = {0};
  for (int i = 0; i < OP_ARGUMENTS && o.arg[i] != NO_OP; i++)
    arguments[i] = &lift_op(b->lifter, o.arg[i])->op;
  o.guard = o.guard != NO_OP && op_can_trap(&o, arguments) && !lift_cannot_fault(b->lifter, at)
                ? pull_value(b, s, o.guard)
                : NO_OP;
  if (opcode_is_memory(o.code))
    return pull_access(b, s, at, o);
  for (int i = 0; i < OP_ARGUMENTS && o.arg[i] != NO_OP; i++)
    o.arg[i] = pull_value(b, s, o.arg[i]);
  if (!original->sets_errno || !b->errno_cell)
    return graph_add(&s->graph, o);
  if (b->errno_setters > 1)
    o.arg[2] = cell_load(b, s, b->errno_cell, T_F64, at);
  int result = graph_add(&s->graph, o);
  cell_store(b, s, b->errno_cell, result, at);
  return result;
}

static int delayed_value(builder *b, segment *s, int carry, affine later) {
  const source_op *o = lift_op(b->lifter, carry);
  const loop_facts *loop = lift_loop(b->lifter, o->loop);
  affine turn = affine_subtract(affine_variable(loop->counter), loop->first);
  int is_first = graph_apply(&s->graph, OP_EQUAL, T_BOOL, index_value(b, s, turn, T_I64),
                             graph_constant(&s->graph, T_I64, 0));
  int initial = pull_value(b, s, o->op.arg[0]);
  return graph_add(&s->graph, op_make(OP_SELECT, o->op.type, is_first, initial,
                                      index_value(b, s, later, o->op.type)));
}

static int find_value(builder *b, segment *s, int at) {
  lifter *l = b->lifter;
  const source_op *o = lift_op(l, at);
  scalar type = o->op.type;
  if (o->op.code == OP_CONSTANT)
    return graph_add(&s->graph, o->op);
  int decided = type == T_BOOL ? decided_value(b, s, at) : NO_OP;
  if (decided != NO_OP)
    return decided;
  bool is_size =
      o->op.code == OP_LOAD && scalar_bytes(type) >= (int)sizeof(int) && (o->safe || o->record);
  if (o->op.code == OP_INPUT || (is_size && lift_invariant(l, at) != NO_OP))
    return pull_invariant(b, s, lift_invariant(l, at));
  if (o->op.code == OP_CARRY || o->op.code == OP_EXIT) {
    if (lift_has_formula(l, at)) {
      lift_rely_on(l, &l->ops[at].poly);
      return poly_value(b, s, &l->ops[at].poly, type, false);
    }
    affine delayed = lift_delayed(l, at);
    return delayed.broken ? cell_load(b, s, cell_of_carried(b, at), type, RANK_FIRST)
                          : delayed_value(b, s, at, delayed);
  }
  if (&b->segments[o->segment] == s || o->op.code == OP_PAIR || repeat_cost(b, at) <= REPEAT_BUDGET)
    return computed_value(b, s, at);
  if (!b->cells[at]) {
    b->cells[at] = cell_new(b, o->name, type, o->loop, o->line);
    cell_export(b, o->segment, b->cells[at], at);
  }
  return cell_load(b, s, b->cells[at], type, RANK_FIRST);
}

int pull_value(builder *b, segment *s, int at) {
  table_value *known = table_slot(b->lifter->arena, &s->values, &at, sizeof at);
  if (!known->number)
    known->number = find_value(b, s, at) + 1;
  return (int)known->number - 1;
}

/* Turns each straight-line segment of the source into a statement.

   Values are pulled in on demand, starting from the stores. One that is made in another segment is
   computed again if that is cheap and safe, and otherwise travels in a local with a cell for each
   iteration of the loops around it. */
#include "lift/lifter.h"

#include "nest/statement.h"
#include "nest/tree.h"

#include <limits.h>
#include <stdlib.h>

/* Loads and stores keep the order of their ranks: the source's own are their place in it. */
enum { RANK_FIRST = -1, RANK_LAST = INT_MAX, REPEAT_BUDGET = 8, NEVER_REPEATED = 1000 };

typedef struct {
  int op, rank;
  int address; /* or NO_OP, and then `cell` is the reference */
  memref cell;
} pending_access;

typedef struct {
  int loop;
  domain where; /* if it runs in only some iterations of its loop */
  op_graph graph;
  LIST(pending_access) accesses;
  LIST(affine) indices;
  table values;
} segment;

typedef struct {
  lifter *lifter;
  segment *segments;
  const memref **cells, **last_cells;
  int *readers, *repeat_costs;
  LIST(int) unfinished;     /* carries with a cell, whose next value is not stored there yet */
  const memref *errno_cell; /* keeps calls in order where they can leave different values */
  int errno_setters;
} builder;

static int value_in(builder *b, segment *s, int at);

static int add_access(builder *b, segment *s, op o, pending_access access) {
  o.value = s->accesses.count;
  access.op = graph_add(&s->graph, o);
  PUSH(b->lifter->arena, s->accesses, access);
  return access.op;
}

static const memref *new_cell(builder *b, const char *name, scalar type, int loop, int line) {
  lifter *l = b->lifter;
  variable_list counters = lift_counters(l, loop);
  int local = nest_add_local(l->nest, name ? name : "temporary", local_type(type), counters.count);
  memref cell = memref_private(l->nest, local, &counters, line);
  return arena_copy(l->arena, &cell, sizeof cell);
}

static int load_cell(builder *b, segment *s, const memref *cell, scalar type, int rank) {
  scalar stored = local_type(type);
  int value = add_access(b, s, op_leaf(OP_LOAD, stored, 0),
                         (pending_access){.rank = rank, .address = NO_OP, .cell = *cell});
  if (stored == type)
    return value;
  return graph_apply(&s->graph, OP_NOT_EQUAL, T_BOOL, value, graph_constant(&s->graph, stored, 0));
}

static void store_cell(builder *b, segment *s, const memref *cell, int value, int rank) {
  scalar stored = b->lifter->nest->arrays.at[cell->array].type;
  op store = op_make(OP_STORE, stored, NO_OP, graph_convert(&s->graph, stored, value), NO_OP);
  add_access(b, s, store, (pending_access){.rank = rank, .address = NO_OP, .cell = *cell});
}

static void export_value(builder *b, int segment_number, const memref *cell, int at) {
  segment *s = &b->segments[segment_number];
  store_cell(b, s, cell, value_in(b, s, at), RANK_LAST);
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
static const memref *carry_cell(builder *b, int carry) {
  if (b->cells[carry])
    return b->cells[carry];
  lifter *l = b->lifter;
  const source_op *o = lift_op(l, carry);
  const source_loop *loop = loop_of(l, carry);
  int initial = o->op.arg[0];
  bool takes_over = b->readers[initial] == 1 && lift_op(l, initial)->loop == loop->parent &&
                    holder_of(l, initial) != NO_OP;
  const memref *cell = takes_over ? carry_cell(b, holder_of(l, initial))
                                  : new_cell(b, o->name, o->op.type, loop->parent, o->line);
  if (b->cells[carry])
    return b->cells[carry];
  b->cells[carry] = cell;
  PUSH(l->arena, b->unfinished, carry);
  if (!takes_over)
    export_value(b, loop->first_segment - 1, cell, initial);
  return cell;
}

/* A carry's next value waits until no other is in the making, which it might need and make twice.
 */
static void finish_carries(builder *b) {
  lifter *l = b->lifter;
  while (b->unfinished.count) {
    int carry = b->unfinished.at[--b->unfinished.count];
    int next = lift_op(l, carry)->op.arg[1];
    int next_holder = holder_of(l, next);
    if (next_holder == NO_OP || carry_cell(b, next_holder) != b->cells[carry])
      export_value(b, loop_of(l, carry)->last_segment, b->cells[carry], next);
  }
}

/* The cell that a value is left in by the last iteration of a loop that tests last. */
static const memref *last_cell(builder *b, int at) {
  lifter *l = b->lifter;
  const source_op *o = lift_op(l, at);
  if (!loop_of(l, at)->tests_last)
    lift_refuse(l, o->line, "a counter's value after its loop is not a linear function");
  if (!b->last_cells[at]) {
    b->last_cells[at] = new_cell(b, o->name, o->op.type, loop_of(l, at)->parent, o->line);
    export_value(b, o->segment, b->last_cells[at], at);
  }
  return b->last_cells[at];
}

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

static int invariant_value(builder *b, segment *s, int invariant) {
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
                      graph_convert(g, type, invariant_value(b, s, monomial_product(n, m))), term);
    if (m->moving != NO_ATOM) {
      int moving = m->moving >= DATA_ATOM
                       ? graph_convert(g, type, value_in(b, s, m->moving - DATA_ATOM))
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

static int memory_value(builder *b, segment *s, int at, op o) {
  lifter *l = b->lifter;
  int number = lift_address(l, at);
  address a = l->addresses.at[number];
  poly data = a.offset;
  if (a.base >= DATA_ATOM)
    data = poly_add(l->arena, data, 1, poly_atom(l->nest, a.base));
  o.arg[0] = poly_has_data(&data) ? poly_value(b, s, &data, T_I64, true) : NO_OP;
  if (o.code == OP_STORE)
    o.arg[1] = value_in(b, s, o.arg[1]);
  return add_access(b, s, o, (pending_access){.rank = at, .address = number});
}

static int computed_value(builder *b, segment *s, int at) {
  const source_op *original = lift_op(b->lifter, at);
  op o = original->op;
  const op *arguments[OP_ARGUMENTS] = {0};
  for (int i = 0; i < OP_ARGUMENTS && o.arg[i] != NO_OP; i++)
    arguments[i] = &lift_op(b->lifter, o.arg[i])->op;
  o.guard = o.guard != NO_OP && op_can_trap(&o, arguments) && !lift_cannot_fault(b->lifter, at)
                ? value_in(b, s, o.guard)
                : NO_OP;
  if (opcode_is_memory(o.code))
    return memory_value(b, s, at, o);
  for (int i = 0; i < OP_ARGUMENTS && o.arg[i] != NO_OP; i++)
    o.arg[i] = value_in(b, s, o.arg[i]);
  if (!original->sets_errno || !b->errno_cell)
    return graph_add(&s->graph, o);
  if (b->errno_setters > 1)
    o.arg[2] = load_cell(b, s, b->errno_cell, T_F64, at);
  int result = graph_add(&s->graph, o);
  store_cell(b, s, b->errno_cell, result, at);
  return result;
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
    return invariant_value(b, s, lift_invariant(l, at));
  if (o->op.code == OP_CARRY || o->op.code == OP_EXIT) {
    if (lift_has_formula(l, at)) {
      lift_rely_on(l, &l->ops[at].poly);
      return poly_value(b, s, &l->ops[at].poly, type, false);
    }
    int holder = holder_of(l, at);
    const memref *cell = holder == NO_OP ? last_cell(b, o->op.arg[0]) : carry_cell(b, holder);
    return load_cell(b, s, cell, type, RANK_FIRST);
  }
  if (&b->segments[o->segment] == s || o->op.code == OP_PAIR || repeat_cost(b, at) <= REPEAT_BUDGET)
    return computed_value(b, s, at);
  if (!b->cells[at]) {
    b->cells[at] = new_cell(b, o->name, type, o->loop, o->line);
    export_value(b, o->segment, b->cells[at], at);
  }
  return load_cell(b, s, b->cells[at], type, RANK_FIRST);
}

static int value_in(builder *b, segment *s, int at) {
  table_value *known = table_slot(b->lifter->arena, &s->values, &at, sizeof at);
  if (!known->number)
    known->number = find_value(b, s, at) + 1;
  return (int)known->number - 1;
}

static int compare_accesses(const void *left, const void *right) {
  const pending_access *a = left;
  const pending_access *b = right;
  return a->rank != b->rank ? (a->rank > b->rank) - (a->rank < b->rank) : a->op - b->op;
}

static void place(nest *n, const segment *s, statement *to, int at, int *numbers) {
  const op *o = &s->graph.ops.at[at];
  for (int i = 0; i < OP_OPERANDS; i++)
    if (op_operand(o, i) != NO_OP && numbers[op_operand(o, i)] == NO_OP)
      place(n, s, to, op_operand(o, i), numbers);
  numbers[at] = to->ops.count;
  PUSH(n->arena, to->ops, op_renumber(*o, numbers));
}

static memref finished_ref(lifter *l, const pending_access *access, const domain *here) {
  if (access->address == NO_OP)
    return access->cell;
  memref ref = l->addresses.at[access->address].ref;
  int guard = lift_op(l, l->addresses.at[access->address].at)->op.guard;
  domain where = domain_meet(l->arena, here, &(domain){0});
  if (guard != NO_OP && !lift_cannot_fault(l, l->addresses.at[access->address].at))
    lift_conditions(l, guard, true, &where);
  EACH (condition, where)
    if (!domain_lists(here, condition))
      PUSH(l->arena, ref.conditions, *condition);
  return ref;
}

static void append_statement(builder *b, node *parent, segment *s, float_rules rules) {
  lifter *l = b->lifter;
  nest *n = l->nest;
  statement *made = statement_derive(
      n, &(statement){.domain = s->where.count ? s->where : *lift_loop_domain(l, s->loop)});
  if (!s->accesses.count || solver_empty(n, &made->domain))
    return;
  EACH (e, s->indices)
    PUSH(n->arena, made->indices, *e);
  EACH (access, s->accesses)
    PUSH(n->arena, made->refs, finished_ref(l, access, &made->domain));
  made->skippable = s->loop != TOP_LEVEL && lift_loop(l, s->loop)->skippable;
  made->line = made->refs.at[made->refs.count - 1].line;
  int *numbers = NEW_ARRAY(n->arena, int, s->graph.ops.count);
  for (int at = 0; at < s->graph.ops.count; at++)
    numbers[at] = NO_OP;
  qsort(s->accesses.at, s->accesses.count, sizeof *s->accesses.at, compare_accesses);
  EACH (access, s->accesses)
    if (numbers[access->op] == NO_OP)
      place(n, s, made, access->op, numbers);
  const statement *refined = lift_refine(n, made, rules);
  if (refined->ops.count)
    tree_append(n, parent, tree_new_statement(n, refined));
}

static void append_body(builder *b, node *parent, int loop, float_rules rules) {
  lifter *l = b->lifter;
  const source *s = l->source;
  append_statement(b, parent, &b->segments[loop == TOP_LEVEL ? 0 : s->loops.at[loop].first_segment],
                   rules);
  for (int child = loop + 1; child < s->loops.count; child++) {
    if (s->loops.at[child].parent != loop)
      continue;
    const loop_facts *facts = lift_loop(l, child);
    node *inner = tree_new_loop(l->nest, lift_name(l, facts->name ? facts->name : "loop"),
                                facts->counter, s->loops.at[child].line);
    tree_append(l->nest, parent, inner);
    append_body(b, inner, child, rules);
    lift_strides(l->nest, inner);
    append_statement(b, parent, &b->segments[s->loops.at[child].last_segment + 1], rules);
  }
}

static builder new_builder(lifter *l) {
  const source *s = l->source;
  int count = s->ops.count;
  builder b = {.lifter = l,
               .segments = NEW_ARRAY(l->arena, segment, s->segment + 1),
               .cells = NEW_ARRAY(l->arena, const memref *, count),
               .last_cells = NEW_ARRAY(l->arena, const memref *, count),
               .readers = NEW_ARRAY(l->arena, int, count),
               .repeat_costs = NEW_ARRAY(l->arena, int, count)};
  for (int i = 0; i <= s->segment; i++)
    b.segments[i] = (segment){.loop = TOP_LEVEL, .graph = {.arena = l->arena}};
  for (int loop = 0; loop < s->loops.count; loop++) {
    b.segments[s->loops.at[loop].first_segment].loop = loop;
    b.segments[s->loops.at[loop].last_segment + 1].loop = s->loops.at[loop].parent;
  }
  int errno_values = 0;
  EACH (o, s->ops) {
    for (int i = 0; o->op.code != OP_EXIT && i < OP_OPERANDS; i++)
      if (op_operand(&o->op, i) != NO_OP)
        b.readers[op_operand(&o->op, i)]++;
    errno_values |= o->sets_errno;
    b.errno_setters += o->sets_errno != 0;
  }
  if (errno_values == (SETS_EDOM | SETS_ERANGE))
    b.errno_cell = new_cell(&b, "errno", T_F64, TOP_LEVEL, 0);
  return b;
}

static void take_remainder_test(builder *b, int loop) {
  segment *s = &b->segments[b->lifter->source->loops.at[loop].first_segment];
  int test = lift_remainder_test(b->lifter, loop, &s->where);
  if (test != NO_OP)
    table_slot(b->lifter->arena, &s->values, &test, sizeof test)->number =
        graph_constant(&s->graph, T_BOOL, 1) + 1;
}

/* A call stays for the sake of errno even if nothing reads its result. */
static void keep_call(builder *b, int at) {
  const source_op *o = lift_op(b->lifter, at);
  if (!b->readers[at] || b->errno_cell)
    export_value(b, o->segment, new_cell(b, NULL, o->op.type, o->loop, o->line), at);
}

/* Whether a load might read the variable at `address`, directly or through a pointer to it. */
static bool may_be_read(const source *s, int address) {
  EACH (o, s->ops) {
    bool keeps = o->op.code == OP_STORE || o->op.code == OP_CARRY;
    for (int i = o->op.code == OP_STORE; keeps && i < 2; i++)
      if (source_origin(s, o->op.arg[i]).root == address)
        return true;
    int root = o->op.code == OP_LOAD ? source_origin(s, o->op.arg[0]).root : NO_OP;
    opcode made_by = root == NO_OP ? OP_INPUT : s->ops.at[root].op.code;
    if (root == address ||
        (made_by != OP_INPUT && made_by != OP_LOAD && made_by != OP_CARRY && made_by != OP_ADD))
      return true;
  }
  return false;
}

static bool is_live_store(const source *s, int at) {
  if (s->ops.at[at].op.code != OP_STORE)
    return false;
  int root = source_origin(s, s->ops.at[at].op.arg[0]).root;
  return !s->ops.at[root].dies || may_be_read(s, root);
}

void lift_statements(lifter *l, float_rules rules) {
  const source *s = l->source;
  builder b = new_builder(l);
  for (int loop = 0; loop < s->loops.count; loop++)
    take_remainder_test(&b, loop);
  for (int at = 0; at < s->ops.count; at++)
    if (is_live_store(s, at))
      lift_address(l, at);
  for (int at = 0; at < s->ops.count && !l->refusal.text; at++)
    if (is_live_store(s, at))
      value_in(&b, &b.segments[s->ops.at[at].segment], at);
    else if (s->ops.at[at].sets_errno)
      keep_call(&b, at);
  for (int loop = 0; loop < s->loops.count; loop++)
    if (s->loops.at[loop].running != NO_OP) {
      int flag = carry_cell(&b, s->loops.at[loop].running)->array;
      l->nest->variables.at[l->loops[loop].counter].flag = flag + 1;
    }
  finish_carries(&b);
  lift_arrays(l);
  l->nest->root = tree_new_root(l->nest);
  if (!l->refusal.text)
    append_body(&b, l->nest->root, TOP_LEVEL, rules);
  tree_tidy(l->nest, l->nest->root);
}

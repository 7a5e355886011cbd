/* Turns each straight-line segment of the source into a statement, and its loops into the tree. */
#include "lift/builder.h"

#include "nest/statement.h"
#include "nest/tree.h"

#include <stdlib.h>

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

/* Fills `made` with the segment's accesses and what they read. Says where each operation went. */
static int *fill_statement(lifter *l, segment *s, statement *made) {
  nest *n = l->nest;
  EACH (e, s->indices)
    PUSH(n->arena, made->indices, *e);
  EACH (access, s->accesses)
    PUSH(n->arena, made->refs, finished_ref(l, access, &made->domain));
  made->line = made->refs.at[made->refs.count - 1].line;
  int *numbers = NEW_ARRAY(n->arena, int, s->graph.ops.count);
  for (int at = 0; at < s->graph.ops.count; at++)
    numbers[at] = NO_OP;
  qsort(s->accesses.at, s->accesses.count, sizeof *s->accesses.at, compare_accesses);
  EACH (access, s->accesses)
    if (numbers[access->op] == NO_OP)
      place(n, s, made, access->op, numbers);
  return numbers;
}

static void append_statement(builder *b, node *parent, segment *s, float_rules rules) {
  lifter *l = b->lifter;
  nest *n = l->nest;
  statement *made = statement_derive(
      n, &(statement){.domain = s->where.count ? s->where : *lift_loop_domain(l, s->loop)});
  if (!s->accesses.count || solver_empty(n, &made->domain))
    return;
  fill_statement(l, s, made);
  made->skippable = s->loop != TOP_LEVEL && lift_loop(l, s->loop)->skippable;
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

typedef struct {
  segment segment;
  int test;
} premise;

typedef LIST(premise) premise_list;

static int pull_pointer(builder *b, segment *s, int at) {
  op load = lift_op(b->lifter, at)->op;
  load.guard = NO_OP;
  return pull_access(b, s, at, load);
}

/* The test that a row is as long as the first. */
static premise pull_premise(builder *b, int number) {
  lifter *l = b->lifter;
  row_length row = l->row_lengths.at[number];
  premise p = {.segment = {.loop = row.loop, .where = row.where, .graph = {.arena = l->arena}}};
  op_graph *g = &p.segment.graph;
  int start = pull_pointer(b, &p.segment, row.start);
  int bytes = graph_apply(g, OP_SUBTRACT, T_U64, pull_pointer(b, &p.segment, row.end), start);
  p.test = graph_apply(g, OP_EQUAL, T_BOOL, graph_convert(g, T_I64, bytes),
                       pull_invariant(b, &p.segment, row.bytes));
  EACH (access, p.segment.accesses)
    if (access->address == NO_OP || lift_base_is_written(l, access->address))
      lift_refuse(l, lift_op(l, row.end)->line, "it changes rows whose lengths bound its loops");
  return p;
}

static void append_premise(lifter *l, premise *p) {
  nest *n = l->nest;
  statement *made = statement_derive(n, &(statement){.domain = p->segment.where});
  int *numbers = fill_statement(l, &p->segment, made);
  place(n, &p->segment, made, p->test, numbers);
  made->expects = numbers[p->test] + 1;
  node *parent = n->premises = n->premises ? n->premises : tree_new_root(n);
  variable_list counters = lift_counters(l, p->segment.loop);
  EACH (counter, counters) {
    tree_append(n, parent, tree_new_loop(n, "rows", *counter, made->line));
    parent = parent->body.at[parent->body.count - 1];
  }
  tree_append(n, parent, tree_new_statement(n, made));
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
    b.errno_cell = cell_new(&b, "errno", T_F64, TOP_LEVEL, 0);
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
    cell_export(b, o->segment, cell_new(b, NULL, o->op.type, o->loop, o->line), at);
}

void lift_statements(lifter *l, float_rules rules) {
  const source *s = l->source;
  builder b = new_builder(l);
  for (int loop = 0; loop < s->loops.count; loop++)
    take_remainder_test(&b, loop);
  for (int at = 0; at < s->ops.count; at++)
    if (source_is_live_store(s, at))
      lift_address(l, at);
  for (int at = 0; at < s->ops.count && !l->refusal.text; at++)
    if (source_is_live_store(s, at))
      pull_value(&b, &b.segments[s->ops.at[at].segment], at);
    else if (s->ops.at[at].sets_errno)
      keep_call(&b, at);
  for (int loop = 0; loop < s->loops.count; loop++)
    if (s->loops.at[loop].running != NO_OP) {
      int flag = cell_of_carry(&b, s->loops.at[loop].running)->array;
      l->nest->variables.at[l->loops[loop].counter].flag = flag + 1;
    }
  cell_finish_carries(&b);
  premise_list premises = {0};
  l->rows_are_listed = true;
  for (int row = 0; row < l->row_lengths.count; row++) {
    premise p = pull_premise(&b, row);
    PUSH(l->arena, premises, p);
  }
  lift_arrays(l);
  l->nest->root = tree_new_root(l->nest);
  if (l->refusal.text)
    return;
  EACH (p, premises)
    append_premise(l, p);
  append_body(&b, l->nest->root, TOP_LEVEL, rules);
  tree_tidy(l->nest, l->nest->root);
}

/* What one lane hands to the next: whether it is allowed, and the statements that it goes into. */
#include "transform/transform.h"

#include "nest/prefix.h"
#include "nest/record.h"

/* The second instance is a later lane of the same vector, in the same turn of the loops inside. */
static domain later_lane(nest *n, const node *loop, const node *leaf, int lanes) {
  domain relation = {0};
  for (const node *outer = leaf->parent; tree_is_loop(outer); outer = outer->parent)
    if (outer != loop)
      domain_require_zero(n->arena, &relation, depend_distance(outer->counter));
  affine distance = depend_distance(loop->counter);
  domain_require(n->arena, &relation, affine_offset(distance, -1));
  domain_require(n->arena, &relation, affine_subtract(affine_constant(lanes - 1), distance));
  return relation;
}

/* Lowering gives each lane its own part of such a sum. */
static bool is_shared_sum(const nest *n, const node *loop, reference a, reference b) {
  const memref *x = reference_memref(a);
  const memref *y = reference_memref(b);
  return a.leaf->parent == loop && reference_op(a)->guard == NO_OP && x->reduces && y->reduces &&
         x->reduction == y->reduction && memref_same_cell(n, x, y) &&
         !memref_uses(n, x, loop->counter);
}

/* Where a statement runs for one lane but never for the next, lowering takes the lanes in turn. */
static bool fills_no_vector(nest *n, const node *loop, const node *leaf) {
  const domain *own = &leaf->statement->domain;
  domain next = {0};
  EACH (condition, *own)
    PUSH(n->arena, next,
         nest_substitute(n, *condition, loop->counter,
                         affine_offset(affine_variable(loop->counter), 1)));
  return solver_disjoint(n, (const domain *[]){own, &next}, 2);
}

/* A vector cannot go to one cell, even if a branch lets only one of its lanes store. */
static bool *find_shared_stores(nest *n, const node *loop, const reference_list *references) {
  bool *marks = NULL;
  EACH (r, *references) {
    const statement *s = r->leaf->statement;
    if (!reference_writes(*r) || is_shared_sum(n, loop, *r, *r) ||
        statement_address_varies(n, s, reference_op(*r), loop->counter))
      continue;
    marks = marks ? marks : NEW_ARRAY(n->arena, bool, s->ops.count);
    marks[r->op] = true;
  }
  return marks;
}

/* Marks the operations that must wait for an earlier lane; NULL if there are none. */
static bool *find_handovers(nest *n, const node *loop, const node *leaf, int lanes) {
  domain relation = later_lane(n, loop, leaf, lanes);
  reference_list references = depend_list(n, leaf, NO_OP);
  bool *marks = fills_no_vector(n, loop, leaf) ? NULL : find_shared_stores(n, loop, &references);
  if (!depend_find(n, leaf, leaf, &relation, CLASH_BACKWARD, NULL))
    return marks;
  EACH (a, references)
    for (const reference *b = references.at; b <= a; b++) {
      if ((marks && marks[a->op] && marks[b->op]) || is_shared_sum(n, loop, *a, *b) ||
          !depend_references(n, *a, *b, &relation))
        continue;
      marks = marks ? marks : NEW_ARRAY(n->arena, bool, leaf->statement->ops.count);
      marks[a->op] = marks[b->op] = true;
    }
  return marks;
}

/* Whatever reads a marked operation, or may touch its cell later, has to wait as well. */
static void mark_followers(nest *n, const node *leaf, bool *marks) {
  const statement *s = leaf->statement;
  for (int at = 0; at < s->ops.count; at++) {
    const op *o = &s->ops.at[at];
    marks[at] |= op_reads_marked(o, marks);
    for (int before = 0; before < at && opcode_is_memory(o->code) && !marks[at]; before++) {
      const op *other = &s->ops.at[before];
      marks[at] = marks[before] && opcode_is_memory(other->code) &&
                  (o->code == OP_STORE || other->code == OP_STORE) &&
                  depend_overlap(n, (reference){leaf, before}, (reference){leaf, at}, &(domain){0});
    }
  }
}

/* An update that commutes with others does so only as a whole. */
static bool mark_accumulators(const nest *n, const statement *s, bool *marks) {
  bool changed = false;
  for (int store = 0; store < s->ops.count; store++) {
    if (!marks[store] || s->ops.at[store].code != OP_STORE ||
        !statement_ref(s, &s->ops.at[store])->reduces)
      continue;
    for (int at = 0; at < store; at++)
      if (!marks[at] && s->ops.at[at].code == OP_LOAD &&
          statement_ref(s, &s->ops.at[at])->reduces &&
          memref_same_subscripts(n, statement_ref(s, &s->ops.at[at]),
                                 statement_ref(s, &s->ops.at[store])))
        changed = marks[at] = true;
  }
  return changed;
}

/* The statement as two: the operations that are marked `later`, and before them the others. */
static void separate(nest *n, const node *leaf, const bool *later, node parts[2]) {
  variable_list counters = tree_counters(n, leaf);
  parts[0] = parts[1] = *leaf;
  statement_separate(n, leaf->statement, later, &counters, &parts[0].statement,
                     &parts[1].statement);
}

/* Marks all but a store, the loads that it might overwrite, and what these need. NULL if they
   cannot go first. */
static bool *all_after(nest *n, reference store) {
  const statement *s = store.leaf->statement;
  bool *needed = NEW_ARRAY(n->arena, bool, s->ops.count);
  bool *later = NEW_ARRAY(n->arena, bool, s->ops.count);
  reference_list references = depend_list(n, store.leaf, reference_memref(store)->array);
  EACH (r, references)
    needed[r->op] = r->op <= store.op;
  statement_mark_operands(s, needed);
  for (int at = 0; at < s->ops.count; at++)
    later[at] = !needed[at];
  mark_followers(n, store.leaf, later);
  for (int at = 0; at < s->ops.count; at++)
    if (needed[at] && later[at])
      return NULL;
  return later;
}

/* Puts a recurrence whose lanes can be foreseen into a statement of its own, before the rest. */
static bool split_off_prefix(nest *n, node *leaf) {
  domain relation = later_lane(n, leaf->parent, leaf, leaf->parent->lanes);
  reference_list references = depend_list(n, leaf, NO_OP);
  EACH (r, references) {
    bool links = prefix_load_of(n, *r) != NO_OP && !is_shared_sum(n, leaf->parent, *r, *r);
    const bool *later = links ? all_after(n, *r) : NULL;
    node parts[2];
    if (!later)
      continue;
    separate(n, leaf, later, parts);
    if (!prefix_find(n, parts) || depend_find(n, parts + 1, parts, &relation, CLASH_ANY, NULL))
      continue;
    node *first = tree_new_statement(n, parts[0].statement);
    first->serial = true;
    tree_insert(n, leaf->parent, tree_position(leaf), first);
    leaf->statement = statement_prune(n, parts[1].statement);
    return true;
  }
  return false;
}

void lanes_split_off_serial(nest *n, const node *loop, node *leaf) {
  enum { SMALL_STATEMENT = 200 };
  bool *marks = leaf->serial ? NULL : find_handovers(n, loop, leaf, loop->lanes);
  if (!marks)
    return;
  do
    mark_followers(n, leaf, marks);
  while (mark_accumulators(n, leaf->statement, marks));
  node parts[2];
  separate(n, leaf, marks, parts);
  if (leaf->parent == loop && leaf->statement->ops.count <= SMALL_STATEMENT &&
      !record_is_kept(n, parts[1].statement, loop->counter) && split_off_prefix(n, leaf)) {
    if (leaf->statement->ops.count)
      lanes_split_off_serial(n, loop, leaf);
    else
      tree_detach(leaf);
    return;
  }
  leaf->statement = parts[1].statement;
  leaf->serial = true;
  if (parts[0].statement->ops.count)
    tree_insert(n, leaf->parent, tree_position(leaf), tree_new_statement(n, parts[0].statement));
}

const char *lanes_obstacle(schedule *s, const node *loop) {
  nest *n = s->nest;
  node_list leaves = tree_statements(n, loop);
  EACH (late, leaves) {
    if (tree_lane_loop(*late) != loop || tree_lane_loop(loop->parent))
      return "lanes cannot be nested in lanes";
    if (!(*late)->serial && find_handovers(n, loop, *late, loop->lanes))
      return "one lane would depend on another";
    domain relation = later_lane(n, loop, *late, loop->lanes);
    dependence found;
    for (node **early = leaves.at; early < late; early++)
      if ((*early)->parent == (*late)->parent &&
          depend_find(n, *late, *early, &relation, CLASH_ORDERED, &found) &&
          !fills_no_vector(n, loop, *late) && !fills_no_vector(n, loop, *early))
        return arena_printf(n->arena, "one lane would depend on another through %s",
                            depend_describe(n, &found));
  }
  return NULL;
}

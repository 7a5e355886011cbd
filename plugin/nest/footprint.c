#include "nest/footprint.h"

#include "nest/statement.h"
#include "nest/stop.h"

/* A wider range than this would take in the neighbouring arrays. */
static const long tight_range = 4096;
static const long useful_range = 1L << 20;

bool footprint_can_run_ahead(const nest *n, const statement *s, bool *marks) {
  statement_mark_operands(s, marks);
  for (int at = 0; at < s->ops.count; at++) {
    const op *o = &s->ops.at[at];
    if (marks[at] && (o->code == OP_CALL || (o->code == OP_SQRT && o->value) ||
                      (o->code == OP_LOAD && n->arrays.at[statement_ref(s, o)->array].written)))
      return false;
  }
  return true;
}

static bool walks_row(const nest *n, const statement *s, int at, int counter) {
  const op *o = &s->ops.at[at];
  if (o->code == OP_LOAD && o->arg[0] == NO_OP)
    return nest_uses(n, statement_ref(s, o)->subscripts, counter);
  return o->arg[0] != NO_OP && walks_row(n, s, o->arg[0], counter);
}

variable_list footprint_counters(nest *n, const node *leaf, int at) {
  variable_list counters = tree_counters(n, leaf);
  unsigned variance = statement_variance(n, leaf->statement, &counters)[at];
  variable_list found = {0};
  for (int along_rows = 0; along_rows <= 1; along_rows++)
    for (int c = 0; c < counters.count; c++)
      if (variance >> c & 1 && walks_row(n, leaf->statement, at, counters.at[c]) == along_rows)
        PUSH(n->arena, found, counters.at[c]);
  return found;
}

/* Whether it chooses between the sides of its comparison and values that do not vary. */
static bool clamps(const statement *s, const unsigned *varies, const op *o) {
  const op *test = o->code == OP_SELECT ? &s->ops.at[o->arg[0]] : NULL;
  while (test && test->code == OP_NOT)
    test = &s->ops.at[test->arg[0]];
  if (!test || (test->code != OP_LESS && test->code != OP_LESS_EQUAL))
    return false;
  for (int arm = 1; arm <= 2; arm++)
    if (varies[o->arg[arm]] && o->arg[arm] != test->arg[0] && o->arg[arm] != test->arg[1])
      return false;
  return true;
}

/* Whether an operation wraps or clamps, by steps that intervals can follow closely. */
static bool is_formula(nest *n, const statement *s, const offset_term *term) {
  enum { MOST_STEPS = 20 };
  const unsigned *varies = statement_variance(n, s, &term->counters);
  bool *needed = NEW_ARRAY(n->arena, bool, s->ops.count);
  needed[term->op] = true;
  statement_mark_operands(s, needed);
  bool any = false;
  int steps = 0;
  for (int at = 0; at <= term->op; at++) {
    const op *o = &s->ops.at[at];
    bool is_test = o->code == OP_NOT || o->code == OP_LESS || o->code == OP_LESS_EQUAL;
    if (!needed[at] || (is_test && o->type == T_BOOL))
      continue;
    bool limits =
        o->code == OP_REMAINDER || (o->code >= OP_MIN && o->code <= OP_AND) || clamps(s, varies, o);
    bool plain = o->code == OP_CONSTANT || o->code == OP_INVARIANT || o->code == OP_INDEX ||
                 (o->code == OP_CONVERT && s->ops.at[o->arg[0]].type != T_BOOL) ||
                 (o->code >= OP_ADD && o->code <= OP_MULTIPLY);
    if (!(limits || plain) || !scalar_is_integer(o->type) || ++steps > MOST_STEPS)
      return false;
    any |= limits;
  }
  return any;
}

static bool inspect(nest *n, reference r, reach *found) {
  const statement *s = r.leaf->statement;
  const op *o = reference_op(r);
  bool *marks = NEW_ARRAY(n->arena, bool, s->ops.count);
  marks[o->arg[0]] = true;
  if (!footprint_can_run_ahead(n, s, marks))
    return false;
  found->guarded = o->guard != NO_OP && marks[o->guard];
  variable_list pending = {0};
  PUSH(n->arena, pending, o->arg[0]);
  bool splits = !found->guarded;
  while (pending.count) {
    offset_term term = {.op = pending.at[--pending.count]};
    if (splits && s->ops.at[term.op].code == OP_ADD) {
      PUSH(n->arena, pending, s->ops.at[term.op].arg[0]);
      PUSH(n->arena, pending, s->ops.at[term.op].arg[1]);
      continue;
    }
    term.counters = footprint_counters(n, r.leaf, term.op);
    term.is_formula = term.counters.count > 1 && !found->guarded && is_formula(n, s, &term);
    EACH (counter, term.counters)
      if (stop_is_possible(n, *counter))
        return false;
    PUSH(n->arena, found->terms, term);
    const op *own = &s->ops.at[term.op];
    if (own->code == OP_CONVERT && s->ops.at[own->arg[0]].type == T_U64) {
      found->terms.at[found->terms.count - 1] = found->terms.at[0];
      found->terms.at[0] = term;
    }
  }
  return true;
}

reach footprint_reach(nest *n, reference r) {
  int offset = reference_op(r)->arg[0];
  if (offset == NO_OP)
    return (reach){.kind = REACH_AFFINE};
  const nest_array *array = &n->arrays.at[reference_memref(r)->array];
  reach found = {.offsets = statement_ranges(n, r.leaf->statement)[offset]};
  bool flat = array->kind == ARRAY_MEMORY;
  bool small = flat && found.offsets.low > -useful_range && found.offsets.high < useful_range;
  bool tight = small && found.offsets.high - found.offsets.low <= tight_range;
  if (flat && array->facts.object_bytes)
    found.kind = REACH_OBJECT;
  else if (!tight && inspect(n, r, &found))
    found.kind = REACH_INSPECTED;
  else
    found.kind = small ? REACH_BOUNDED : REACH_UNKNOWN;
  return found;
}

bool footprint_may_clash(const nest_array *a, const nest_array *b) {
  return a->kind != ARRAY_LOCAL && b->kind != ARRAY_LOCAL && (a->written || b->written) &&
         !facts_keep_apart(&a->facts, &b->facts);
}

bool footprint_may_overwrite(const nest_array *array, const hoisted_load *load) {
  return footprint_may_clash(array, &(nest_array){.facts = load->facts});
}

bool footprint_matters(const nest *n, int array) {
  const nest_array *own = &n->arrays.at[array];
  if (own->kind == ARRAY_ROWS && own->written)
    return true;
  EACH (other, n->arrays)
    if (other != own && footprint_may_clash(own, other))
      return true;
  EACH (load, n->hoisted)
    if (footprint_may_overwrite(own, load))
      return true;
  return false;
}

const memref *footprint_find_unbounded(nest *n) {
  reference_list references = depend_list(n, n->root, NO_OP);
  EACH (r, references) {
    const memref *ref = reference_memref(*r);
    if (reference_op(*r)->arg[0] != NO_OP && footprint_matters(n, ref->array) &&
        footprint_reach(n, *r).kind == REACH_UNKNOWN)
      return ref;
  }
  return NULL;
}

domain footprint_domain(nest *n, reference r) {
  return domain_meet(n->arena, &r.leaf->statement->domain, &reference_memref(r)->conditions);
}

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

const op *footprint_bounding_test(const statement *s, const op *choice, int arm, bool *holds) {
  const op *test = &s->ops.at[choice->arg[0]];
  for (; test->code == OP_NOT; *holds = !*holds)
    test = &s->ops.at[test->arg[0]];
  bool orders = test->code == OP_LESS || test->code == OP_LESS_EQUAL;
  return orders && (arm == test->arg[0] || arm == test->arg[1]) ? test : NULL;
}

typedef struct {
  nest *nest;
  const statement *statement;
  const unsigned *varies;
  int steps;
  bool limits; /* something in it wraps, clamps or chooses */
} formula;

static bool can_follow(formula *f, int at);

/* A test of the counters must bound the arms that vary, or their intervals would be too wide. */
static bool can_follow_arm(formula *f, const op *choice, int arm) {
  const op *test = footprint_bounding_test(f->statement, choice, arm, &(bool){true});
  if (test)
    return can_follow(f, test->arg[0]) && can_follow(f, test->arg[1]);
  return (!f->varies[arm] || statement_reads_data(f->nest, f->statement, choice->arg[0])) &&
         can_follow(f, arm);
}

/* Whether intervals can follow the steps of an operation closely. */
static bool can_follow(formula *f, int at) {
  enum { MOST_STEPS = 60 };
  const op *o = &f->statement->ops.at[at];
  bool limits =
      o->code == OP_REMAINDER || o->code == OP_SELECT || (o->code >= OP_MIN && o->code <= OP_AND);
  bool plain = o->code == OP_CONSTANT || o->code == OP_INVARIANT || o->code == OP_INDEX ||
               o->code == OP_CONVERT || (o->code >= OP_ADD && o->code <= OP_MULTIPLY);
  if (!(limits || plain) || !scalar_is_integer(o->type) || ++f->steps > MOST_STEPS)
    return false;
  if (o->code == OP_AND && f->statement->ops.at[o->arg[1]].value < 0)
    return false;
  f->limits |= limits;
  if (o->code == OP_SELECT)
    return can_follow_arm(f, o, o->arg[1]) && can_follow_arm(f, o, o->arg[2]);
  return (o->arg[0] == NO_OP || can_follow(f, o->arg[0])) &&
         (o->arg[1] == NO_OP || can_follow(f, o->arg[1]));
}

/* Walking over one counter of several costs little, and gives exact bounds. */
static bool is_formula(nest *n, const node *leaf, const offset_term *term) {
  formula f = {n, leaf->statement, statement_variance(n, leaf->statement, &term->counters), 0,
               false};
  return (term->counters.count > 1 || !tree_is_loop(leaf->parent->parent)) &&
         can_follow(&f, term->op) && f.limits;
}

static bool inspect(nest *n, reference r, reach *found) {
  const statement *s = r.leaf->statement;
  const op *o = reference_op(r);
  bool *marks = statement_operands_of(n, s, o->arg[0]);
  found->guarded = o->guard != NO_OP && marks[o->guard] && footprint_can_run_ahead(n, s, marks);
  variable_list pending = {0};
  PUSH(n->arena, pending, o->arg[0]);
  while (pending.count) {
    offset_term term = {.op = pending.at[--pending.count]};
    if (!found->guarded && s->ops.at[term.op].code == OP_ADD) {
      PUSH(n->arena, pending, s->ops.at[term.op].arg[0]);
      PUSH(n->arena, pending, s->ops.at[term.op].arg[1]);
      continue;
    }
    term.counters = footprint_counters(n, r.leaf, term.op);
    term.is_formula = !found->guarded && is_formula(n, r.leaf, &term);
    if (!term.is_formula && !footprint_can_run_ahead(n, s, statement_operands_of(n, s, term.op)))
      return false;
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
  /* The pointers to rows are read one by one. */
  return n->arrays.at[reference_memref(r)->array].kind != ARRAY_ROWS ||
         footprint_can_run_ahead(n, s, statement_operands_of(n, s, found->terms.at[0].op));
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

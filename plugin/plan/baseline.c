#include "plan/baseline.h"

#include "nest/footprint.h"
#include "nest/statement.h"
#include "plan/planner.h"

#include <math.h>

/* GCC's own limits. */
enum { MOST_PEELED = 16, PEELED_OPERATIONS = 400, MOST_ALIAS_CHECKS = 10, BASELINE_WORK = 1000000 };

static bool stops_vectorizer(const nest *n, const statement *s, const op *o) {
  if (o->code == OP_CALL || o->code == OP_RECOVER || (o->code == OP_SQRT && o->value))
    return true;
  if (o->code >= OP_FLOOR && o->code <= OP_ROUND)
    return n->trapping_math;
  if (opcode_is_memory(o->code))
    return o->code == OP_STORE && statement_ref(s, o)->scattered;
  return o->guard != NO_OP && n->trapping_math && scalar_is_float(o->type);
}

/* GCC makes one check for references that are a constant apart. */
static bool has_earlier_neighbour(const nest *n, const statement *s, const op *own) {
  const memref *ref = statement_ref(s, own);
  const nest_array *array = &n->arrays.at[ref->array];
  for (const op *o = s->ops.at; o < own; o++) {
    bool near = o->code == own->code && statement_ref(s, o)->array == ref->array;
    for (int d = 0; near && d < array->rank; d++)
      near = (array->strides[d].bytes && array->strides[d].invariant == NO_OP
                  ? affine_same_terms
                  : affine_equal)(&ref->subscripts[d], &statement_ref(s, o)->subscripts[d]);
    if (near)
      return true;
  }
  return false;
}

static int alias_checks(nest *n, const statement *s) {
  LIST(const op *) leaders = {0};
  EACH (o, s->ops)
    if (opcode_is_memory(o->code) && !has_earlier_neighbour(n, s, o))
      PUSH(n->arena, leaders, o);
  int checks = 0;
  EACH (a, leaders)
    EACH (b, leaders) {
      int written = statement_ref(s, *a)->array;
      int other = statement_ref(s, *b)->array;
      if ((*a)->code == OP_STORE && ((*b)->code == OP_LOAD || b < a) && written != other)
        checks += footprint_may_clash(&n->arrays.at[written], &n->arrays.at[other]);
    }
  return checks;
}

/* GCC has no check that would let it hoist a bound or a pointer which a store might change. */
static bool may_change_own_addresses(const nest *n, const node *loop, const statement *s) {
  EACH (load, n->hoisted) {
    bool inside = false;
    EACH (condition, load->where)
      inside |= affine_factor(condition, loop->counter) != 0;
    if (!inside || scalar_is_float(n->invariants.ops.at[load->invariant].type))
      continue;
    EACH (o, s->ops)
      if (o->code == OP_STORE &&
          footprint_may_overwrite(&n->arrays.at[statement_ref(s, o)->array], load))
        return true;
  }
  return false;
}

static bool can_vectorize(nest *n, const node *loop) {
  EACH (leaf, loop->body) {
    const statement *s = (*leaf)->statement;
    if (may_change_own_addresses(n, loop, s))
      return false;
    EACH (o, s->ops)
      if (stops_vectorizer(n, s, o))
        return false;
    bool gathers = false;
    EACH (ref, s->refs)
      gathers |= ref->scattered;
    if (alias_checks(n, s) > (gathers ? 0 : MOST_ALIAS_CHECKS))
      return false;
  }
  return true;
}

/* At -O2 it takes only loops that need neither a remainder nor a check. */
static bool is_cheap_to_vectorize(nest *n, const node *loop, long trips) {
  enum { USUAL_LANES = 4 };
  EACH (leaf, loop->body)
    if (alias_checks(n, (*leaf)->statement))
      return false;
  return trips && trips % USUAL_LANES == 0;
}

static plan compile(planner *p, plan from, const node *t, bool vectorizes) {
  EACH (child, t->body)
    from = compile(p, from, *child, vectorizes);
  const node *loop = tree_is_loop(t) ? plan_loop(&from, t->name) : NULL;
  if (!loop || !tree_is_innermost(loop))
    return from;
  affine first;
  long trips = unroll_trips(p->nest, loop, &first);
  if (!vectorizes && !is_cheap_to_vectorize(p->nest, loop, trips))
    return from;
  if (vectorizes && trips && trips <= MOST_PEELED && tree_is_loop(loop->parent) &&
      !statement_sums_narrow_integers(loop->body.at[0]->statement) &&
      trips * loop->body.at[0]->statement->ops.count <= PEELED_OPERATIONS) {
    plan unrolled = plan_then(p, &from, "unroll(%s,%ld)", t->name, trips);
    return unrolled.root ? unrolled : from;
  }
  plan in_lanes = can_vectorize(p->nest, loop) ? plan_then(p, &from, "lanes(%s)", t->name) : from;
  return in_lanes.root && in_lanes.compute < from.compute ? in_lanes : from;
}

static model compiler_model(nest *n, const machine *m, const double *parameters) {
  model own = model_new(n, m, parameters);
  own.by_compiler = true;
  return own;
}

baseline baseline_find(nest *n, const machine *m, bool vectorizes) {
  planner p = planner_new(compiler_model(n, m, shape_usual_sizes(n)), BASELINE_WORK);
  solver_allow(n, BASELINE_WORK);
  return (baseline){n, m, compile(&p, plan_start(&p, n->root), n->root, vectorizes).root};
}

estimate baseline_estimate(const baseline *b, const double *parameters, bool seldom) {
  model own = compiler_model(b->nest, b->machine, parameters);
  own.seldom = seldom;
  estimate plain = model_estimate(&own, b->nest->root);
  estimate compiled = model_estimate(&own, b->root);
  return (estimate){fmin(plain.cycles, compiled.cycles), fmin(plain.compute, compiled.compute)};
}

#include "tuner/codelet/call.h"

#include "nest/capture.h"
#include "nest/tree.h"
#include "plan/machine.h"
#include "tuner/profile/census.h"

#include <stdlib.h>
#include <string.h>

enum { CENSUS_EFFORT = 2000, SHORTEST_LOOP = 48 };

static const long lowest_address = 1L << 32;

call_size call_measure(replay *r, const long *values) {
  if (!replay_bind(r, values, capture_count(r->nest)))
    return (call_size){0};
  arena *a = arena_new();
  census c = census_of(a, r, &r->root, CENSUS_EFFORT);
  arena_free(a);
  double operations = c.operations.doubles + c.operations.floats + c.operations.integers;
  return r->unbounded ? (call_size){0} : (call_size){operations + c.accesses, c.footprint};
}

static void mark_sources(const nest *n, const affine *e, bool *marks) {
  for (int i = 0; i < e->count; i++) {
    const nest_variable *v = &n->variables.at[e->variable[i]];
    if (v->kind == VARIABLE_PARAMETER)
      capture_mark_sources(n, v->invariant, marks);
    if (v->kind == VARIABLE_FLOOR)
      mark_sources(n, &v->numerator, marks);
  }
}

static void mark_bounds(const nest *n, const node *t, bool *marks) {
  EACH (child, t->body)
    mark_bounds(n, *child, marks);
  if (t->statement)
    EACH (condition, t->statement->domain)
      mark_sources(n, condition, marks);
}

bool *call_bounds(const nest *n, const long *values) {
  bool *marks = NEW_ARRAY(n->arena, bool, capture_count(n) + 1);
  bool *bases = NEW_ARRAY(n->arena, bool, capture_count(n) + 1);
  mark_bounds(n, n->root, marks);
  EACH (array, n->arrays)
    if (array->kind == ARRAY_MEMORY)
      capture_mark_sources(n, array->base, bases);
  for (int i = 0; i < capture_count(n); i++)
    marks[i] &= !bases[i] && labs(values[i]) < lowest_address;
  return marks;
}

static bool *mark_strides(const nest *n) {
  bool *marks = NEW_ARRAY(n->arena, bool, capture_count(n) + 1);
  EACH (array, n->arrays)
    for (int d = 0; array->kind != ARRAY_LOCAL && d < array->rank; d++)
      if (array->strides[d].invariant != NO_OP)
        capture_mark_sources(n, array->strides[d].invariant, marks);
  return marks;
}

/* Data that only just exceeds a cache is still partly in it. */
static bool stays_in_its_cache(call_size from, call_size to, const double *caches) {
  for (int level = 0; level < CACHE_LEVELS; level++)
    if (from.footprint > caches[level] && to.footprint < 2 * caches[level])
      return false;
  return true;
}

/* The seconds over which a call is worth the loss of likeness that this change brings. */
static double threshold(call_size from, call_size to, bool moves_rows, const double *caches) {
  const double for_repeats = 0.04, for_part = 0.15, for_other_layout = 0.5, never = 1e99;
  if (to.work > from.work / 1.5 || to.work < from.work / 20)
    return never;
  if (!moves_rows && to.footprint >= 0.9 * from.footprint)
    return for_repeats;
  return !stays_in_its_cache(from, to, caches) ? never : moves_rows ? for_other_layout : for_part;
}

void call_shorten(replay *r, long *values, double seconds_for_work, const double *caches) {
  const bool *bounds = call_bounds(r->nest, values), *strides = mark_strides(r->nest);
  for (;;) {
    call_size now = call_measure(r, values);
    double least = now.work * seconds_for_work;
    long *chosen = NULL;
    for (int i = 0; i < capture_count(r->nest); i++) {
      long whole = values[i];
      if (!bounds[i] || whole / 2 < SHORTEST_LOOP)
        continue;
      values[i] /= 2;
      double own = threshold(now, call_measure(r, values), strides[i], caches);
      values[i] = whole;
      if (own < least || (chosen && own == least && whole > *chosen)) {
        least = own;
        chosen = &values[i];
      }
    }
    if (!chosen)
      return;
    *chosen /= 2;
  }
}

/* A load's address depends only on the values before it. */
bool call_read(const nest *n, const uint64_t *inputs, uint64_t (*peek)(uint64_t address, int bytes),
               long *values, call_place *places) {
  int count = capture_count(n);
  for (int i = 0; i < count; i++)
    values[i] = 1;
  for (int i = 0; i < count; i++) {
    const op *o = &n->invariants.ops.at[capture_invariant_of(n, i)];
    const long *invariants = o->code == OP_LOAD ? capture_invariants(n, values, count) : NULL;
    if (o->code == OP_LOAD && !invariants)
      return false;
    places[i] = (call_place){invariants ? invariants[o->arg[0]] : 0, invariants ? 0 : (int)o->value,
                             scalar_bytes(o->type)};
    uint64_t bits = invariants ? peek(places[i].address, places[i].bytes) : inputs[o->value];
    values[i] = scalar_is_float(o->type) ? 0 : scalar_wrap(o->type, (long)bits);
  }
  return capture_invariants(n, values, count) != NULL;
}

void call_write(const call_place *places, const long *from, const long *to, int count,
                uint64_t *inputs) {
  for (int i = 0; i < count; i++)
    if (from[i] != to[i])
      memcpy(places[i].address ? (void *)places[i].address : &inputs[places[i].input], &to[i],
             places[i].bytes);
}

#include "tuner/profile/census.h"

#include "base/number.h"

#include <math.h>

typedef struct {
  bool seen;
  interval subscripts[MAX_RANK], addresses;
} extent;

typedef struct {
  replay *replay;
  census sum;
  extent *extents; /* of each array */
  double phase;
} counter;

static void extend(const counter *c, const touch *t) {
  const memref *ref = t->ref;
  extent *e = &c->extents[ref->array];
  long first = (long)replay_address(c->replay, t), last = first + t->bytes - 1;
  e->addresses = e->seen
                     ? (interval){lesser(e->addresses.low, first), greater(e->addresses.high, last)}
                     : (interval){first, last};
  for (int d = 0; d < c->replay->nest->arrays.at[ref->array].rank; d++) {
    long at = replay_value(c->replay, &ref->subscripts[d]);
    interval *i = &e->subscripts[d];
    *i = e->seen ? (interval){lesser(i->low, at), greater(i->high, at)} : (interval){at, at};
  }
  e->seen = true;
}

static void count_statement(counter *c, const part *p, double weight) {
  if (!replay_holds(c->replay, &p->statement->domain))
    return;
  c->sum.operations.doubles += weight * p->operations.doubles;
  c->sum.operations.floats += weight * p->operations.floats;
  c->sum.operations.integers += weight * p->operations.integers;
  for (int i = p->first_touch; i < p->end_touch; i++) {
    const touch *t = &c->replay->touches.at[i];
    if (!replay_holds(c->replay, &t->ref->conditions))
      continue;
    c->sum.runs[i] += weight;
    c->sum.accesses += weight;
    c->sum.bytes += weight * t->bytes;
    extend(c, t);
  }
}

static void count_part(counter *c, const part *p, double weight, double effort);

static void count_body(counter *c, const part *p, double weight, double effort) {
  EACH (child, p->body)
    count_part(c, child, weight, effort);
}

static void count_iteration(counter *c, const part *loop, long at, double weight, double effort) {
  c->replay->variables[loop->counter] = at;
  count_body(c, loop, weight, effort);
}

/* The levels of loops, from this one inwards, that will share the effort. */
static int sampled_levels(const part *p) {
  int most = 0;
  EACH (child, p->body)
    most = (int)greater(most, sampled_levels(child));
  return most + (p->counter != NO_VARIABLE && !p->uniform);
}

/* The ends count for themselves, since boundaries are special. Between them, places vary within
   their strata so as not to fall into step with a remainder. */
static void count_sample(counter *c, const part *loop, interval range, double weight,
                         double effort) {
  const double golden = 0.6180339887498949;
  long inside = interval_length(range) - 2;
  long count = lesser(inside, lround(fmax(1, pow(effort, 1 / fmax(1, sampled_levels(loop))))));
  effort /= (double)count + 2;
  count_iteration(c, loop, range.low, weight, effort);
  count_iteration(c, loop, range.high, weight, effort);
  double width = (double)inside / (double)count;
  for (long i = 0; i < count; i++) {
    c->phase = fmod(c->phase + golden, 1);
    long at = range.low + 1 + (long)(((double)i + c->phase) * width);
    count_iteration(c, loop, at, weight * width, effort);
  }
}

static void count_loop(counter *c, const part *loop, double weight, double effort) {
  bool alike;
  interval range = replay_range(c->replay, loop, &alike);
  long trips = interval_length(range);
  if (loop->height == 1)
    c->sum.iterations += weight * (double)trips;
  if (trips == 1) {
    count_iteration(c, loop, range.low, weight, effort);
  } else if (trips == 2 || (trips && alike && loop->uniform)) {
    count_iteration(c, loop, range.low, weight * (double)trips / 2, effort / 2);
    count_iteration(c, loop, range.high, weight * (double)trips / 2, effort / 2);
  } else if (trips) {
    count_sample(c, loop, range, weight, effort);
  }
}

static void count_part(counter *c, const part *p, double weight, double effort) {
  if (p->statement)
    count_statement(c, p, weight);
  else
    (p->counter == NO_VARIABLE ? count_body : count_loop)(c, p, weight, effort);
}

/* The first subscript counts bytes, and so does one that selects a row from a table. */
static double bytes_of(const nest_array *array, const extent *e) {
  double bytes = e->seen ? (double)interval_length(e->subscripts[0]) + sizeof(double) : 0;
  for (int d = 1; d < array->rank; d++)
    bytes *= ceil((double)interval_length(e->subscripts[d]) /
                  (array->strides[d].bytes ? 1 : sizeof(void *)));
  return bytes;
}

static counter take(arena *a, replay *r, const part *p, double effort,
                    void (*count)(counter *, const part *, double, double)) {
  counter c = {r, .sum.runs = NEW_ARRAY(a, double, r->touches.count),
               .extents = NEW_ARRAY(a, extent, r->nest->arrays.count)};
  count(&c, p, 1, effort);
  for (int i = 0; i < r->nest->arrays.count; i++)
    c.sum.footprint += bytes_of(&r->nest->arrays.at[i], &c.extents[i]);
  return c;
}

census census_of(arena *a, replay *r, const part *p, double effort) {
  return take(a, r, p, effort, count_part).sum;
}

interval census_reach(replay *r, int array, double effort) {
  extent found = take(r->nest->arena, r, &r->root, effort, count_part).extents[array];
  return found.seen ? found.addresses : (interval){0, -1};
}

census census_of_body(arena *a, replay *r, const part *loop, double effort) {
  return take(a, r, loop, effort, count_body).sum;
}

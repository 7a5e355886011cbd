#include "tuner/profile/estimate.h"

#include "nest/text.h"
#include "runtime/abi.h"

#include <math.h>

enum { CENSUS_EFFORT = 20000, SIMULATION_EFFORT = 36000000, MOST_EXAMPLES = 8 };

/* The misses of a group with less of the nest's time are taken from the other groups. */
static const double least_share = 0.02;

typedef struct {
  work sum;
  simulator *caches;
  double seconds, calls;
  double simulated_accesses;
} estimator;

static void add_census(work *w, const census *c, double calls) {
  w->operations.doubles += calls * c->operations.doubles;
  w->operations.floats += calls * c->operations.floats;
  w->operations.integers += calls * c->operations.integers;
  w->iterations += calls * c->iterations;
  w->accesses += calls * c->accesses;
  w->bytes += calls * c->bytes;
}

static bool are_equal(const call_group *group, const example *a, const example *b) {
  return memcmp(a->values, b->values, sizeof(long) * group->width) == 0;
}

/* Evenly by the calls that they stand for, and those with the same values as one. */
static call_group thin_out(arena *a, const call_group *group) {
  call_group few = *group;
  few.examples = (__typeof__(few.examples)){0};
  double step = group->calls / MOST_EXAMPLES, next = step / 2, passed = 0;
  EACH (e, group->examples) {
    double calls = group->examples.count <= MOST_EXAMPLES ? e->calls : 0;
    for (passed += e->calls - calls; next < passed; next += step)
      calls += step;
    EACH (kept, few.examples)
      if (are_equal(group, kept, e)) {
        kept->calls += calls;
        calls = 0;
      }
    if (calls > 0)
      PUSH(a, few.examples, (example){calls, e->values, e->ordinal});
  }
  return few;
}

/* Calls that recur among a few examples take turns on a few arrays, and do not roam. */
static bool has_repeats(const call_group *group) {
  EACH (e, group->examples)
    for (const example *other = group->examples.at; other < e; other++)
      if (are_equal(group, other, e))
        return true;
  return false;
}

/* For each array, twice the distance between the farthest examples: a few examples seldom include
   both ends. It cannot be more than all the calls touch. */
static double *find_roaming(replay *r, const call_group *group, double footprint) {
  arena *a = r->nest->arena;
  double *roaming = NEW_ARRAY(a, double, r->nest->arrays.count);
  if (has_repeats(group))
    return roaming;
  long *first = NEW_ARRAY(a, long, r->touches.count);
  EACH (e, group->examples) {
    if (!replay_bind(r, e->values, group->width))
      continue;
    for (int i = 0; i < r->touches.count; i++) {
      int array = r->touches.at[i].ref->array;
      bool is_invented = r->nest->arrays.at[array].kind == ARRAY_ROWS;
      long origin = is_invented ? 0 : (long)replay_address(r, &r->touches.at[i]);
      double *range = &roaming[array];
      first[i] = e == group->examples.at ? origin : first[i];
      *range = fmax(*range, 2 * fabs((double)origin - (double)first[i]));
      *range = fmin(*range, group->calls * footprint);
    }
  }
  return roaming;
}

/* The example with the most accesses in all speaks for the group's miss rates. */
static void simulate_group(estimator *e, replay *r, const call_group *group, const example *chosen,
                           const census *counted, double accesses) {
  const double *roaming = find_roaming(r, group, counted->footprint);
  replay_bind(r, chosen->values, group->width);
  miss_counts misses =
      simulate(e->caches, r, counted, roaming, SIMULATION_EFFORT * group->seconds / e->seconds);
  misses_add(&e->sum.misses, &misses, accesses / counted->accesses);
  e->simulated_accesses += accesses;
}

static void add_group(estimator *e, replay *r, const call_group *group) {
  call_group few = thin_out(r->nest->arena, group);
  const example *chosen = NULL;
  census heaviest = {0};
  double before = e->sum.accesses, share = group->seconds / e->seconds;
  EACH (call, few.examples) {
    if (!replay_bind(r, call->values, group->width)) {
      e->sum.failure = "its sizes do not follow from what was recorded";
      return;
    }
    census c = census_of(r->nest->arena, r, &r->root, CENSUS_EFFORT * fmax(share, least_share));
    if (r->unbounded) {
      e->sum.failure = "the bounds of one of its loops could not be worked out";
      return;
    }
    add_census(&e->sum, &c, call->calls);
    if (c.accesses * call->calls > (chosen ? heaviest.accesses * chosen->calls : 0)) {
      chosen = call;
      heaviest = c;
    }
  }
  if (e->caches && chosen && share >= least_share)
    simulate_group(e, r, group, chosen, &heaviest, e->sum.accesses - before);
}

static void add_copy(estimator *e, const nest_copy *copy) {
  arena *a = arena_new();
  nest *n = NULL;
  if (nest_parse(a, copy->text, &n)) {
    e->sum.failure = "it was built with another version of cmic";
  } else {
    replay *r = replay_new(n);
    e->sum.branches |= r->branches;
    e->sum.scatters |= r->scatters;
    e->sum.rows |= r->rows;
    EACH (group, copy->groups)
      add_group(e, r, group);
    nest_release(n);
  }
  arena_free(a);
}

static void survey_copy(estimator *e, const nest_copy *copy) {
  e->sum.transformed |= copy->kind == SITE_TRANSFORMED;
  if (copy->kind == SITE_NOT_LIFTED)
    e->sum.failure = "it could not be lifted";
  else if (!copy->groups.count)
    e->sum.failure = "other nests ran inside it, or its sizes could not be recorded";
  EACH (group, copy->groups) {
    e->seconds += group->seconds;
    e->calls += group->calls;
  }
}

/* Where calls were sampled, their weights add up only roughly to the exact number. */
static work scaled_to(const estimator *e, double calls) {
  work w = e->sum;
  double more = calls / e->calls - 1;
  add_census(&w, &(census){w.operations, w.iterations, w.accesses, w.bytes, NULL, 0}, more);
  w.misses = (miss_counts){0};
  misses_add(&w.misses, &e->sum.misses,
             !e->caches       ? NAN
             : w.accesses > 0 ? w.accesses / e->simulated_accesses
                              : 0);
  return w;
}

work estimate_work(nest_copies copies, double calls, simulator *caches) {
  estimator e = {.sum.failure = copies.count ? NULL : "its sizes could not be recorded"};
  EACH (copy, copies)
    survey_copy(&e, copy);
  e.caches = e.sum.transformed ? NULL : caches;
  EACH (copy, copies)
    if (!e.sum.failure)
      add_copy(&e, copy);
  return scaled_to(&e, calls);
}

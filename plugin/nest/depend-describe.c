/* A dependence in the user's terms. */
#include "nest/depend.h"

#include "base/number.h"

enum { FARTHEST = 1 << 24 };

/* The distance in one loop lies in this range, which is open at FARTHEST. */
typedef struct {
  const char *loop;
  long low, high;
} component;

typedef LIST(component) distance_vector;

/* The greatest number that `e` is known never to fall below. */
static long least_value(nest *n, const domain *where, affine e) {
  long holds = -FARTHEST, fails = FARTHEST;
  if (!solver_implies(n, where, affine_offset(e, FARTHEST)))
    return -FARTHEST;
  while (fails - holds > 1) {
    long middle = floor_divide(holds + fails, 2);
    *(solver_implies(n, where, affine_offset(e, -middle)) ? &holds : &fails) = middle;
  }
  return holds;
}

static component measure(nest *n, const domain *where, const node *first, const node *second) {
  affine gap =
      affine_subtract(affine_variable(second->counter + PRIME), affine_variable(first->counter));
  return (component){first->name, least_value(n, where, gap),
                     -least_value(n, where, affine_scale(gap, -1))};
}

/* The pairs of instances that clash. */
static domain instances(nest *n, const dependence *d) {
  domain where = {0};
  depend_overlap(n, d->first, d->second, &where);
  domain second = depend_prime_domain(n, &d->second.leaf->statement->domain);
  domain_require_all(n->arena, &where, &second);
  domain_require_all(n->arena, &where, &d->first.leaf->statement->domain);
  domain_require_all(n->arena, &where, &d->relation);
  return where;
}

/* Over the loops around both, and the next pair, which a fusion would join. `reversed` says whether
   the second instance runs first. */
static distance_vector distances(nest *n, const dependence *d, bool *reversed) {
  domain where = instances(n, d);
  node_list these = tree_path(n, d->first.leaf), those = tree_path(n, d->second.leaf);
  distance_vector all = {0};
  bool tied = true, shared = true;
  for (int i = 0; shared && i < lesser(these.count, those.count); i++) {
    shared = these.at[i] == those.at[i];
    if (n->variables.at[these.at[i]->counter].divisor)
      continue;
    component c = measure(n, &where, these.at[i], those.at[i]);
    *reversed |= tied && shared && c.high < 0;
    tied &= !c.low && !c.high;
    PUSH(n->arena, all, c);
  }
  return all;
}

static const char *component_text(arena *a, long low, long high) {
  if (low == high)
    return arena_printf(a, "%ld", low);
  return low > 0 ? "+" : high < 0 ? "-" : "*";
}

static const char *distance_text(arena *a, const distance_vector *all, bool reversed) {
  const char *numbers = "", *loops = "";
  EACH (c, *all) {
    numbers = arena_printf(a, "%s,%s", numbers,
                           reversed ? component_text(a, -c->high, -c->low)
                                    : component_text(a, c->low, c->high));
    loops = arena_printf(a, "%s,%s", loops, c->loop);
  }
  return all->count ? arena_printf(a, ", at distance (%s) in (%s)", numbers + 1, loops + 1) : "";
}

static const char *use_text(arena *a, reference r) {
  return arena_printf(a, "%s at line %d", reference_writes(r) ? "written" : "read",
                      reference_memref(r)->line);
}

const char *depend_describe(nest *n, const dependence *d) {
  arena *a = n->arena;
  bool reversed = false;
  distance_vector all = n->explains ? distances(n, d, &reversed) : (distance_vector){0};
  return arena_printf(a, "%s, %s and %s%s", n->arrays.at[reference_memref(d->first)->array].name,
                      use_text(a, reversed ? d->second : d->first),
                      use_text(a, reversed ? d->first : d->second),
                      distance_text(a, &all, reversed));
}

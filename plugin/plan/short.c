/* Short loops with constant bounds, which are best seen as straight code. */
#include "plan/planner.h"

#include <math.h>

enum { SHORT_LOOP = 9, UNROLLED_OPERATIONS = 2500 };

plan short_unroll(planner *p, plan from, const node *t, int height) {
  EACH (child, t->body)
    from = short_unroll(p, from, *child, height);
  const node *loop = tree_is_loop(t) && tree_is_loop(t->parent) ? plan_loop(&from, t->name) : NULL;
  if (!loop || tree_height(t) > height)
    return from;
  affine first;
  long trips = unroll_trips(p->nest, loop, &first);
  if (!trips || trips > SHORT_LOOP ||
      !(tree_is_innermost(loop) || unroll_is_triangle(p->nest, loop)) ||
      pow((double)trips, tree_height(loop)) * tree_size(p->nest, loop) > UNROLLED_OPERATIONS)
    return from;
  plan next = plan_then(p, &from, "unroll(%s,%ld)", t->name, trips);
  return next.root ? next : from;
}

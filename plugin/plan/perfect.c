/* Makes a nest perfect: the deepest loops of a body are fused, and the rest sinks into them. */
#include "plan/planner.h"

#include "base/number.h"

#include <math.h>

enum { LARGEST_SHIFT = 6, MOST_SIBLINGS = 8 };

static const plan impossible = {.cycles = INFINITY};

/* The least shift after which no dependence within one run of `scope` goes backwards, or -1. */
static long least_shift(planner *p, const plan *from, const node *first, const node *second,
                        const node *scope) {
  schedule s = {p->nest, from->root, p->model.machine, false};
  for (long shift = 0; shift <= LARGEST_SHIFT; shift++)
    if (!fuse_obstacle(&s, first, second, shift, scope))
      return shift;
  return -1;
}

/* A shift that also holds across the band's outer loops spares a skew by them. */
static plan fuse_with_next(planner *p, const plan *from, const node *first, const node *top) {
  const node *second = first->parent->body.at[tree_position(first) + 1];
  long shift = least_shift(p, from, first, second, top);
  if (shift < 0)
    shift = least_shift(p, from, first, second, first->parent);
  if (shift < 0)
    return impossible;
  return shift ? plan_then(p, from, "fuse(%s,%s,%ld)", first->name, second->name, shift)
               : plan_then(p, from, "fuse(%s,%s)", first->name, second->name);
}

static node *first_deepest(const node *loop) {
  EACH (child, loop->body)
    if (tree_height(*child) == tree_height(loop) - 1)
      return *child;
  return NULL;
}

static plan perfect_body(planner *p, plan from, const char *name, const char *top) {
  for (;;) {
    const node *loop = plan_loop(&from, name);
    if (!loop || loop->body.count == 1)
      return from;
    if (loop->body.count > MOST_SIBLINGS || planner_is_spent(p))
      return impossible;
    const node *deepest = first_deepest(loop);
    int next = tree_position(deepest) + 1;
    if (next < loop->body.count && tree_height(loop->body.at[next]) == tree_height(deepest))
      from = fuse_with_next(p, &from, deepest, plan_loop(&from, top));
    else
      from = plan_then(p, &from, "sink(%s)", deepest->name);
  }
}

plan perfect_band(planner *p, const plan *from, const char *name, int depth) {
  plan perfect = *from;
  const char *inner = name;
  for (int level = 1; level < depth && perfect.root; level++) {
    if (tree_is_innermost(plan_loop(&perfect, inner)))
      return impossible;
    perfect = perfect_body(p, perfect, inner, name);
    if (perfect.root)
      inner = plan_loop(&perfect, inner)->body.at[0]->name;
  }
  return perfect;
}

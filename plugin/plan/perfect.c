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

static node *next_deepest(const node *loop, int from) {
  for (int i = from; i < loop->body.count; i++)
    if (tree_height(loop->body.at[i]) == tree_height(loop) - 1)
      return loop->body.at[i];
  return NULL;
}

/* The loops inside are made perfect first, so that what has sunk into them is out of the way. */
static plan perfect_loop(planner *p, plan from, const char *name, const char *top, int depth) {
  const node *loop = plan_loop(&from, name);
  if (depth < 2 || !loop || tree_is_innermost(loop))
    return from;
  if (loop->body.count > MOST_SIBLINGS || planner_is_spent(p))
    return impossible;
  for (const node *child = next_deepest(loop, 0); child;
       child = next_deepest(loop, tree_position(child) + 1))
    from = perfect_loop(p, from, child->name, top, depth - 1);
  if (loop->body.count == 1)
    return from;
  while ((loop = plan_loop(&from, name)) && loop->body.count > 1) {
    const node *deepest = next_deepest(loop, 0);
    const node *second = next_deepest(loop, tree_position(deepest) + 1);
    if (!second)
      from = plan_then(p, &from, "sink(%s)", deepest->name);
    else if (tree_position(second) == tree_position(deepest) + 1)
      from = fuse_with_next(p, &from, deepest, plan_loop(&from, top));
    else
      return impossible;
  }
  return loop ? perfect_loop(p, from, loop->body.at[0]->name, top, depth - 1) : from;
}

plan perfect_band(planner *p, const plan *from, const char *name, int depth) {
  return perfect_loop(p, *from, name, name, depth);
}

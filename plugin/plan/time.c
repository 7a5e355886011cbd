/* Time tiling: the loops of repeated sweeps are skewed until they can be tiled with the loop that
   repeats them. Inside a tile the sweeps are planned like any other loops. */
#include "plan/planner.h"

#include "nest/statement.h"

#include <math.h>

enum {
  LARGEST_FACTOR = 8,
  TIME_TILE = 16,
  MOST_SPACE_LOOPS = 3,
  SPACE_STEP = 8,
  LARGEST_TILE = 4096
};

/* Dependences carried further in are served first; a factor for an outer loop leaves them alone. */
static plan skew_loop(planner *p, plan from, const char *top, const char *name) {
  const node *loop = plan_loop(&from, name);
  const node *outermost = plan_loop(&from, top);
  schedule s = {p->nest, from.root, p->model.machine, false};
  affine skew = affine_constant(0);
  draft d = draft_begin(p, &from);
  for (const node *carrier = loop->parent; tree_contains(outermost, carrier);
       carrier = carrier->parent) {
    long factor = 0;
    for (; tile_obstacle(&s, carrier, carrier, loop, skew); factor++) {
      if (factor == LARGEST_FACTOR || planner_is_spent(p))
        return (plan){.cycles = INFINITY};
      skew = affine_add(skew, 1, affine_variable(carrier->counter));
    }
    if (factor)
      draft_step(&d, "skew(%s,%s,%ld)", name, carrier->name, factor);
  }
  return draft_finish(&d);
}

/* Whether a loop only repeats: what is stored in it does not move on, or only between buffers or
   colours. */
static bool repeats(planner *p, const node *loop) {
  enum { MOST_COLOURS = 4 };
  nest *n = p->nest;
  long trips = unroll_trips(n, loop, &(affine){0});
  if (trips && trips <= MOST_COLOURS && tree_is_loop(loop->parent))
    return true;
  const statement *s = model_heaviest(&p->model, loop)->statement;
  EACH (o, s->ops)
    if (o->code == OP_STORE && n->arrays.at[statement_ref(s, o)->array].kind != ARRAY_LOCAL &&
        memref_advances(n, statement_ref(s, o), loop->counter))
      return false;
  return true;
}

/* Tiles are about as large as the second cache, and longest in the innermost loop. */
static long first_size(int space_loops, int level, bool is_innermost) {
  if (is_innermost)
    return space_loops == 1 ? 1024 : 256;
  return level + 1 < space_loops || space_loops > 1 ? 16 : 8;
}

static plan tile_band(planner *p, const plan *from, const char *name, int times, int depth) {
  plan skewed = perfect_band(p, from, name, depth);
  if (!skewed.root)
    return skewed;
  node_list band = tree_band(p->nest, plan_loop(&skewed, name));
  for (int level = 1; level < depth && skewed.root; level++)
    skewed = skew_loop(p, skewed, name, band.at[level]->name);
  if (!skewed.root)
    return skewed;
  draft d = draft_begin(p, &skewed);
  const char *sizes = draft_size(&d, 'T', name, TIME_TILE, 2, LARGEST_TILE);
  for (int level = times; level < depth; level++) {
    const char *loop = band.at[level]->name;
    bool innermost = tree_is_innermost(band.at[level]);
    long size = first_size(depth - times, level - times, innermost);
    sizes = arena_printf(
        p->nest->arena, "%s,%s,%s", sizes, loop,
        draft_size(&d, 'T', loop, size, innermost ? 4 * SPACE_STEP : SPACE_STEP, LARGEST_TILE));
  }
  draft_step(&d, "tile(%s,%s)", name, sizes);
  plan tiled = draft_finish(&d);
  if (!tiled.root)
    return tiled;
  plan apart = tree_is_innermost(band.at[times])
                   ? plan_then(p, &tiled, "distribute(%s)", band.at[times]->name)
                   : (plan){0};
  tiled = apart.root ? apart : tiled;
  const node *step = plan_loop(&tiled, band.at[times - 1]->name);
  node_list sweeps = {step->body.at, step->body.count, 0};
  return plan_refine(p, &skewed, search_loops(p, tiled, &sweeps, MAY_DISTRIBUTE));
}

plan time_tile(planner *p, const plan *from, const char *name) {
  const node *loop = plan_loop(from, name);
  int times = 0;
  for (const node *inner = loop; inner && repeats(p, inner); inner = tree_only_loop(inner))
    times++;
  plan best = *from;
  for (int depth = times + 1;
       times && depth <= tree_height(loop) && depth <= times + MOST_SPACE_LOOPS; depth++)
    best = plan_better(best, tile_band(p, from, name, times, depth));
  return best;
}

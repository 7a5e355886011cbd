/* Tries the strategies on each loop, from the outside in. */
#include "plan/planner.h"

#include "nest/statement.h"

#include <math.h>

enum { MODEL_WORK = 1200000, SOLVER_WORK = 1200000 };
enum { LARGE_BODY = 400, MANY_LOOPS = 4 };

/* A loop alone in the loops around it: what it holds can be planned without the rest. */
static plan isolate(planner *p, const plan *from, const node *loop) {
  node *piece = tree_clone(p->nest, loop);
  for (const node *outer = loop->parent; outer; outer = outer->parent) {
    node *shell = arena_copy(p->nest->arena, outer, sizeof *outer);
    shell->body = (node){0}.body;
    shell->parent = NULL;
    tree_append(p->nest, shell, piece);
    piece = shell;
  }
  return plan_of(p, from->recipe, piece);
}

plan search_loops(planner *p, plan from, const node_list *loops, unsigned freedom) {
  EACH (loop, *loops) {
    if (!tree_is_loop(*loop) || !plan_loop(&from, (*loop)->name))
      continue;
    plan alone = isolate(p, &from, plan_loop(&from, (*loop)->name));
    plan found = search_loop(p, &alone, (*loop)->name, freedom);
    if (found.recipe.steps.count == from.recipe.steps.count)
      continue;
    plan whole = draft_finish(&(draft){p, &from, found.recipe});
    from = whole.root ? whole : from;
  }
  return from;
}

static node_list body_of(const node *t) { return (node_list){t->body.at, t->body.count, 0}; }

/* The loops that now stand where `loop` stood in `before`. */
static node_list successors(const plan *after, const node *loop) {
  const node *parent =
      tree_is_loop(loop->parent) ? plan_loop(after, loop->parent->name) : after->root;
  return (node_list){parent->body.at + tree_position(loop),
                     parent->body.count - loop->parent->body.count + 1, 0};
}

/* Distributes from the inside out, wherever that is legal. */
static plan distribute_all(planner *p, plan from, const node *loop, bool separating) {
  EACH (child, loop->body)
    if (tree_is_loop(*child))
      from = distribute_all(p, from, *child, separating);
  plan separated = separating ? plan_then(p, &from, "separate(%s)", loop->name) : from;
  plan next = plan_then(p, separated.root ? &separated : &from, "distribute(%s)", loop->name);
  return next.root ? next : from;
}

static plan try_distributing(planner *p, const plan *from, const node *loop, unsigned freedom) {
  enum { FEW_OPERATIONS = 120 };
  plan best = {.cycles = INFINITY};
  int steps = from->recipe.steps.count;
  bool small = model_heaviest(&p->model, loop)->statement->ops.count < FEW_OPERATIONS;
  for (int separating = 0; separating <= small; separating++) {
    plan apart = distribute_all(p, *from, loop, separating);
    node_list pieces = successors(&apart, loop);
    if (pieces.count > 1 && apart.recipe.steps.count > steps)
      best = plan_better(best, search_loops(p, apart, &pieces, freedom & ~MAY_DISTRIBUTE));
    steps = apart.recipe.steps.count;
  }
  return best;
}

static plan try_splitting(planner *p, const plan *from, const node *loop) {
  plan split = plan_then(p, from, "split(%s)", loop->name);
  if (!split.root)
    return split;
  node_list pieces = successors(&split, loop);
  EACH (piece, pieces)
    split = blocks_in_place(p, &split, (*piece)->name);
  return split;
}

static plan try_in_place(planner *p, const plan *from, const node *loop, unsigned freedom) {
  (void)freedom;
  plan best = blocks_in_place(p, from, loop->name);
  return plan_better(best, tree_is_innermost(loop) ? try_splitting(p, from, loop)
                                                   : blocks_on_wavefront(p, from, loop->name));
}

static plan try_padding(planner *p, const plan *from, const node *loop, unsigned freedom) {
  const double risk_of_copy = 1.25;
  (void)freedom;
  plan copied = blocks_on_copies(p, from, loop->name);
  copied.cycles *= risk_of_copy;
  return copied;
}

static plan try_inside(planner *p, const plan *from, const node *loop, unsigned freedom) {
  node_list body = body_of(loop);
  return search_loops(p, *from, &body, freedom & ~(MAY_SPECULATE | MAY_FORK));
}

static plan try_reordering(planner *p, const plan *from, const node *loop, unsigned freedom) {
  return band_reorder(p, from, loop->name, freedom);
}

static plan try_perfecting(planner *p, const plan *from, const node *loop, unsigned freedom) {
  plan perfect = perfect_band(p, from, loop->name, tree_height(loop));
  return perfect.root && perfect.root != from->root ? band_reorder(p, &perfect, loop->name, freedom)
                                                    : *from;
}

static plan try_time_tiling(planner *p, const plan *from, const node *loop, unsigned freedom) {
  (void)freedom;
  return time_tile(p, from, loop->name);
}

static const struct {
  strategy *attempt;
  unsigned needs;
  int least_height;
} strategies[] = {{try_in_place, 0, 1},
                  {try_reordering, 0, 2},
                  {rewrite_by_forking, MAY_FORK, 1},
                  {rewrite_by_peeling, MAY_PEEL, 1},
                  {rewrite_by_unswitching, MAY_UNSWITCH, 1},
                  {rewrite_by_skewing, MAY_SKEW, 2},
                  {rewrite_by_speculating, MAY_SPECULATE, 1},
                  {rewrite_by_reversing, MAY_REVERSE, 3},
                  {try_padding, MAY_TILE, 3},
                  {private_search, MAY_PRIVATIZE, 1},
                  {try_inside, 0, 2},
                  {try_distributing, MAY_DISTRIBUTE, 2},
                  {try_time_tiling, MAY_TILE, 2},
                  {try_perfecting, MAY_TILE, 2}};

/* Each look at a large body takes long, and it has little to gain but lanes. They go to the
   innermost loop around it whose iterations are independent, or else to the loops in it. */
static plan search_large(planner *p, const plan *from, const node *loop) {
  node *only = tree_only_loop(loop);
  plan inside = only ? search_large(p, from, only) : *from;
  if (inside.root != from->root || planner_is_spent(p))
    return inside;
  plan private = private_copies(p, *from, loop, false);
  const node *own = plan_loop(&private, loop->name);
  domain later = depend_carried(p->nest, own);
  if (tree_is_innermost(own) || !depend_find(p->nest, own, own, &later, CLASH_ORDERED, NULL))
    inside = plan_better(*from, plan_then(p, &private, "lanes(%s)", loop->name));
  return only || inside.root != from->root ? inside : try_inside(p, from, loop, 0);
}

/* No strategy may spend all that is left, so that each gets a turn. */
plan search_loop(planner *p, const plan *from, const char *name, unsigned freedom) {
  const node *loop = plan_loop(from, name);
  if (tree_size(p->nest, loop) > LARGE_BODY && tree_loops(p->nest, loop).count > MANY_LOOPS)
    return search_large(p, from, loop);
  long budget = p->budget;
  plan best = *from;
  for (size_t i = 0; i < sizeof strategies / sizeof *strategies; i++) {
    p->budget = budget - (budget - p->model.work) / 3;
    if (!(strategies[i].needs & ~freedom) && tree_height(loop) >= strategies[i].least_height &&
        !planner_is_spent(p))
      best = plan_better(best, strategies[i].attempt(p, from, loop, freedom));
  }
  p->budget = budget;
  return best;
}

plan planner_search(nest *n, const machine *m, const double *parameters, int rank) {
  enum { UNROLLED_LEVELS = 3 };
  planner p = planner_new(model_new(n, m, parameters), 0);
  p.rank = rank;
  solver_allow(n, SOLVER_WORK);
  plan start = plan_start(&p, n->root);
  plan best = start;
  for (int height = 0, steps = -1; height <= UNROLLED_LEVELS; height++) {
    p.budget = p.model.work + MODEL_WORK;
    p.memory_before = planner_memory(n);
    solver_allow(n, SOLVER_WORK);
    plan unrolled = short_unroll(&p, start, n->root, height);
    node_list loops = body_of(unrolled.root);
    if (unrolled.recipe.steps.count > steps)
      best = plan_better(best, search_loops(&p, unrolled, &loops, MAY_DO_ALL));
    steps = unrolled.recipe.steps.count;
  }
  return best;
}

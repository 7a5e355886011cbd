/* The search for a recipe. Strategies propose steps for one loop, the cost model judges the trees
   that they give, and the best that is legal wins. */
#ifndef CMIC_PLAN_PLANNER_H
#define CMIC_PLAN_PLANNER_H

#include "plan/cost.h"
#include "transform/transform.h"

/* A recipe, the tree that it gives, and its cost. A plan with no tree could not be made. */
typedef struct {
  recipe recipe;
  node *root;
  double cycles, compute;
} plan;

typedef struct {
  nest *nest;
  model model;
  long budget;
  size_t memory_before;
  int rank; /* takes the next best way to block a band, and so on, to give the tuner choices */
} planner;

/* The best plan that is found for the whole nest, which may have no steps. */
plan planner_search(nest *n, const machine *m, const double *parameters, int rank);

/* steps.c */
size_t planner_memory(const nest *n);
planner planner_new(model costs, long budget);
plan plan_of(planner *p, recipe steps, node *root);
plan plan_start(planner *p, const node *root);
bool planner_is_spent(const planner *p);
plan plan_better(plan a, plan b);
node *plan_loop(const plan *from, const char *name);

/* A recipe that continues a plan's. Named sizes get their ranges as they are first mentioned. */
typedef struct {
  planner *planner;
  const plan *base;
  recipe recipe;
} draft;

draft draft_begin(planner *p, const plan *base);
void draft_step(draft *d, const char *format, ...) __attribute__((format(printf, 2, 3)));
const char *draft_size(draft *d, char kind, const char *loop, long value, long step, long high);

/* The plan, if its steps are legal; and what it would cost if they were. */
plan draft_finish(const draft *d);
double draft_cost(const draft *d);

/* One checked step more. */
plan plan_then(planner *p, const plan *base, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Improves the sizes that `chosen` added to `base`, one at a time. */
plan plan_refine(planner *p, const plan *base, plan chosen);

/* search.c: the best continuation of `from` for a loop, and for each loop in a list. */
enum {
  MAY_TILE = 1,
  MAY_DISTRIBUTE = 2,
  MAY_PRIVATIZE = 4,
  MAY_PEEL = 8,
  MAY_SPECULATE = 16,
  MAY_REVERSE = 32,
  MAY_UNSWITCH = 64,
  MAY_SKEW = 128,
  MAY_FORK = 256,
  MAY_DO_ALL = 511
};
plan search_loop(planner *p, const plan *from, const char *name, unsigned freedom);
plan search_loops(planner *p, plan from, const node_list *loops, unsigned freedom);

/* Strategies. rewrite.c: each gives `from` if its step does not apply. */
typedef plan strategy(planner *p, const plan *from, const node *loop, unsigned freedom);
strategy rewrite_by_forking, rewrite_by_peeling, rewrite_by_reversing, rewrite_by_skewing,
    rewrite_by_speculating, rewrite_by_unswitching;

/* blocks.c: lanes and copies, with the loops left in their order. */
plan blocks_in_place(planner *p, const plan *from, const char *name);
plan blocks_on_copies(planner *p, const plan *from, const char *name);
plan blocks_on_wavefront(planner *p, const plan *from, const char *name);
void blocks_draft_lanes(draft *d, const char *loop, long vectors);
void blocks_draft_jam(draft *d, const char *loop, long copies);

/* private.c: copies of the scratch arrays that are `large`, or of the others; and the search on
 * them. */
plan private_copies(planner *p, plan from, const node *loop, bool large);
plan private_search(planner *p, const plan *from, const node *loop, unsigned freedom);

/* short.c: unrolls the short loops under `t` that have at most `height` levels in the source. */
plan short_unroll(planner *p, plan from, const node *t, int height);

/* band.c: a new order for perfectly nested loops, with lanes, copies, tiles and packs. */
plan band_reorder(planner *p, const plan *from, const char *name, unsigned freedom);

/* perfect.c: fuses and sinks until `depth` loops are perfectly nested. */
plan perfect_band(planner *p, const plan *from, const char *name, int depth);

/* time.c: skews and tiles, so that several iterations of a sweep's loop share the cache. */
plan time_tile(planner *p, const plan *from, const char *name);

#endif

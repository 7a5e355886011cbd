/* The cost model: the cycles that a tree takes on a machine, at assumed sizes. */
#ifndef CMIC_PLAN_COST_H
#define CMIC_PLAN_COST_H

#include "nest/reuse.h"
#include "nest/shape.h"
#include "plan/machine.h"

typedef struct {
  nest *nest;
  const machine *machine;
  const double *parameters; /* the assumed value of each, by variable number */
  bool by_compiler;         /* the tree stands for what GCC makes of the source */
  bool seldom; /* tests of data seldom hold, and are predicted; otherwise they go either way */
  long work;   /* operations looked at so far, for the planner's budget */
  table shapes;
} model;

model model_new(nest *n, const machine *m, const double *parameters);

typedef struct {
  double cycles;
  double compute; /* the cycles if all data were in the first cache */
} estimate;

estimate model_estimate(model *m, const node *root);

/* The statement under `t` that executes the most operations. */
const node *model_heaviest(model *m, const node *t);

/* A statement with the loops around it, outermost first. */
typedef struct {
  const node *leaf;
  const statement *statement;
  node_list path;
  const shape *shape;
  double trips[MAX_DEPTH]; /* of each loop, in one run of it */
  double points;           /* instances of the statement */
  const unsigned *variance;
  int *pack_depth; /* for each operation: 1 + the depth of the loop that packs it, or 0 */
  bool *hidden;    /* only computed to fill a pack */
} site;

site model_site(model *m, const node *leaf);

/* The iterations that the loops from `depth` inwards make in one run. */
double site_points_from(const site *s, int depth);

/* compute.c: the cycles of a statement if all its data were in the first cache. The waits of a
   serial one overlap with the cycles of the statement `before` it in its loop. */
double compute_cycles(model *m, const site *s, double before);

/* traffic.c: the cycles that it takes to bring the data there. */
typedef LIST(site) site_list;
double traffic_cycles(model *m, const node *root, const site_list *sites);

#endif

/* The rough size of a domain at assumed values of the parameters. It steers choices; nothing that
   must be right depends on it. */
#ifndef CMIC_NEST_SHAPE_H
#define CMIC_NEST_SHAPE_H

#include "nest/solver.h"

typedef struct {
  const double *parameters; /* by variable number */
  int count, counters[MAX_DEPTH];
  double center[MAX_DEPTH];
  double extent[MAX_DEPTH]; /* of the line through the center, at least 1 */
  double range[MAX_DEPTH];  /* from the least value to the greatest */
  double points;
} shape;

/* Tile counters, and the conditions on them, are left out. */
shape shape_of_domain(const nest *n, const domain *d, const double *parameters);

/* A value for each parameter: large for sizes, small for windows and 1 for the rest. */
const double *shape_usual_sizes(nest *n);

/* Where the shape lists a counter, or -1. */
int shape_place(const shape *s, int counter);
double shape_value(const nest *n, const shape *s, const affine *e);
double shape_extent(const shape *s, int counter);

#endif

/* The sizes at which a plan beats the compiler's own loops, as a test for the guard. */
#ifndef CMIC_PLAN_SIZES_H
#define CMIC_PLAN_SIZES_H

#include "kernel/program.h"
#include "plan/baseline.h"

/* A plan's tree against the baseline's. */
typedef struct {
  nest *nest;
  const machine *machine;
  const node *root;
  const baseline *compiled;
} contest;

/* The speed-up at these values of the parameters, the call and its guard included. */
estimate sizes_gain(const contest *c, const double *parameters);

/* The test for a plan that was made for `parameters`. If it rules out sizes that are common for
   some of them, `neglected` becomes a set of such sizes; otherwise NULL. */
size_test sizes_test(const contest *c, const double *parameters, const double **neglected);

/* A test that only keeps the cost of the call small, for a recipe that the user vouches for. */
size_test sizes_least_test(nest *n, const machine *m);

#endif

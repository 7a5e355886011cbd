/* What GCC itself makes of a nest, which a plan has to beat. */
#ifndef CMIC_PLAN_BASELINE_H
#define CMIC_PLAN_BASELINE_H

#include "plan/cost.h"

/* The source's loops, with short ones unrolled and, if the compiler `vectorizes`, lanes in the
   innermost ones that it can handle. */
typedef struct {
  nest *nest;
  const machine *machine;
  const node *root;
} baseline;

baseline baseline_find(nest *n, const machine *m, bool vectorizes);
estimate baseline_estimate(const baseline *b, const double *parameters, bool seldom);

#endif

/* What GCC itself makes of a nest, which a plan has to beat. */
#ifndef CMIC_PLAN_BASELINE_H
#define CMIC_PLAN_BASELINE_H

#include "plan/cost.h"

/* The cycles of the source's loops, with short ones unrolled and, if the compiler `vectorizes`,
   lanes in the innermost ones that it can handle. */
estimate baseline_estimate(nest *n, const machine *m, bool vectorizes);

#endif

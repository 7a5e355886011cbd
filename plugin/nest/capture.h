/* The values that fix the sizes and addresses of one call of a nest: the inputs among its
   invariants, in their order, and then the loads among them. */
#ifndef CMIC_NEST_CAPTURE_H
#define CMIC_NEST_CAPTURE_H

#include "nest/nest.h"

/* How the runtime finds them (runtime/abi.h), or NULL if there are over `most`, or if an address
   takes more than sums and products. */
const char *capture_script(const nest *n, int most);

int capture_count(const nest *n);

/* The input or load among the invariants that has this place among the values. */
int capture_invariant_of(const nest *n, int value);

/* Marks the values that an invariant is computed from. */
void capture_mark_sources(const nest *n, int invariant, bool *marks);

/* Folds integer arithmetic whose arguments are among `constants`. */
op capture_fold(const op *constants, op o);

/* The value of each invariant, or NULL if they do not follow from these values. */
long *capture_invariants(const nest *n, const long *values, int count);

#endif

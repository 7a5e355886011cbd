/* What all the calls of a nest did, worked out from its text and from examples of those calls. */
#ifndef CMIC_TUNER_ESTIMATE_H
#define CMIC_TUNER_ESTIMATE_H

#include "tuner/profile/simulate.h"
#include "tuner/program/evidence.h"

typedef struct {
  const char *failure; /* why there are no figures, or NULL */
  arithmetic operations;
  double iterations, accesses, bytes;
  miss_counts misses;            /* not numbers without a simulation */
  bool branches, scatters, rows; /* as in a replay */
  bool transformed;              /* the addresses came in another order, so nothing was simulated */
} work;

/* `caches` is NULL if misses are not wanted. It takes about half a second with them. */
work estimate_work(nest_copies copies, double calls, simulator *caches);

#endif

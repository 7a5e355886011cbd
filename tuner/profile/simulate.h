/* The cache misses of a call, from its addresses. A call that is too long for the effort is
   sampled in windows, each of which first warms the caches. */
#ifndef CMIC_TUNER_SIMULATE_H
#define CMIC_TUNER_SIMULATE_H

#include "tuner/profile/cache.h"
#include "tuner/profile/census.h"

typedef struct {
  const calibration *machine;
  cache caches[CACHE_LEVELS];
} simulator;

/* Those that are `streamed` lie next to their reference's previous address, where a prefetcher
   expects them. */
typedef struct {
  double all[CACHE_LEVELS], streamed[CACHE_LEVELS];
} miss_counts;

/* Adds `factor` times `more`. */
void misses_add(miss_counts *sum, const miss_counts *more, double factor);

simulator simulator_new(arena *a, const calibration *machine);

/* `counted` is the call's census, and `effort` about the number of
   accesses to simulate.

   A call finds the caches as the same call would leave them. If an array moves from call to call,
   `roaming` has the bytes that it moves over, else zero: it is then absent from smaller caches. */
miss_counts simulate(simulator *s, replay *r, const census *counted, const double *roaming,
                     double effort);

#endif

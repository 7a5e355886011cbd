/* Counts what a part of a call does, without going through every iteration. Rectangular loops are
   counted exactly; others by a sample of their iterations, once they are long. */
#ifndef CMIC_TUNER_CENSUS_H
#define CMIC_TUNER_CENSUS_H

#include "tuner/profile/replay.h"

typedef struct {
  arithmetic operations;
  double iterations; /* of innermost loops */
  double accesses, bytes;
  double *runs;     /* of each touch */
  double footprint; /* an upper bound on the bytes that are touched */
} census;

/* `effort` is about the number of points to look at. The result lives in `a`. */
census census_of(arena *a, replay *r, const part *p, double effort);

/* The addresses that the subscripts of an array reach in the whole call. */
interval census_reach(replay *r, int array, double effort);

/* A census of the current iteration of a loop. */
census census_of_body(arena *a, replay *r, const part *loop, double effort);

#endif

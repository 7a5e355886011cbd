/* The Nelder-Mead simplex method on integers, after Lu, Che and Wang. */
#ifndef CMIC_TUNER_SIMPLEX_H
#define CMIC_TUNER_SIMPLEX_H

#include <stdbool.h>
#include <stdint.h>

enum { SIMPLEX_MOST_DIMENSIONS = 24, SIMPLEX_MOST_ITERATIONS = 150 };

typedef struct {
  long at[SIMPLEX_MOST_DIMENSIONS];
} simplex_point;

typedef struct {
  int dimensions;
  simplex_point low, high; /* inclusive, with low < high on every axis */
  simplex_point start;
  double spread; /* the first simplex's edges, as a share of each axis; 0 for random ones */
  uint32_t seed;
  /* Gives the positive cost of a point, infinite if it is useless, or returns false if it is not
     known yet. It is asked for the same point many times, and for all the points of a step
     that do not depend on each other. */
  bool (*cost)(void *data, const simplex_point *point, double *cost);
  void *data;
} simplex_problem;

/* Returns true when the search has ended, or false at the first step with an unknown cost. The
   search depends only on the problem, so calling it again, once that cost is known, takes it
   further. This lets many searches share the same builds, and resume from stored measurements. */
bool simplex_minimise(const simplex_problem *problem);

#endif

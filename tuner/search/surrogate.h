/* A Gaussian process over one candidate's sizes, which says where a faster point is most likely. */
#ifndef CMIC_TUNER_SURROGATE_H
#define CMIC_TUNER_SURROGATE_H

#include "tuner/search/space.h"

#include <glib.h>

typedef struct {
  simplex_point place;
  double seconds; /* infinite if it failed */
} observation;

typedef LIST(observation) observations;
typedef LIST(simplex_point) places;

/* Up to `count` places that have not been seen, for measuring together. There are fewer if it finds
   no more. Its time grows with the square of the observations, of which there must be one. */
places surrogate_choose(arena *a, const space *box, observations seen, int count, GRand *random);

#endif

/* One recipe on its way through a nest's codelets: built, looked over, compared and timed. */
#ifndef CMIC_TUNER_CONTENDER_H
#define CMIC_TUNER_CONTENDER_H

#include "recipe/recipe.h"
#include "tuner/support/statistics.h"

/* A kernel's main inner loop, as kernel/stub.h describes it. */
typedef struct {
  int instructions, vectors, spills, branches;
} survey;

/* For one copy of the nest. There is no library if that copy rejects the recipe. */
typedef struct {
  const char *library;
  int number;
} contender_build;

typedef struct {
  const recipe *recipe; /* NULL for the default plan */
  const char *failure;
  contender_build *builds;
  bool is_built; /* for some copy */
  survey survey; /* of the first copy that has one */

  double *seconds; /* of each codelet, usually */
  double ratio;    /* of its time for the nest to the yardstick's, both at their best */
  speedup gain;    /* over the yardstick, from round to round */
} contender;

#endif

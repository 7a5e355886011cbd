/* The state that the stages of a tuning share. */
#ifndef CMIC_TUNER_SESSION_H
#define CMIC_TUNER_SESSION_H

#include "plan/calibration.h"
#include "recipe/params.h"
#include "tuner/builder.h"
#include "tuner/program.h"
#include "tuner/search.h"
#include "tuner/statistics.h"
#include "tuner/store.h"

/* A hot nest that has something to choose. The default plan is what the bare flag gives it. */
typedef struct {
  const description *nest;
  store *store;
  double original_seconds; /* infinite if the original timed it only as part of an outer nest */
  double default_seconds;
  const char *default_text; /* the default plan's recipe, or "off" */
  const recipe *incumbent;  /* what the parameter file already says, or NULL */
  search *search;
  const char *diagnosis; /* POTraM's decision, or NULL */
  narrowing space;
  bool widened;         /* the narrowed space ran out, and the search went on in the whole */
  failures dropped;     /* those found after the search; the store has the rest */
  const recipe *chosen; /* NULL for the default plan */
  speedup gain;         /* of the chosen recipe over the default plan, within the nest */
} target;

typedef struct {
  const options *options;
  const workspace *workspace;
  const char *output; /* the parameter file */
  params existing;    /* its entries when the tuner started */
  builder *builder;
  store *store;
  double end; /* of the budget */

  calibration machine;
  catalog described;
  sample original, bare;
  GPtrArray *expectations;    /* one for each --run */
  LIST(const char *) modules; /* the programs and libraries with nests that the runs use */
  double run_limit, check_limit;
  LIST(target) targets;

  int measured;                     /* points, not counting those from the store */
  speedup over_original, over_bare; /* of the whole program */
  bool interrupted;
} session;

#endif

/* The state that the stages of a tuning share. */
#ifndef CMIC_TUNER_SESSION_H
#define CMIC_TUNER_SESSION_H

#include "plan/calibration.h"
#include "recipe/params.h"
#include "tuner/codelet/codelet.h"
#include "tuner/codelet/contender.h"
#include "tuner/profile/finding.h"
#include "tuner/program/builder.h"
#include "tuner/program/program.h"
#include "tuner/program/stash.h"
#include "tuner/search/search.h"
#include "tuner/store.h"
#include "tuner/support/budget.h"
#include "tuner/support/statistics.h"

/* A hot nest that has something to choose. The default plan is what the bare flag gives it. */
typedef struct {
  const description *nest;
  store *store;
  double original_seconds; /* infinite if the original timed it only as part of an outer nest */
  double default_seconds;
  const char *default_text; /* the default plan's recipe, or "off" */
  const recipe *incumbent;  /* what the parameter file already says, or NULL */

  finding before;        /* the original's figures, if it timed the nest by itself */
  const char *diagnosis; /* POTraM's decision, or NULL */
  narrowing space;
  search *search;
  double peak_seconds; /* what its arithmetic takes at the processor's peak, or zero */
  double spent, idle;  /* seconds of search: in all, and since the last gain */

  codelet_set *codelets; /* or NULL */
  contender yardstick;   /* what its points are timed against */
  double build_seconds;  /* what a recipe usually takes to compile */
  bool races_default;    /* the yardstick is the default plan */
  double anchor;         /* the yardstick's time in the program */
  const char *fault;     /* what the default plan does wrong on a codelet, or NULL */
  const recipe *predicted_recipe;
  double predicted_seconds; /* of that recipe, or zero */
  double predicted_ratio;   /* of its time to the yardstick's in the same race */

  failures dropped;        /* those found after the search; the store has the rest */
  const recipe *chosen;    /* NULL for the default plan */
  bool has_won;            /* before the last race, which may be too short to show it */
  speedup gain;            /* of the chosen recipe over the default plan, within the nest */
  double measured_seconds; /* of the chosen recipe in the last runs, or zero */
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
  catalog described; /* by the build with the bare flag */
  sample original, bare;
  stash kept_original, kept_bare; /* the programs and libraries with nests that those runs used */
  GPtrArray *expectations;        /* one for each --run */
  double run_limit, check_limit;
  LIST(codelet_set) codelets;
  LIST(target) targets;

  int measured;                     /* points, not counting those from the store */
  speedup over_original, over_bare; /* of the whole program */
  double measured_seconds;          /* of the result in the last runs, or zero */
  bool interrupted;
} session;

#endif

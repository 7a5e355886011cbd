/* The plugin plans for sizes that it guesses, on a machine that it guesses. The tuner knows both.
 */
#ifndef CMIC_TUNER_REPLAN_H
#define CMIC_TUNER_REPLAN_H

#include "tuner/codelet.h"

#include "kernel/program.h"
#include "plan/calibration.h"

/* The machine that runs the set's kernels. */
machine replan_machine(const codelet_set *set, const calibration *measured);

/* Lowers a nest's text with a recipe, as the plugin does. Returns NULL, or why it cannot. The
   program lives in `a`, and both end with replan_free. */
const char *replan_lower(arena *a, const char *text, const char *steps, const machine *m,
                         program *result);
void replan_free(arena *a, const program *p);

/* Adds the cost model's candidates for the heaviest of the captured calls. */
void replan_add_candidates(arena *a, const codelet_set *set, const calibration *measured,
                           recipes *candidates);

/* Adds a candidate unless the list has it, with the same values. */
void replan_add(arena *a, recipes *candidates, const recipe *r);

#endif

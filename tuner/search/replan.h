/* The plugin plans for sizes that it guesses, on a machine that it guesses. The tuner knows both,
   and has the time to ask for more than one plan. */
#ifndef CMIC_TUNER_REPLAN_H
#define CMIC_TUNER_REPLAN_H

#include "tuner/codelet/codelet.h"

#include "kernel/program.h"
#include "plan/calibration.h"
#include "plan/planner.h"

/* A nest's text, and the machine and sizes to plan it for. */
typedef struct {
  const char *text;
  machine machine;
  const snapshot_header *call; /* or NULL for the usual sizes */
} planning;

/* For the heaviest call of the codelets, unless `set` is NULL. */
planning replan_subject(const description *nest, const codelet_set *set,
                        const calibration *measured);

/* The nest's own candidates and, unless they are the user's, the model's best few. */
recipes replan_candidates(arena *a, const description *nest, const planning *subject);

/* The model's best plan, the next best ones, and those for the case that it misjudges the machine.
   A plan may have no steps. */
enum { REPLAN_OUTLOOKS = 8 };
recipe replan_outlook(arena *a, const planning *subject, int outlook);

/* What the model expects of a recipe, legal or not; infinite if it cannot be applied. */
double replan_cycles(const planning *subject, const recipe *r);
bool replan_is_legal(const planning *subject, const recipe *r);

/* A planner with a fresh copy of the nest, and a recipe's plan there. */
planner replan_open(const planning *subject);
plan replan_apply(planner *p, const recipe *r);
void replan_close(const planner *p);

/* The recipe in other memory, with only the parameters that its steps use. */
recipe replan_copy(arena *a, const recipe *from);

/* Lowers a nest's text with a recipe, as the plugin does. Returns NULL, or why it cannot. The
   program lives in `a`, and both end with replan_free. */
const char *replan_lower(arena *a, const char *text, const char *steps, const machine *m,
                         program *result);
void replan_free(arena *a, const program *p);

#endif

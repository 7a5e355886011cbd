/* Following the user's steps, for one choice of alternatives and values.

   The result is a plain recipe in the nest's own names, as the planner writes them: given names are
   resolved, steps on absent loops are left out, and steps that others need are put in. */
#ifndef CMIC_PLAN_FOLLOW_H
#define CMIC_PLAN_FOLLOW_H

#include "transform/transform.h"

typedef enum { STEP_UNTRIED, STEP_IDLE, STEP_SKIPPED, STEP_REFUSED, STEP_APPLIED } step_fate;

typedef struct {
  const recipe_step *step;
  bool may_skip; /* it comes after a choice, which may have left its loops out */
  step_fate fate;
  const char *why; /* it was skipped or refused */
} chosen_step;

typedef LIST(chosen_step) chosen_steps;

/* Applies the steps to the schedule's tree, with the parameters of `plain`, to which it adds what
   it does. Sets their fates, and returns false at the first refusal. */
bool follow_steps(schedule *s, chosen_steps *steps, recipe *plain);

#endif

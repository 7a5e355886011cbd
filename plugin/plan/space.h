/* The cost model's search in a space that the user defines by alternatives and ranges.

   A few alternatives are all tried. Many, and all ranges, are searched along one axis at a time,
   within a fixed number of trials, so the size of the space does not matter. */
#ifndef CMIC_PLAN_SPACE_H
#define CMIC_PLAN_SPACE_H

#include "plan/directions.h"
#include "plan/planner.h"

typedef struct {
  LIST(plan) plans; /* plain recipes that differ in their steps, best first, with their ranges */
  notice_list refusals; /* of the steps that worked nowhere; at least one if there is no plan */
} space_result;

/* Finds at most `wanted` plans. A parameter that has a value keeps it. A plain recipe is a space
   of one point. */
space_result space_explore(nest *n, const machine *m, const recipe *space, int wanted);

#endif

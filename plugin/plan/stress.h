/* Random legal recipes with small odd sizes, for testing. */
#ifndef CMIC_PLAN_STRESS_H
#define CMIC_PLAN_STRESS_H

#include "plan/planner.h"

plan stress_plan(nest *n, const machine *m, unsigned long seed);

#endif

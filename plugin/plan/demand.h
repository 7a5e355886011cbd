/* What one run of a variant's body asks of each execution unit. */
#ifndef CMIC_PLAN_DEMAND_H
#define CMIC_PLAN_DEMAND_H

#include "plan/variant.h"

typedef struct {
  double issue, vector, multiply, load, store, shuffle, divide;
  double stall; /* cycles in which nothing else gets done */
} demand;

demand demand_total(const variant *v);

/* The cycles that the vector load `at` waits for a recent store. */
double forwarding_stall(const variant *v, int at);

#endif

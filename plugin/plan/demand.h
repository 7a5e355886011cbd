/* What one run of a variant's body asks of each execution unit. */
#ifndef CMIC_PLAN_DEMAND_H
#define CMIC_PLAN_DEMAND_H

#include "plan/variant.h"

typedef struct {
  double issue, vector, multiply, load, store, shuffle, divide;
  double stall; /* cycles in which nothing else gets done */
} demand;

demand demand_total(const variant *v);

/* access.c and stalls.c */
enum { CACHE_WAYS = 8 };
demand access_demand(const variant *v, int at);

/* GCC pairs such statements in short vectors. */
bool stores_neighbours(const nest *n, const statement *s);

/* The rows that lanes walk along may all fall into one set, and then each visit to a line misses.
 */
double conflict_stall(const variant *v);

/* The cycles that the vector load `at` waits for a recent store. */
double forwarding_stall(const variant *v, int at);

#endif

/* Questions about integer points, answered by isl within a budget of work.

   Past the budget every answer is the cautious one: nothing is known to be empty, implied or
   covered. */
#ifndef CMIC_NEST_SOLVER_H
#define CMIC_NEST_SOLVER_H

#include "nest/nest.h"

typedef struct solver solver;
typedef LIST(int) variable_list;
typedef LIST(domain) domain_list;

solver *solver_new(void);
void solver_release(solver *s);

/* Starts a phase that may spend `work`, in cells of the constraint matrices given to isl. */
void solver_allow(nest *n, long work);
bool solver_exhausted(const nest *n);
long solver_spent(const nest *n);

/* Whether the `count` domains have no point in common. */
bool solver_disjoint(nest *n, const domain *const parts[], int count);
bool solver_empty(nest *n, const domain *d);
bool solver_implies(nest *n, const domain *d, affine condition);

/* A domain that holds the shadow of `d` on the parameters and the `kept` counters. The last of
   these appears in no floor. Past the budget the result has a broken condition. */
domain solver_project(nest *n, const domain *d, const variable_list *kept);

/* The shadow that bounds `e`: `e` stands in it as the nest's probe, after the `kept` counters. */
domain solver_bounds(nest *n, const domain *d, affine e, const variable_list *kept);

/* Whether every point of `d` is in one of `pieces`, for some value of their primed variables. */
bool solver_covers(nest *n, const domain *d, const domain_list *pieces);

/* Adds domains of the parameters outside which that is so. False if they cannot be found. */
bool solver_gaps(nest *n, const domain *d, const domain_list *pieces, domain_list *gaps);

#endif

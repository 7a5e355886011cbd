/* Whether the loops inside a nest could fare better as nests of their own. */
#ifndef CMIC_PLAN_PARTS_H
#define CMIC_PLAN_PARTS_H

#include "nest/nest.h"

/* Whether it has a reference that dependence tests cannot follow, and could further in. */
bool parts_are_clearer(nest *n);

/* For a nest that gains nothing as a whole. It is `hopeless` if the search found no plan that could
   stand for a part that gains. */
bool parts_may_gain(nest *n, bool hopeless);

#endif

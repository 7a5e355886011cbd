/* Picks the nests to tune, and connects each to the store and to a search. */
#ifndef CMIC_TUNER_TARGETS_H
#define CMIC_TUNER_TARGETS_H

#include "tuner/session.h"

/* Whether a nest takes enough of a run to be worth tuning. */
bool targets_is_hot(const sample *s, const char *nest);

narrowing targets_narrowing(recipes before, recipes after);

bool targets_choose(session *s, GError **error);

/* A choice for every target, in order, that leaves it to the cost model. */
choices targets_defaults(const session *s, arena *a);

/* The least time that is known for the nest. */
double target_best_seconds(const target *t);

/* How many of its points have a time. */
int target_count_points(const target *t);

#endif

/* Picks the nests to tune, and connects each to the store and to a search. */
#ifndef CMIC_TUNER_TARGETS_H
#define CMIC_TUNER_TARGETS_H

#include "tuner/session.h"

/* Whether a nest takes enough of a run to be worth tuning. */
bool targets_is_hot(const sample *s, const char *nest);

/* The nest, if it is hot with the bare flag or without, or the user has singled it out, and if its
 * time is its own to change. */
const description *targets_find_hot(const session *s, const char *name);

narrowing targets_narrowing(recipes before, recipes after);

/* Lists the targets; then opens their codelets and starts their searches. */
void targets_choose(session *s);
bool targets_start(session *s, GError **error);

/* A choice for every target, in order, that leaves it to the cost model. Until the last race, those
   with codelets are never built in another way. */
choices targets_defaults(const session *s, arena *a);

bool target_is_captured(const target *t);
const char *target_why_not_captured(const target *t);
bool targets_are_captured(const session *s);

/* How many of its points are measured at a time. */
int target_width(const session *s, const target *t);

/* The least time that is known for the nest. */
double target_best_seconds(const target *t);

/* How many of its points have a time. */
int target_count_points(const target *t);

/* The time that the search went by, which is an earlier tuning's if this one resumes it. */
double target_stored_seconds(const target *t, const char *text);

/* What gives a codelet the default plan: NULL if that is the cost model's. */
const recipe *target_default_recipe(const session *s, const target *t);

/* What the file already says stands until it fails or something is shown to be better. */
const recipe *target_standing_choice(const session *s, const target *t);

/* The next point from `*rank` on that may beat the default plan and the standing choice, or NULL.
 */
const point *target_finalist(const session *s, const target *t, int *rank);

/* For a recipe that fails after the search. */
void target_drop(const session *s, target *t, const recipe *r, const char *why);

#endif

/* Has the plugin build versions of a nest by themselves, several in one compilation. */
#ifndef CMIC_TUNER_STUBS_H
#define CMIC_TUNER_STUBS_H

#include "tuner/session.h"

/* Builds each contender for each of the set's sources, or gives it a `failure`. What it adds to
   them lives in `a`. */
bool stubs_build(const session *s, arena *a, const codelet_set *set, contender *all, int count,
                 GError **error);

/* Deletes their libraries. */
void stubs_remove(const codelet_set *set, const contender *all, int count);

#endif

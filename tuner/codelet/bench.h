/* Measures points on a nest's codelets, without the program. */
#ifndef CMIC_TUNER_BENCH_H
#define CMIC_TUNER_BENCH_H

#include "tuner/session.h"

/* Tries the default plan on the target's codelets, and finds each one's cache state. It may find
   that the codelets are of no use, or that the default plan is faulty. */
bool bench_open(const session *s, target *t, GError **error);

/* Stores a time or a failure for each point. Times are on the scale of the default plan's in the
   program. */
bool bench_measure(session *s, target *t, const point *points, int count, GError **error);

/* How long bench_choose takes. */
double bench_seconds_wanted(const session *s, const target *t);

/* Times the best points again, thoroughly, and makes one the target's `chosen` if it wins beyond
   noise. */
bool bench_choose(const session *s, target *t, GError **error);

#endif

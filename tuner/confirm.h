/* The last stage. The search's best times are partly luck, so fresh runs decide what is kept. */
#ifndef CMIC_TUNER_CONFIRM_H
#define CMIC_TUNER_CONFIRM_H

#include "tuner/session.h"

/* How long a thorough confirmation would take. */
double confirm_seconds_wanted(const session *s);

/* Chooses the fastest point of each target on trust, for a tuning that is cut short. */
void confirm_nothing(session *s);

/* Races each target's finalists against its default plan, on codelets or else in the program, and
   chooses one that wins beyond noise. Then races the result against the original and the bare flag,
   and takes back the choices that lose. With too little time, it does what fits. */
bool confirm_choices(session *s, GError **error);

#endif

/* Measures points by rebuilding the program, for all nests at once. */
#ifndef CMIC_TUNER_TRIAL_H
#define CMIC_TUNER_TRIAL_H

#include "tuner/session.h"

/* Runs the program as it is built, within the candidates' time limit. It is an ERROR_COMMAND if
   it prints something else than it should, which may take another build and run to find out. */
bool trial_run(const session *s, const variant *built, sample *result, GError **error);

/* Takes in what the default plans printed once more. Returns whether fewer lines count now. */
bool trial_learn(const session *s, const sample *with_defaults);

/* Stores a time or a failure for each recipe of `wanted`, which has a choice for every target. If
   they seemed to fail only because the output varies, it stores nothing. A failure that the
   default plans share is an error. */
bool trial_measure(session *s, choices wanted, GError **error);

#endif

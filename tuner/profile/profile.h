/* `cmic-tuner profile`: where the untransformed program spends its time, and why. */
#ifndef CMIC_TUNER_PROFILE_H
#define CMIC_TUNER_PROFILE_H

#include "tuner/options.h"
#include "tuner/workspace.h"

bool profile_build_and_run(const options *o, const workspace *w, GError **error);

/* The same from the ledgers of runs that the user made, without cmic's plans. */
bool profile_read(const options *o, GError **error);

#endif

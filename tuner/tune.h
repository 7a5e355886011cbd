/* `cmic-tuner tune` and `cmic-tuner codelets`: the stages of a tuning, in order. */
#ifndef CMIC_TUNER_TUNE_H
#define CMIC_TUNER_TUNE_H

#include "tuner/options.h"
#include "tuner/workspace.h"

/* If it is interrupted after the baseline, it still writes and prints the best so far. */
bool tune(const options *o, const workspace *w, GError **error);

#endif

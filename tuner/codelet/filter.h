/* The static filter: spares the timing of kernels whose machine code shows that they will lose. */
#ifndef CMIC_TUNER_FILTER_H
#define CMIC_TUNER_FILTER_H

#include "tuner/codelet/contender.h"

#define FILTER_PREFIX "filtered: "

/* Why a kernel is not worth timing, or NULL. A fault counts only if the yardstick shows that the
   nest can do without it: some bodies need more registers than there are, or must branch. */
const char *filter_objection(survey own, survey yardstick);

#endif

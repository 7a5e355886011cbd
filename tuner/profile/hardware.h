/* The machine that the tuner runs on. */
#ifndef CMIC_TUNER_HARDWARE_H
#define CMIC_TUNER_HARDWARE_H

#include "plan/calibration.h"
#include "tuner/options.h"

/* A hash of the processor's model and caches. */
const char *hardware_identity(void);

/* The size of a data cache, from 0 for the first; that of the last one if there are fewer. */
double hardware_cache_bytes(int level);

/* From the file that --machine or CMIC_MACHINE names, or as remembered for this machine, or else
   measured now. */
bool hardware_calibration(const options *o, arena *a, calibration *c, GError **error);

/* `cmic-tuner calibrate`: measures afresh, remembers the result, and delivers it. */
bool hardware_calibrate(const options *o, GError **error);

#endif

/* What `cmic-tuner calibrate` has measured of a machine, and the file that keeps it. */
#ifndef CMIC_PLAN_CALIBRATION_H
#define CMIC_PLAN_CALIBRATION_H

#include "base/arena.h"
#include "plan/machine.h"

typedef struct {
  double bytes, ways, line_bytes;
  double fill_rate, miss_cost; /* as in a cache_level */
} calibrated_cache;

/* All for one core. */
typedef struct calibration {
  double hertz;
  double double_peak, integer_peak; /* operations a second, on 64-bit floats and 32-bit integers */
  double load_rate;                 /* bytes a cycle from the first cache into registers */
  int levels;
  calibrated_cache caches[CACHE_LEVELS];
} calibration;

/* Returns NULL, or what is wrong, with the file's name. */
const char *calibration_read(arena *a, const char *path, calibration *c);

const char *calibration_text(arena *a, const calibration *c);

/* Gives the cost model the measured caches. */
void calibration_apply(const calibration *c, machine *m);

#endif

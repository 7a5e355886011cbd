/* The cache misses of a transformed nest, for the report on a machine without counters. */
#ifndef CMIC_TUNER_REPORT_AFTER_H
#define CMIC_TUNER_REPORT_AFTER_H

#include "tuner/profile/diagnosis.h"

/* The text of a nest that makes the source's accesses in the order of the recipe's kernel, for
   AVX2. Packed operands are read from an array that is laid out as their buffer is. NULL if the
   recipe does not suit the nest. */
const char *after_text(arena *a, const char *source, const char *recipe_text);

/* Simulates the original's calls in that order. `timed` is the transformed nest's time. The result
   is unknown if it cannot be done. */
diagnosis after_diagnose(arena *a, simulator *caches, const sample *original,
                         const nest_total *timed, const char *recipe_text);

#endif

/* Why a nest takes the time that it does: from counters where there are any, and otherwise from
   its text and a simulation. */
#ifndef CMIC_TUNER_DIAGNOSIS_H
#define CMIC_TUNER_DIAGNOSIS_H

#include "tuner/profile/estimate.h"
#include "tuner/profile/potram.h"
#include "tuner/program/program.h"

#define SOURCE_COUNTED "counted"
#define SOURCE_SIMULATED "simulated"

/* Without a source, the value is not a number. */
typedef struct {
  double value;
  const char *source;
  const char *event; /* if it was counted */
} figure;

typedef struct {
  work work;
  bool integer;      /* the operations are on integers, since there are none on floats */
  figure operations; /* for all calls, like the others */
  figure data_accesses, data_misses;
  figure accesses[CACHE_LEVELS], misses[CACHE_LEVELS];
  potram_ratios ratios;

  /* Bytes per operation into the registers and into each cache, beside what the machine can bring
     there at its peak. */
  figure balance[1 + CACHE_LEVELS];
  double machine_balance[1 + CACHE_LEVELS];
} diagnosis;

/* Only a `thorough` one simulates caches. */
diagnosis diagnose(simulator *caches, const sample *s, const nest_total *timed, bool thorough);

#endif

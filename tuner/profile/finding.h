/* What `cmic-tuner profile` has to say, and its two forms. */
#ifndef CMIC_TUNER_FINDING_H
#define CMIC_TUNER_FINDING_H

#include "tuner/profile/diagnosis.h"
#include "tuner/support/json.h"

typedef struct {
  const nest_total *timed;
  double share;
  bool hot; /* only then are its misses simulated and its default plan found */
  const char *file;
  int line;
  diagnosis diagnosis;
  potram_decision decision;
  const char *explanation; /* of the decision; NULL if no ratio is known */
  int candidates;
  narrowing space;
  const char *plan;   /* what the bare flag does to it or to the nests within, or NULL */
  const char *reason; /* why the bare flag leaves the whole alone, or NULL */
} finding;

typedef struct {
  arena *arena;
  const calibration *machine;
  const potram_thresholds *thresholds;
  double seconds, seconds_outside; /* the latter is not a number for runs of the user's */
  texts notes;
  LIST(finding) nests;
} findings;

/* Fills in all up to the `explanation`, and the `reason` of a nest that was not lifted. */
finding finding_examine(arena *a, simulator *caches, const potram_thresholds *thresholds,
                        const sample *s, const nest_total *timed, bool hot);

json_t *finding_json(arena *a, const finding *f, int levels);
json_t *finding_machine_json(const calibration *c);
json_t *finding_texts_json(texts list);

/* The caller frees them. */
char *findings_table(const findings *all);
char *findings_json(const findings *all);

/* How far the figures that were not counted can be trusted; empty if there is nothing to say. */
texts finding_caveats(arena *a, const finding *f);

/* Where a figure made of these two came from: a source, "mixed", or NULL if one is unknown. */
const char *finding_source(const char *first, const char *second);

/* That of the misses that the memory influence is made of. */
const char *finding_miss_source(const finding *f);

#endif

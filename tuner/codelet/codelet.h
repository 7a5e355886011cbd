/* A nest's codelets: a few of its calls, each with its captured memory, that stand for all of them
   outside the program. */
#ifndef CMIC_TUNER_CODELET_H
#define CMIC_TUNER_CODELET_H

#include "tuner/codelet/snapshot.h"
#include "tuner/program/catalog.h"
#include "tuner/program/evidence.h"

/* One copy of the nest in the program. */
typedef struct {
  const char *text, *path; /* the latter holds the former */
  texts flags;
} codelet_source;

/* A class of calls that are about as large. */
typedef struct {
  int source;
  const char *name; /* of its files in the set's folder */
  LIST(example) calls;
  double work, seconds; /* of all those calls; the latter in the program, with the default plan */
  double undisturbed;   /* the seconds if all took as long for their work as most of them did */
  snapshot_header captured;
  double bytes; /* of the snapshot */
  cache_state cache;
  double predicted; /* what corresponds to `seconds`, or not a number */
} codelet;

typedef struct {
  const description *nest;
  const char *failure; /* why it has no codelets, or NULL */
  const char *folder;
  LIST(codelet_source) sources;
  LIST(codelet) codelets;
  double scale; /* from the time of the classes to that of the nest */
} codelet_set;

/* Whether the build is for older processors, and so has versions for newer ones. */
static inline bool codelet_set_dispatches(const codelet_set *set) {
  bool has_avx2 = false;
  EACH (flag, set->sources.at[0].flags)
    has_avx2 |= g_regex_match_simple("^-m(avx2|avx512|arch=(?!x86-64(-v2)?$))", *flag, 0, 0);
  return !has_avx2;
}

/* How many times a codelet's time counts for its class. */
static inline double codelet_weight(const codelet *c) { return c->work / c->captured.size.work; }

/* The default plan's time for the nest. */
static inline double codelet_set_prediction(const codelet_set *set) {
  double sum = 0;
  EACH (c, set->codelets)
    sum += c->predicted;
  return sum * set->scale;
}

#endif

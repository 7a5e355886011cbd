/* Times several builds in turns, so that changes in the machine's speed hit them all alike. */
#ifndef CMIC_TUNER_RACE_H
#define CMIC_TUNER_RACE_H

#include "tuner/session.h"

enum { RACE_MOST_ROUNDS = 20, RACE_MOST_SLOW_ROUNDS = 5 };

typedef struct {
  variant variant;
  stash build;
  const char *failure; /* why it is out of the race, or NULL */
  int most_rounds;     /* or zero for as many as fit */
  bool is_result;      /* the user's check must pass */
  int rounds;
  sample samples[RACE_MOST_ROUNDS];
} entrant;

/* Builds an entrant's variant, wholly or just its choices, and keeps the result. */
bool race_enter(const session *s, entrant *e, bool build_all, GError **error);

bool race_original_is_far_slower(const session *s);

/* Runs rounds until the time `end`. Entrants that are far slower than the fastest run less. */
bool race_run(const session *s, entrant *entrants, int count, double end, GError **error);

/* The speed-up within a nest, or of the whole program if that is NULL. */
speedup race_speedup(const entrant *before, const entrant *after, const char *nest);

/* The least time, likewise, since a disturbed run only takes longer; zero if it has none. */
double race_seconds(const entrant *e, const char *nest);

void race_clear(entrant *entrants, int count);

#endif

/* Decides which recipes to measure next for one nest. */
#ifndef CMIC_TUNER_SEARCH_H
#define CMIC_TUNER_SEARCH_H

#include "tuner/program/catalog.h"

#include <stdint.h>

typedef enum {
  SEARCH_DEFAULT,   /* the candidates, their sizes and their variations, for as long as asked */
  SEARCH_PUBLISHED, /* one simplex on the first candidate, from random points */
  SEARCH_SEEDED,    /* the same from the candidate's own values */
  SEARCH_RANDOM,
  SEARCH_METHODS
} search_method;

/* As the user writes them, and then NULL. */
extern const char *const search_method_names[SEARCH_METHODS + 1];

typedef struct {
  recipe recipe;
  const char *text; /* with numbers: what identifies the point */
  double seconds;   /* infinite if it failed */
  int number;       /* how many points were known before it */
} point;

typedef LIST(point) points;

typedef struct search search;

/* Finds the time of the recipe with this text, or returns false if it has not been measured. */
typedef bool search_lookup(void *data, const char *text, double *seconds);

typedef struct {
  search_method method;
  int width; /* how many points it tries to ask for at a time */
  uint32_t seed;
  search_lookup *lookup;
  void *data;
  struct advisor *advisor; /* for the default method; NULL keeps it to the candidates */
} search_rules;

/* How many points a search of these candidates could try. */
double search_size(recipes candidates);

/* The candidates must outlive the search. What it asks for depends only on them, the rules and the
   times, so a new search retraces an old one from its measurements. */
search *search_new(recipes candidates, search_rules rules);
void search_free(search *s);

/* Points that `lookup` does not know, the same ones until it does; none if none can be found. They
   are valid until the next call. */
points search_next(search *s);

/* The point of that rank, from 0 for the fastest, among those that search_next has looked up; NULL
   past the last. */
const point *search_ranked(const search *s, int rank);
int search_count(const search *s);

#endif

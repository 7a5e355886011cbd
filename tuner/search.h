/* Decides which recipe to measure next for one nest: first the cost model's candidates as they
   are, then simplex searches over the sizes of the best ones, for as long as it is asked. */
#ifndef CMIC_TUNER_SEARCH_H
#define CMIC_TUNER_SEARCH_H

#include "tuner/catalog.h"

typedef struct {
  recipe recipe;
  const char *text; /* with numbers: what identifies the point */
  double seconds;   /* infinite if it failed */
} point;

typedef struct search search;

/* Finds the time of the recipe with this text, or returns false if it has not been measured. */
typedef bool search_lookup(void *data, const char *text, double *seconds);

/* How many points a search of these candidates could try. */
double search_size(recipes candidates);

/* The candidates must outlive the search. */
search *search_new(recipes candidates, search_lookup *lookup, void *data);
void search_free(search *s);

/* More candidates, for a search that has run out of points. */
void search_widen(search *s, recipes candidates);

/* A point that `lookup` does not know, the same one until it does; NULL if none can be found. It
   is valid until the next call. */
const point *search_next(search *s);

/* The point of that rank, from 0 for the fastest, among those that search_next has looked up; NULL
   past the last. */
const point *search_ranked(const search *s, int rank);

#endif

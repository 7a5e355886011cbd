/* What the search's methods share. The search goes in rounds: a method asks for points, and is
   called again when they are all known. */
#ifndef CMIC_TUNER_SEARCH_STATE_H
#define CMIC_TUNER_SEARCH_STATE_H

#include "tuner/search/advisor.h"
#include "tuner/search/search.h"
#include "tuner/search/surrogate.h"

/* A candidate, and what is known of its sizes. */
typedef struct {
  search *search;
  space box;
  observations seen;
  observation best;
  int number; /* how many points were known when it came */
} structure;

typedef struct {
  structure *structure;
  simplex_point place;
} question;

typedef LIST(question) questions;

struct search {
  arena *arena, *round_arena;
  search_rules rules;
  GRand *random;
  LIST(structure *) structures;
  LIST(simplex_problem) running;
  GHashTable *known;  /* text to point */
  GPtrArray *ranking; /* of points */
  points wanted;
  questions questions; /* the places that wait for those */
  int rounds, turns, simplexes;
  int idle; /* attempts in a row that have found no new point */
};

structure *search_add(search *s, const recipe *candidate);

/* Gives a place's time if that is known, and otherwise asks for it. */
bool search_ask(structure *own, const simplex_point *place, double *seconds);

/* It goes on in each round until it ends. */
void search_start_simplex(structure *own, simplex_point start, double spread);

/* Whether the round has room for more points, and there is hope of finding some. */
bool search_has_room(const search *s);

/* search-default.c */
void search_plan_default(search *s);

#endif

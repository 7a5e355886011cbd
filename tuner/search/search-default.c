/* The default search. Rounds take turns between new structures and the sizes of the best ones.
   Sizes are chosen by a surrogate while that is cheap, and then by simplexes. */
#include "tuner/search/search-state.h"

#include <math.h>

/* So many of the given candidates are tried before any sizes are. */
enum { FIRST_CANDIDATES = 10 };
enum { MOST_FOR_SURROGATE = 120, VARIED_STRUCTURES = 3 };

/* Noise must not pile up steps that do nothing. */
static double score(const structure *own) {
  const double price_of_step = 0.007;
  return own->best.seconds * (1 + price_of_step * own->box.recipe->steps.count);
}

static int by_score(const void *left, const void *right) {
  double a = score(*(structure *const *)left), b = score(*(structure *const *)right);
  return (a > b) - (a < b);
}

/* The less its sizes have been searched, the more a structure may still gain. One that came late
   started from sizes that were found for others. */
static double hope(const structure *own) {
  const double untuned_gain = 0.35, inherited_share = 0.25;
  return score(own) * (1 - untuned_gain / sqrt(own->seen.count + inherited_share * own->number));
}

static int by_hope(const void *left, const void *right) {
  double a = hope(*(structure *const *)left), b = hope(*(structure *const *)right);
  return (a > b) - (a < b);
}

/* Of those that have been tried and pass the test. */
static GPtrArray *rank_structures(const search *s, bool (*qualifies)(const structure *),
                                  GCompareFunc order) {
  GPtrArray *ranked = g_ptr_array_new();
  EACH (own, s->structures)
    if ((*own)->seen.count && qualifies(*own))
      g_ptr_array_add(ranked, *own);
  g_ptr_array_sort(ranked, order);
  return ranked;
}

static void try_as_it_is(structure *own) { search_ask(own, &(simplex_point){0}, &(double){0}); }

static void try_given(search *s, int most) {
  for (int i = 0; i < s->structures.count && i < most; i++)
    if (s->rounds == 0 || s->wanted.count < s->rules.width)
      try_as_it_is(s->structures.at[i]);
}

static bool has_steps(const structure *own) { return own->box.recipe->steps.count; }

static void try_proposals(search *s) {
  g_autoptr(GPtrArray) ranked = rank_structures(s, has_steps, by_score);
  recipes leaders = {0};
  for (guint i = 0; i < MIN(ranked->len, VARIED_STRUCTURES); i++) {
    const structure *own = ranked->pdata[i];
    PUSH(s->round_arena, leaders, space_recipe(s->round_arena, &own->box, &own->best.place));
  }
  for (const recipe *next; s->rules.advisor && s->wanted.count < s->rules.width &&
                           (next = advisor_propose(s->rules.advisor, leaders));)
    try_as_it_is(search_add(s, next));
}

static void try_structures(search *s) {
  try_given(s, s->structures.count);
  try_proposals(s);
}

static bool has_unseen_sizes(const structure *own) {
  return own->seen.count < space_size(&own->box);
}

/* From the best point so far with edges of varying length, or from anywhere if that is stuck. */
static void restart_simplex(search *s, structure *own) {
  static const double spreads[] = {0.125, 0.25, 0.5};
  search_start_simplex(own,
                       s->idle > 2 ? space_random_place(&own->box, s->random) : own->best.place,
                       spreads[s->simplexes % G_N_ELEMENTS(spreads)]);
}

/* Every other turn goes to the best structure, and the rest to the most hopeful. While turns find
   nothing new, they go round. Returns false if every size has been seen. */
static bool try_sizes(search *s) {
  g_autoptr(GPtrArray) open =
      rank_structures(s, has_unseen_sizes, s->turns % 2 ? by_hope : by_score);
  if (!open->len)
    return false;
  structure *own = open->pdata[s->idle++ > 2 ? (guint)s->turns % open->len : 0];
  s->turns++;
  if (own->seen.count >= MOST_FOR_SURROGATE) {
    restart_simplex(s, own);
    return true;
  }
  for (int before = -1;
       before < own->seen.count && own->seen.count < MOST_FOR_SURROGATE && search_has_room(s);) {
    before = own->seen.count;
    places chosen = surrogate_choose(s->round_arena, &own->box, own->seen,
                                     s->rules.width - s->wanted.count, s->random);
    EACH (place, chosen)
      search_ask(own, place, &(double){0});
  }
  return true;
}

void search_plan_default(search *s) {
  if (s->rounds == 0)
    try_given(s, FIRST_CANDIDATES);
  if (s->rounds++ == 0 && s->wanted.count)
    return;
  if (s->rounds % 2)
    try_structures(s);
  while (search_has_room(s) && try_sizes(s))
    ;
  if (!s->wanted.count)
    try_structures(s);
}

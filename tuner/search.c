/* The search goes in rounds. Each asks every running simplex what it needs next, and starts more of
   them until there are enough points to measure together. */
#include "tuner/search.h"

#include "tuner/space.h"

#include <math.h>

const char *const search_method_names[] = {"default", "published", "seeded", "random", NULL};

/* So many candidates are tried before any sizes are; each restart adds a few more. */
enum { FIRST_CANDIDATES = 10, CANDIDATES_PER_RESTART = 3 };
/* The space counts as exhausted after so many restarts in a row that found nothing new. */
enum { MOST_IDLE_RESTARTS = 200 };

typedef struct {
  search *search;
  space box;
  simplex_point best;
  double best_seconds;
} structure;

struct search {
  arena *arena, *round_arena;
  search_rules rules;
  GRand *random;
  LIST(structure *) structures;
  LIST(simplex_problem) running;
  GHashTable *known;  /* text to point */
  GPtrArray *ranking; /* of points */
  points wanted;
  int tried, restarts, idle_restarts;
};

double search_size(recipes candidates) {
  double sum = 0;
  EACH (candidate, candidates) {
    space box = space_of(candidate, false);
    sum += space_size(&box);
  }
  return sum;
}

static bool is_one_simplex(const search *s) {
  return s->rules.method == SEARCH_PUBLISHED || s->rules.method == SEARCH_SEEDED;
}

void search_widen(search *s, recipes candidates) {
  EACH (candidate, candidates) {
    structure *added = NEW(s->arena, structure);
    *added = (structure){s, space_of(candidate, is_one_simplex(s)), .best_seconds = INFINITY};
    PUSH(s->arena, s->structures, added);
  }
  s->idle_restarts = 0;
}

search *search_new(recipes candidates, search_rules rules) {
  search *s = g_new(search, 1);
  *s = (search){arena_new(), arena_new(), rules, .random = g_rand_new_with_seed(rules.seed)};
  s->known = g_hash_table_new(g_str_hash, g_str_equal);
  s->ranking = g_ptr_array_new();
  search_widen(s, candidates);
  return s;
}

void search_free(search *s) {
  g_hash_table_unref(s->known);
  g_ptr_array_unref(s->ranking);
  g_rand_free(s->random);
  arena_free(s->round_arena);
  arena_free(s->arena);
  g_free(s);
}

static void remember(search *s, point found) {
  CLONE_LIST(s->arena, found.recipe.parameters);
  found.text = arena_printf(s->arena, "%s", found.text);
  found.number = search_count(s);
  point *p = arena_copy(s->arena, &found, sizeof found);
  int rank = search_count(s);
  while (rank > 0 && search_ranked(s, rank - 1)->seconds > p->seconds)
    rank--;
  g_ptr_array_insert(s->ranking, rank, p);
  g_hash_table_insert(s->known, (char *)p->text, p);
  s->idle_restarts = 0;
}

static void want(search *s, point p) {
  EACH (other, s->wanted)
    if (strcmp(other->text, p.text) == 0)
      return;
  PUSH(s->round_arena, s->wanted, p);
}

static bool cost(void *data, const simplex_point *place, double *seconds) {
  structure *own = data;
  search *s = own->search;
  arena_mark mark = arena_save(s->round_arena);
  point p = {.recipe = space_recipe(s->round_arena, &own->box, place)};
  p.text = recipe_text(s->round_arena, &p.recipe, true);
  const point *known = g_hash_table_lookup(s->known, p.text);
  if (!known) {
    want(s, p);
    return false;
  }
  arena_restore(s->round_arena, mark);
  *seconds = known->seconds;
  if (*seconds < own->best_seconds) {
    own->best_seconds = *seconds;
    own->best = *place;
  }
  return true;
}

static void ask_for(structure *own, simplex_point place) { cost(own, &place, &(double){0}); }

/* Returns whether all that are due are known. */
static bool try_candidates(search *s) {
  int due = MIN(s->structures.count, FIRST_CANDIDATES + CANDIDATES_PER_RESTART * s->restarts);
  bool known = true;
  for (int i = s->tried; i < due; i++) {
    known &= cost(s->structures.at[i], &(simplex_point){0}, &(double){0});
    s->tried += known;
  }
  return known;
}

static simplex_point random_place(search *s, const space *box) {
  simplex_point place = {0};
  for (int i = 0; i < box->dimensions; i++)
    place.at[i] = g_rand_int_range(s->random, (gint32)box->low.at[i], (gint32)box->high.at[i] + 1);
  return place;
}

static int by_best_time(const void *left, const void *right) {
  const structure *a = *(structure *const *)left, *b = *(structure *const *)right;
  return (a->best_seconds > b->best_seconds) - (a->best_seconds < b->best_seconds);
}

/* Every other restart goes to the best candidate, every fourth to the second, and so on. While
   restarts find nothing new, the candidates take turns. */
static structure *choose_structure(const search *s) {
  g_autoptr(GPtrArray) open = g_ptr_array_new();
  for (int i = 0; i < s->tried; i++)
    if (s->structures.at[i]->box.dimensions)
      g_ptr_array_add(open, s->structures.at[i]);
  g_ptr_array_sort(open, by_best_time);
  int rank = s->idle_restarts > 2 ? s->restarts : __builtin_ctz((unsigned)s->restarts + 1);
  return open->len ? open->pdata[(guint)rank % open->len] : NULL;
}

static void start_simplex(search *s, structure *own, simplex_point start, double spread) {
  simplex_problem problem = {own->box.dimensions,
                             own->box.low,
                             own->box.high,
                             start,
                             spread,
                             g_rand_int(s->random),
                             cost,
                             own};
  if (!simplex_minimise(&problem))
    PUSH(s->arena, s->running, problem);
}

/* From the best point so far with edges of varying length, or from anywhere if that is stuck. */
static void restart(search *s) {
  static const double spreads[] = {0.125, 0.25, 0.5};
  structure *own = choose_structure(s);
  double spread = spreads[s->restarts++ % G_N_ELEMENTS(spreads)];
  bool stuck = s->idle_restarts++ > 1;
  if (own)
    start_simplex(s, own, stuck ? random_place(s, &own->box) : own->best, spread);
}

static void advance_simplexes(search *s) {
  int kept = 0;
  EACH (problem, s->running)
    if (!simplex_minimise(problem))
      s->running.at[kept++] = *problem;
  s->running.count = kept;
}

static bool has_room(const search *s) {
  return s->wanted.count < s->rules.width && s->running.count < s->rules.width &&
         s->idle_restarts < MOST_IDLE_RESTARTS;
}

/* Steps double. After the first two, it goes on only while the last was not much slower. */
static void try_ray(structure *own, simplex_point from, int axis, int direction) {
  const double much_slower = 1.5;
  long low = own->box.low.at[axis], high = own->box.high.at[axis];
  simplex_point place = from;
  bool is_promising = true;
  for (long step = 1; step < 2 * (high - low) && (step <= 2 || is_promising); step *= 2) {
    double seconds = INFINITY;
    place.at[axis] = CLAMP(from.at[axis] + direction * step, low, high);
    is_promising = cost(own, &place, &seconds) && seconds < much_slower * own->best_seconds;
  }
}

/* Unroll factors and tiles have lone good values, which a simplex steps over. So each axis through
   the best point is tried too, near it and far from it. Returns whether that fills half a round. */
static bool try_axes(search *s) {
  structure *own = NULL;
  for (int i = 0; i < s->tried; i++)
    if (s->structures.at[i]->box.dimensions &&
        (!own || s->structures.at[i]->best_seconds < own->best_seconds))
      own = s->structures.at[i];
  for (int axis = own ? own->box.dimensions - 1 : -1; axis >= 0; axis--) {
    simplex_point from = own->best;
    try_ray(own, from, axis, -1);
    try_ray(own, from, axis, 1);
    if (2 * s->wanted.count >= s->rules.width)
      return true;
  }
  return false;
}

static void plan_default(search *s) {
  if (!try_candidates(s) || try_axes(s))
    return;
  while (has_room(s) && try_candidates(s))
    restart(s);
}

/* Recipes without sizes, such as what the parameter file says, are measured besides. */
static void plan_one_simplex(search *s) {
  const double usual_spread = 0.125;
  bool is_seeded = s->rules.method == SEARCH_SEEDED;
  EACH (own, s->structures)
    if (!(*own)->box.dimensions)
      ask_for(*own, (simplex_point){0});
    else if (!s->restarts++)
      start_simplex(s, *own, is_seeded ? (simplex_point){0} : random_place(s, &(*own)->box),
                    is_seeded ? usual_spread : 0);
}

static void plan_random(search *s) {
  for (; s->structures.count && has_room(s); s->idle_restarts++) {
    structure *own = s->structures.at[g_rand_int_range(s->random, 0, s->structures.count)];
    ask_for(own, random_place(s, &own->box));
  }
}

static void plan_round(search *s) {
  arena_free(s->round_arena);
  s->round_arena = arena_new();
  s->wanted = (points){0};
  advance_simplexes(s);
  (is_one_simplex(s)                  ? plan_one_simplex
   : s->rules.method == SEARCH_RANDOM ? plan_random
                                      : plan_default)(s);
}

static void take_in_measurements(search *s) {
  int kept = 0;
  EACH (p, s->wanted)
    if (s->rules.lookup(s->rules.data, p->text, &p->seconds))
      remember(s, *p);
    else
      s->wanted.at[kept++] = *p;
  s->wanted.count = kept;
}

points search_next(search *s) {
  for (take_in_measurements(s); !s->wanted.count; take_in_measurements(s)) {
    plan_round(s);
    if (!s->wanted.count)
      break;
  }
  return s->wanted;
}

const point *search_ranked(const search *s, int rank) {
  return (guint)rank < s->ranking->len ? s->ranking->pdata[rank] : NULL;
}

int search_count(const search *s) { return (int)s->ranking->len; }

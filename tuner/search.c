#include "tuner/search.h"

#include "tuner/simplex.h"

#include <math.h>

/* So many candidates are tried before any sizes are; each restart adds a few more. */
enum { FIRST_CANDIDATES = 10, CANDIDATES_PER_RESTART = 3 };
/* The space counts as exhausted after so many restarts in a row that found nothing new. */
enum { MOST_IDLE_RESTARTS = 200 };

/* Sizes matter by their ratios, so neighbours on an axis differ by about this factor, or else by
   the parameter's step. */
static const double growth = 1.2;

/* A candidate as a box of integers: each axis counts neighbours from the cost model's value. */
typedef struct {
  const recipe *recipe;
  int axes[SIMPLEX_MOST_DIMENSIONS]; /* indexes of the parameters that have a choice */
  int dimensions;
  simplex_point low, high, best;
  double best_seconds;
} space;

struct search {
  arena *arena, *pending_arena;
  search_lookup *lookup;
  void *data;
  LIST(space) spaces;
  GHashTable *known;  /* text to point */
  GPtrArray *ranking; /* of points */
  point pending;
  space *current;
  simplex_problem problem; /* the running simplex, if its `cost` is set */
  int tried, restarts, idle_restarts;
};

/* The next value in a direction, 1 or -1, or the same one at the end of the range. */
static long neighbour(const recipe_parameter *p, long value, int direction) {
  if (p->step <= 0)
    return value;
  long room = (direction > 0 ? p->high - value : value - p->low) / p->step;
  long steps = lround(fabs((double)value * (pow(growth, direction) - 1)) / (double)p->step);
  return value + direction * p->step * MIN(MAX(steps, 1), MAX(room, 0));
}

static long count_neighbours(const recipe_parameter *p, int direction) {
  long count = 0;
  for (long value = p->value, next; (next = neighbour(p, value, direction)) != value; value = next)
    count++;
  return count;
}

static space space_of(const recipe *r) {
  space box = {.recipe = r, .best_seconds = INFINITY};
  for (int i = 0; i < r->parameters.count && box.dimensions < SIMPLEX_MOST_DIMENSIONS; i++) {
    const recipe_parameter *p = &r->parameters.at[i];
    long down = count_neighbours(p, -1), up = count_neighbours(p, 1);
    if (down + up == 0)
      continue;
    box.low.at[box.dimensions] = -down;
    box.high.at[box.dimensions] = up;
    box.axes[box.dimensions++] = i;
  }
  return box;
}

double search_size(recipes candidates) {
  double sum = 0;
  EACH (candidate, candidates) {
    space box = space_of(candidate);
    double points = 1;
    for (int i = 0; i < box.dimensions; i++)
      points *= (double)(box.high.at[i] - box.low.at[i] + 1);
    sum += points;
  }
  return sum;
}

void search_widen(search *s, recipes candidates) {
  EACH (candidate, candidates)
    PUSH(s->arena, s->spaces, space_of(candidate));
  s->idle_restarts = 0;
}

search *search_new(recipes candidates, search_lookup *lookup, void *data) {
  search *s = g_new(search, 1);
  *s = (search){.arena = arena_new(), .lookup = lookup, .data = data};
  s->known = g_hash_table_new(g_str_hash, g_str_equal);
  s->ranking = g_ptr_array_new();
  search_widen(s, candidates);
  return s;
}

void search_free(search *s) {
  g_hash_table_unref(s->known);
  g_ptr_array_unref(s->ranking);
  g_clear_pointer(&s->pending_arena, arena_free);
  arena_free(s->arena);
  g_free(s);
}

static point point_at(arena *a, const space *box, const simplex_point *place) {
  point p = {.recipe = *box->recipe};
  CLONE_LIST(a, p.recipe.parameters);
  for (int i = 0; i < box->dimensions; i++) {
    recipe_parameter *parameter = &p.recipe.parameters.at[box->axes[i]];
    for (long left = labs(place->at[i]); left > 0; left--)
      parameter->value = neighbour(parameter, parameter->value, place->at[i] > 0 ? 1 : -1);
  }
  p.text = recipe_text(a, &p.recipe, true);
  return p;
}

static const point *remember(search *s, const simplex_point *place, double seconds) {
  point *p = NEW(s->arena, point);
  *p = point_at(s->arena, s->current, place);
  p->seconds = seconds;
  int rank = (int)s->ranking->len;
  while (rank > 0 && search_ranked(s, rank - 1)->seconds > seconds)
    rank--;
  g_ptr_array_insert(s->ranking, rank, p);
  g_hash_table_insert(s->known, (char *)p->text, p);
  s->idle_restarts = 0;
  return p;
}

static bool cost(void *data, const simplex_point *place, double *seconds) {
  search *s = data;
  g_clear_pointer(&s->pending_arena, arena_free);
  s->pending_arena = arena_new();
  s->pending = point_at(s->pending_arena, s->current, place);
  const point *known = g_hash_table_lookup(s->known, s->pending.text);
  if (!known && !s->lookup(s->data, s->pending.text, seconds))
    return false;
  *seconds = (known ?: remember(s, place, *seconds))->seconds;
  if (*seconds < s->current->best_seconds) {
    s->current->best_seconds = *seconds;
    s->current->best = *place;
  }
  return true;
}

static bool try_candidates(search *s) {
  int due = MIN(s->spaces.count, FIRST_CANDIDATES + CANDIDATES_PER_RESTART * s->restarts);
  for (double seconds; s->tried < due; s->tried++) {
    s->current = &s->spaces.at[s->tried];
    if (!cost(s, &(simplex_point){0}, &seconds))
      return false;
  }
  return true;
}

static int by_best_time(const void *left, const void *right) {
  const space *a = *(space *const *)left, *b = *(space *const *)right;
  return (a->best_seconds > b->best_seconds) - (a->best_seconds < b->best_seconds);
}

/* Every other restart goes to the best candidate, every fourth to the second, and so on. While
   restarts find nothing new, the candidates take turns. */
static space *choose_space(const search *s) {
  g_autoptr(GPtrArray) open = g_ptr_array_new();
  for (int i = 0; i < s->tried; i++)
    if (s->spaces.at[i].dimensions)
      g_ptr_array_add(open, &s->spaces.at[i]);
  g_ptr_array_sort(open, by_best_time);
  int rank = s->idle_restarts > 2 ? s->restarts : __builtin_ctz((unsigned)s->restarts + 1);
  return open->len ? open->pdata[(guint)rank % open->len] : NULL;
}

/* From the best point so far with edges of varying length, or from anywhere if that is stuck. */
static void restart(search *s) {
  static const double spreads[] = {0.125, 0.25, 0.5};
  space *box = s->current = choose_space(s);
  uint32_t seed = (uint32_t)s->restarts++;
  bool stuck = s->idle_restarts++ > 1;
  if (!box)
    return;
  s->problem = (simplex_problem){box->dimensions,
                                 box->low,
                                 box->high,
                                 box->best,
                                 spreads[seed % G_N_ELEMENTS(spreads)],
                                 seed,
                                 cost,
                                 s};
  g_autoptr(GRand) random = g_rand_new_with_seed(~seed);
  for (int i = 0; stuck && i < box->dimensions; i++)
    s->problem.start.at[i] =
        g_rand_int_range(random, (gint32)box->low.at[i], (gint32)box->high.at[i] + 1);
}

const point *search_next(search *s) {
  for (;;) {
    if (s->problem.cost && !simplex_minimise(&s->problem))
      return &s->pending;
    s->problem.cost = NULL;
    if (!try_candidates(s))
      return &s->pending;
    if (s->idle_restarts >= MOST_IDLE_RESTARTS)
      return NULL;
    restart(s);
  }
}

const point *search_ranked(const search *s, int rank) {
  return (guint)rank < s->ranking->len ? s->ranking->pdata[rank] : NULL;
}

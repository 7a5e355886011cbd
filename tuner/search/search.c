/* The search's memory and rounds, and the methods that it is compared with. */
#include "tuner/search/search-state.h"

#include <math.h>

const char *const search_method_names[] = {"default", "published", "seeded", "random", NULL};

/* The space counts as exhausted after so many attempts in a row that found nothing new. */
enum { MOST_IDLE = 200 };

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

structure *search_add(search *s, const recipe *candidate) {
  structure *added = NEW(s->arena, structure);
  *added = (structure){s, space_of(candidate, is_one_simplex(s)), .best.seconds = INFINITY,
                       .number = search_count(s)};
  PUSH(s->arena, s->structures, added);
  return added;
}

search *search_new(recipes candidates, search_rules rules) {
  search *s = g_new(search, 1);
  *s = (search){arena_new(), arena_new(), rules, .random = g_rand_new_with_seed(rules.seed)};
  s->known = g_hash_table_new(g_str_hash, g_str_equal);
  s->ranking = g_ptr_array_new();
  EACH (candidate, candidates)
    search_add(s, candidate);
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
  s->idle = 0;
}

static void want(search *s, point p) {
  EACH (other, s->wanted)
    if (strcmp(other->text, p.text) == 0)
      return;
  PUSH(s->round_arena, s->wanted, p);
}

static bool recall(const structure *own, const simplex_point *place, double *seconds) {
  EACH (earlier, own->seen)
    if (space_same_place(&own->box, &earlier->place, place)) {
      *seconds = earlier->seconds;
      return true;
    }
  return false;
}

/* Such sizes are also those that take longest to compile. */
static bool is_hopeless(const structure *own, const recipe *r, double *seconds) {
  const search *s = own->search;
  if (!s->rules.advisor || isinf(own->best.seconds))
    return false;
  recipe best = space_recipe(s->round_arena, &own->box, &own->best.place);
  double slowdown = advisor_slowdown(s->rules.advisor, r, &best);
  *seconds = slowdown * own->best.seconds;
  return slowdown > ADVISOR_HOPELESS;
}

bool search_ask(structure *own, const simplex_point *place, double *seconds) {
  search *s = own->search;
  if (recall(own, place, seconds))
    return true;
  point p = {.recipe = space_recipe(s->round_arena, &own->box, place)};
  p.text = recipe_text(s->round_arena, &p.recipe, true);
  const point *known = g_hash_table_lookup(s->known, p.text);
  if (known) {
    *seconds = known->seconds;
  } else if (!is_hopeless(own, &p.recipe, seconds)) {
    want(s, p);
    PUSH(s->round_arena, s->questions, (question){own, *place});
    return false;
  }
  PUSH(s->arena, own->seen, (observation){*place, *seconds});
  if (*seconds < own->best.seconds)
    own->best = (observation){*place, *seconds};
  return true;
}

static bool cost(void *own, const simplex_point *place, double *seconds) {
  return search_ask(own, place, seconds);
}

void search_start_simplex(structure *own, simplex_point start, double spread) {
  search *s = own->search;
  simplex_problem problem = {own->box.dimensions,
                             own->box.low,
                             own->box.high,
                             start,
                             spread,
                             g_rand_int(s->random),
                             cost,
                             own};
  s->simplexes++;
  if (!simplex_minimise(&problem))
    PUSH(s->arena, s->running, problem);
}

static void advance_simplexes(search *s) {
  int kept = 0;
  EACH (problem, s->running)
    if (!simplex_minimise(problem))
      s->running.at[kept++] = *problem;
  s->running.count = kept;
}

bool search_has_room(const search *s) {
  return s->wanted.count < s->rules.width && s->running.count < s->rules.width &&
         s->idle < MOST_IDLE;
}

/* Recipes without sizes, such as what the parameter file says, are measured besides. */
static void plan_one_simplex(search *s) {
  const double usual_spread = 0.125;
  bool is_seeded = s->rules.method == SEARCH_SEEDED;
  EACH (own, s->structures)
    if (!(*own)->box.dimensions)
      search_ask(*own, &(simplex_point){0}, &(double){0});
    else if (!s->simplexes)
      search_start_simplex(
          *own, is_seeded ? (simplex_point){0} : space_random_place(&(*own)->box, s->random),
          is_seeded ? usual_spread : 0);
}

static void plan_random(search *s) {
  for (; s->structures.count && search_has_room(s); s->idle++) {
    structure *own = s->structures.at[g_rand_int_range(s->random, 0, s->structures.count)];
    simplex_point place = space_random_place(&own->box, s->random);
    search_ask(own, &place, &(double){0});
  }
}

static void plan_round(search *s) {
  EACH (q, s->questions)
    search_ask(q->structure, &q->place, &(double){0});
  s->questions = (questions){0};
  arena_free(s->round_arena);
  s->round_arena = arena_new();
  s->wanted = (points){0};
  advance_simplexes(s);
  (is_one_simplex(s)                  ? plan_one_simplex
   : s->rules.method == SEARCH_RANDOM ? plan_random
                                      : search_plan_default)(s);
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

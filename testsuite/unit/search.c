#include "unit.h"

#include "tuner/search.h"
#include "tuner/simplex.h"

#include <math.h>

typedef struct {
  simplex_point asked[8];
  double least;
  int count;
} trace;

static bool bowl(void *data, const simplex_point *p, double *cost) {
  trace *t = data;
  assert_in_range(p->at[0], 0, 100);
  assert_in_range(p->at[1], 0, 100);
  *cost = 1 + pow((double)p->at[0] - 70, 2) + 2 * pow((double)p->at[1] - 20, 2);
  if (t->count++ == 0 || *cost < t->least)
    t->least = *cost;
  return true;
}

/* On integers a simplex can collapse early, which is why the search restarts it. */
TEST(simplex_descends_within_bounds) {
  int arrivals = 0;
  for (uint32_t seed = 0; seed < 20; seed++) {
    trace t = {0};
    assert_true(simplex_minimise(
        &(simplex_problem){2, {{0, 0}}, {{100, 100}}, {{5, 95}}, 0.25, seed, bowl, &t}));
    arrivals += t.least <= 3; /* of 15476 at the start */
    assert_true(t.count < 200);
  }
  assert_in_range(arrivals, 18, 20);
}

static bool valley(void *data, const simplex_point *p, double *cost) {
  trace *t = data;
  if (t->count == 4)
    return false;
  t->asked[t->count++] = *p;
  *cost = 1 + fabs((double)p->at[0] - 50);
  return true;
}

/* From 50 and one of 30 or 70, the reflection is the other, and no better. */
TEST(a_poor_reflection_contracts_towards_the_centroid) {
  trace t = {0};
  assert_false(simplex_minimise(&(simplex_problem){1, {{0}}, {{100}}, {{50}}, 0.2, 1, valley, &t}));
  long worst = t.asked[1].at[0];
  assert_int_equal(labs(worst - 50), 20);
  assert_int_equal(t.asked[2].at[0], 100 - worst);
  assert_int_equal(t.asked[3].at[0], (worst + 50) / 2);
}

static bool look_up(void *measured, const char *text, double *seconds) {
  const double *found = g_hash_table_lookup(measured, text);
  if (found)
    *seconds = *found;
  return found != NULL;
}

static recipes two_candidates(arena *a, long high) {
  recipes list = {0};
  const char *texts[] = {"tile(i,A,j,B)", "tile(j,B,i,A)"};
  for (int i = 0; i < 2; i++) {
    recipe r = {0};
    assert_null(recipe_parse(a, texts[i], &r));
    PUSH(a, r.parameters, (recipe_parameter){"A", 16, 8, high, 8});
    PUSH(a, r.parameters, (recipe_parameter){"B", 3, 1, high / 8, 1});
    PUSH(a, list, r);
  }
  return list;
}

/* The second candidate is better, at its best with A = 96 and B = 8; B = 4 always fails. */
static double seconds_of(const point *p) {
  double a = (double)p->recipe.parameters.at[0].value, b = (double)p->recipe.parameters.at[1].value;
  return b == 4 ? INFINITY : (p->text[5] == 'i' ? 2 : 1) + fabs(a - 96) / 100 + fabs(b - 8) / 10;
}

/* Measures up to `most` points, none of them twice, and returns how many. */
static int measure(search *s, GHashTable *measured, int most) {
  int count = 0;
  for (const point *p; (p = search_next(s)) && count < most; count++) {
    double seconds = seconds_of(p);
    assert_true(
        g_hash_table_insert(measured, g_strdup(p->text), g_memdup2(&seconds, sizeof seconds)));
  }
  return count;
}

static GHashTable *new_table(void) {
  return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

TEST(search_tries_structures_first_and_finds_the_best) {
  arena *a = arena_new();
  g_autoptr(GHashTable) measured = new_table();
  search *s = search_new(two_candidates(a, 256), look_up, measured);
  measure(s, measured, 2);
  assert_true(g_hash_table_contains(measured, "tile(i,16,j,3)"));
  assert_true(g_hash_table_contains(measured, "tile(j,3,i,16)"));
  measure(s, measured, 100);
  assert_string_equal(search_ranked(s, 0)->text, "tile(j,8,i,96)");
  search_free(s);
  arena_free(a);
}

TEST(search_ends_when_the_space_is_exhausted) {
  arena *a = arena_new();
  g_autoptr(GHashTable) measured = new_table();
  search *s = search_new(two_candidates(a, 32), look_up, measured);
  assert_int_equal(measure(s, measured, 1000), 2 * 4 * 4);
  assert_null(search_next(s));
  search_free(s);
  arena_free(a);
}

TEST(a_new_search_resumes_where_the_old_one_stopped) {
  arena *a = arena_new();
  g_autoptr(GHashTable) measured = new_table();
  search *old = search_new(two_candidates(a, 256), look_up, measured);
  search *resumed = search_new(two_candidates(a, 256), look_up, measured);
  measure(old, measured, 60);
  assert_string_equal(search_next(resumed)->text, search_next(old)->text);
  search_free(old);
  search_free(resumed);
  arena_free(a);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(simplex_descends_within_bounds),
      cmocka_unit_test(a_poor_reflection_contracts_towards_the_centroid),
      cmocka_unit_test(search_tries_structures_first_and_finds_the_best),
      cmocka_unit_test(search_ends_when_the_space_is_exhausted),
      cmocka_unit_test(a_new_search_resumes_where_the_old_one_stopped),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

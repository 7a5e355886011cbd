#include "unit.h"

#include "tuner/search/search.h"
#include "tuner/search/simplex.h"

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
  for (points wanted; (wanted = search_next(s)).count && count < most; count++) {
    double seconds = seconds_of(wanted.at);
    assert_true(g_hash_table_insert(measured, g_strdup(wanted.at->text),
                                    g_memdup2(&seconds, sizeof seconds)));
  }
  return count;
}

static search *start(recipes candidates, search_method method, int width, GHashTable *measured) {
  return search_new(candidates, (search_rules){method, width, .lookup = look_up, .data = measured});
}

static GHashTable *new_table(void) {
  return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

TEST(search_tries_structures_first_and_finds_the_best) {
  arena *a = arena_new();
  g_autoptr(GHashTable) measured = new_table();
  search *s = start(two_candidates(a, 256), SEARCH_DEFAULT, 1, measured);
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
  for (int width = 1; width <= 4; width += 3)
    for (int random = 0; random <= 1; random++) {
      g_autoptr(GHashTable) measured = new_table();
      search *s =
          start(two_candidates(a, 32), random ? SEARCH_RANDOM : SEARCH_DEFAULT, width, measured);
      assert_int_equal(measure(s, measured, 1000), 2 * 4 * 4);
      assert_int_equal(search_next(s).count, 0);
      search_free(s);
    }
  arena_free(a);
}

TEST(a_wide_search_asks_for_several_points_at_a_time) {
  arena *a = arena_new();
  g_autoptr(GHashTable) measured = new_table();
  search *s = start(two_candidates(a, 256), SEARCH_DEFAULT, 8, measured);
  measure(s, measured, 2);
  for (int round = 0; round < 4; round++) {
    int count = search_next(s).count;
    assert_true(count >= 4);
    measure(s, measured, count);
  }
  search_free(s);
  arena_free(a);
}

TEST(the_papers_simplex_runs_once_on_the_first_candidate) {
  arena *a = arena_new();
  for (search_method method = SEARCH_PUBLISHED; method <= SEARCH_SEEDED; method++) {
    g_autoptr(GHashTable) measured = new_table();
    search *s = start(two_candidates(a, 256), method, 1, measured);
    assert_int_equal(search_next(s).count, 3);
    assert_int_equal(strcmp(search_next(s).at->text, "tile(i,16,j,3)") == 0,
                     method == SEARCH_SEEDED);
    assert_in_range(measure(s, measured, 1000), 4, 100);
    for (int rank = 0; rank < search_count(s); rank++)
      assert_int_equal(search_ranked(s, rank)->text[5], 'i');
    assert_true(search_ranked(s, 0)->number > 0);
    search_free(s);
  }
  arena_free(a);
}

TEST(a_new_search_resumes_where_the_old_one_stopped) {
  arena *a = arena_new();
  g_autoptr(GHashTable) measured = new_table();
  search *old = start(two_candidates(a, 256), SEARCH_DEFAULT, 4, measured);
  search *resumed = start(two_candidates(a, 256), SEARCH_DEFAULT, 4, measured);
  measure(old, measured, 61);
  assert_string_equal(search_next(resumed).at->text, search_next(old).at->text);
  assert_int_equal(search_count(resumed), 61);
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
      cmocka_unit_test(a_wide_search_asks_for_several_points_at_a_time),
      cmocka_unit_test(the_papers_simplex_runs_once_on_the_first_candidate),
      cmocka_unit_test(a_new_search_resumes_where_the_old_one_stopped),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The searches on recorded times (testsuite/codelets/record). Each seed is another search, and
   another draw of 1% of noise on each time that it sees. */
#include "unit.h"

#include "tuner/search/search.h"
#include "tuner/support/files.h"
#include "tuner/support/statistics.h"

#include <math.h>
#include <stdio.h>

enum { SEEDS = 51, WIDTH = 4, NEAR_THE_BEST = 1030, FEWEST_POINTS = 1000 };

typedef struct {
  recipes candidates;
  GHashTable *times; /* by the numbers in a recipe */
  GRand *noise;
  int asked, needed;
} recording;

static recording read_recording(arena *a, const char *path) {
  g_autofree char *text = NULL;
  assert_true(g_file_get_contents(path, &text, NULL, NULL));
  g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
  recording r = {.times = g_hash_table_new(g_str_hash, g_str_equal)};
  recipe space = {0};
  assert_null(recipe_parse(a, lines[0], &space));
  char *start = lines[1];
  EACH (range, space.ranges)
    recipe_set_value(a, &space, range->name, strtol(start, &start, 10));
  PUSH(a, r.candidates, space);
  for (char **line = lines + 2; *line; line++) {
    const char *time = strrchr(*line, ' ') + 1;
    g_hash_table_insert(r.times, arena_printf(a, "%.*s", (int)(time - *line), *line),
                        (void *)strtol(time, NULL, 10));
  }
  return r;
}

static bool look_up(void *data, const char *text, double *seconds) {
  recording *r = data;
  g_autoptr(GString) numbers = g_string_new(NULL);
  for (char *at = (char *)text; (at = strpbrk(at, "0123456789"));)
    g_string_append_printf(numbers, "%ld ", strtol(at, &at, 10));
  long time = (long)g_hash_table_lookup(r->times, numbers->str);
  *seconds = time ? (double)time * g_rand_double_range(r->noise, 0.99, 1.01) : INFINITY;
  if (r->needed)
    return false;
  r->asked++;
  if (time && time <= NEAR_THE_BEST)
    r->needed = r->asked;
  return true;
}

static recipes moved_anywhere(arena *a, recipe space, GRand *random) {
  recipes list = {0};
  CLONE_LIST(a, space.parameters);
  EACH (p, space.parameters) {
    const recipe_range *range = recipe_find_range(&space, p->name);
    p->value = range_at(range, g_rand_int_range(random, 0, (gint32)range_count(range)));
  }
  PUSH(a, list, space);
  return list;
}

/* The median number of points until one is within 3% of the best; infinite if most end before. */
static double points_needed(arena *a, recording r, search_method method, bool from_anywhere) {
  double needed[SEEDS];
  for (uint32_t seed = 0; seed < SEEDS; seed++) {
    g_autoptr(GRand) noise = g_rand_new_with_seed(seed);
    recording own = {r.candidates, r.times, .noise = noise};
    recipes start = from_anywhere ? moved_anywhere(a, r.candidates.at[0], noise) : r.candidates;
    search *s = search_new(start, (search_rules){method, WIDTH, seed, look_up, .data = &own});
    search_next(s);
    search_free(s);
    needed[seed] = own.needed ? own.needed : INFINITY;
  }
  return statistics_median(needed, SEEDS);
}

TEST(the_default_search_needs_half_the_points_of_a_random_one) {
  arena *a = arena_new();
  g_auto(GStrv) paths = files_list(NESTS "/../codelets/samples", ".txt");
  assert_int_equal(g_strv_length(paths), 5);
  for (char **path = paths; *path; path++) {
    recording r = read_recording(a, *path);
    double needed[SEARCH_METHODS];
    assert_true(search_size(r.candidates) >= FEWEST_POINTS);
    printf("# %s:", strrchr(*path, '/') + 1);
    for (search_method method = 0; method < SEARCH_METHODS; method++)
      printf(" %s %g", search_method_names[method],
             needed[method] = points_needed(a, r, method, false));
    double unguided = points_needed(a, r, SEARCH_DEFAULT, true);
    printf(" default from anywhere %g\n", unguided);
    assert_true(fmax(needed[SEARCH_DEFAULT], unguided) <= needed[SEARCH_RANDOM] / 2);
    g_hash_table_unref(r.times);
  }
  arena_free(a);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_default_search_needs_half_the_points_of_a_random_one),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

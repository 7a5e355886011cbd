#include "unit.h"

#include "tuner/profile/potram.h"
#include "tuner/search/search.h"

#include <math.h>

/* The paper's Pentium D, from its table II. */
static const potram_machine pentium = {2.8e9, 2.8e9, 2, {4, 31}};

/* Its table III, in percent. */
static const struct row {
  double l1_rate, l2_rate, memory, pipeline, peak;
  const char *remedies;
} table[] = {{10.2, 0.2, 29.5, 90.9, 6.4, "TU"},  {31.5, 4.7, 34.7, 89.6, 6.8, "TPU"},
             {30.8, 8.4, 42.9, 85.7, 8.2, "TPU"}, {42.7, 29.5, 45.6, 90.3, 5.3, "TPU"},
             {21.8, 4.6, 47.5, 75.9, 12.7, "TP"}, {22.9, 5.6, 49.2, 65.7, 17.4, "TP"}};

/* The table has no raw counts. These are the ones behind its rates and its two influences, in a
   run of ten seconds; its share of peak is not used. */
static potram_counts counts_behind(const struct row *row) {
  double seconds = 10, missing = seconds * row->memory / 100;
  double l1 = missing * 2.8e9 / (4 + 31 * row->l2_rate / 100);
  return (potram_counts){.seconds = seconds,
                         .operations = (1 - row->pipeline / 100) * 2.8e9 * (seconds - missing),
                         .data_accesses = l1 / (row->l1_rate / 100),
                         .data_misses = l1,
                         .accesses = {NAN, l1},
                         .misses = {l1, l1 * row->l2_rate / 100}};
}

TEST(reproduces_table_three) {
  for (const struct row *row = table; row < table + G_N_ELEMENTS(table); row++) {
    potram_counts counts = counts_behind(row);
    potram_ratios r = potram_ratios_of(&counts, &pentium);
    assert_true(fabs(100 * r.miss_rates[0] - row->l1_rate) < 0.001);
    assert_true(fabs(100 * r.miss_rates[1] - row->l2_rate) < 0.001);
    assert_true(fabs(100 * r.memory - row->memory) < 0.001);
    assert_true(fabs(100 * r.pipeline - row->pipeline) < 0.001);
    assert_true(fabs(100 * r.peak - row->peak) < 0.06);
    potram_decision d = potram_decide(&r, &potram_usual_thresholds);
    assert_true(d.called_for[REMEDY_INTERCHANGE]);
    assert_int_equal(d.called_for[REMEDY_TILE], strchr(row->remedies, 'T') != NULL);
    assert_int_equal(d.called_for[REMEDY_PAD], strchr(row->remedies, 'P') != NULL);
    assert_int_equal(d.called_for[REMEDY_UNROLL], strchr(row->remedies, 'U') != NULL);
  }
}

TEST(misses_that_outlast_the_nest_leave_unrolling_open) {
  potram_counts counts = {1, 0.28e9, 1e10, 1e9, {NAN, 1e9}, {1e9, 1e9}};
  potram_ratios r = potram_ratios_of(&counts, &pentium);
  assert_true(r.overlapped && fabs(r.memory - 0.9) < 1e-9 && isnan(r.pipeline));
  potram_decision d = potram_decide(&r, &potram_usual_thresholds);
  assert_true(d.called_for[REMEDY_TILE] && d.called_for[REMEDY_PAD]);
  assert_false(d.called_for[REMEDY_UNROLL] || d.ruled_out[REMEDY_UNROLL]);
}

TEST(nothing_is_decided_without_figures) {
  potram_counts counts = {1, NAN, NAN, NAN, {NAN, NAN}, {NAN, NAN}};
  potram_ratios r = potram_ratios_of(&counts, &pentium);
  potram_decision d = potram_decide(&r, &potram_usual_thresholds);
  for (int i = 0; i < REMEDIES; i++)
    assert_false(d.called_for[i] || d.ruled_out[i]);
}

TEST(thresholds_are_adjustable) {
  potram_thresholds t = potram_usual_thresholds;
  assert_true(potram_parse_thresholds("Tile = 30%, unroll=95.0", &t, NULL));
  potram_counts counts = counts_behind(table);
  potram_ratios r = potram_ratios_of(&counts, &pentium);
  potram_decision d = potram_decide(&r, &t);
  assert_true(d.called_for[REMEDY_INTERCHANGE] && d.ruled_out[REMEDY_TILE]);
  assert_true(d.ruled_out[REMEDY_UNROLL]);
  const char *bad[] = {"tile", "tile=", "tile=101", "tile=-1", "tile=nan", "tiles=5", "pad=5,,"};
  for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
    assert_false(potram_parse_thresholds(bad[i], &t, NULL));
}

static recipe candidate(arena *a, const char *text) {
  recipe r = {0};
  assert_null(recipe_parse(a, text, &r));
  if (strstr(text, "TK"))
    PUSH(a, r.parameters, (recipe_parameter){"TK", 64, 32, 128, 32});
  PUSH(a, r.parameters, (recipe_parameter){"UI", 2, 1, 3, 1});
  return r;
}

TEST(decisions_narrow_the_space) {
  arena *a = arena_new();
  recipes all = {0};
  PUSH(a, all, candidate(a, "tile(k,TK); jam(i,UI)"));
  PUSH(a, all, candidate(a, "order(k,i); jam(i,UI)"));
  PUSH(a, all, candidate(a, "jam(i,UI); pack(i)"));
  assert_int_equal(search_size(all), 12 + 3 + 3);
  potram_decision d = {.ruled_out = {[REMEDY_INTERCHANGE] = true, [REMEDY_TILE] = true}};
  recipes left = potram_narrow(a, all, &d);
  assert_int_equal(left.count, 2);
  assert_string_equal(recipe_text(a, left.at, true), "tile(k,64); jam(i,2)");
  assert_int_equal(search_size(left), 3 + 3);
  assert_int_equal(search_size(all), 12 + 3 + 3);
  arena_free(a);
}

TEST(tiles_stay_open_where_they_may_still_matter) {
  arena *a = arena_new();
  recipes all = {0};
  PUSH(a, all, candidate(a, "tile(i,TK); jam(i,UI)"));
  potram_decision d = {.ruled_out = {[REMEDY_TILE] = true, [REMEDY_PAD] = true}};
  assert_int_equal(search_size(potram_narrow(a, all, &d)), 12);
  d = potram_reconsider(d, &(potram_ratios){.memory = 0.06}, 4, &potram_usual_thresholds);
  assert_false(d.ruled_out[REMEDY_TILE]);
  assert_true(d.ruled_out[REMEDY_PAD]);
  arena_free(a);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(reproduces_table_three),
      cmocka_unit_test(misses_that_outlast_the_nest_leave_unrolling_open),
      cmocka_unit_test(tiles_stay_open_where_they_may_still_matter),
      cmocka_unit_test(nothing_is_decided_without_figures),
      cmocka_unit_test(thresholds_are_adjustable),
      cmocka_unit_test(decisions_narrow_the_space)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}

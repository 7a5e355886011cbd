#include "unit.h"

#include "tuner/support/statistics.h"

#include <glib.h>
#include <math.h>

enum { PAIRS = 20, TRIALS = 2000 };

TEST(few_pairs_give_students_interval) {
  speedup s = speedup_of((double[]){exp(1), exp(2), exp(3)}, (double[]){1, 1, 1}, 3);
  assert_float_equal(log(s.ratio), 2, 1e-6);
  assert_float_equal(log(s.high), 2 + 4.303 / sqrt(3), 1e-5);
  assert_false(speedup_is_gain(s));
}

TEST(one_pair_proves_nothing) {
  speedup s = speedup_of((double[]){100}, (double[]){1}, 1);
  assert_float_equal(s.ratio, 100, 1e-6);
  assert_false(speedup_is_gain(s) || speedup_is_loss(s));
}

/* Times vary by 10%, and one run in ten is disturbed by up to twice its length. */
static double noisy(GRand *random, double seconds) {
  double disturbance = g_rand_int_range(random, 0, 10) ? 0 : g_rand_double_range(random, 0, 2);
  return seconds * (g_rand_double_range(random, 1, 1.1) + disturbance);
}

static int count_gains(double true_ratio) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  int gains = 0;
  for (int trial = 0; trial < TRIALS; trial++) {
    double before[PAIRS], after[PAIRS];
    for (int i = 0; i < PAIRS; i++) {
      before[i] = noisy(random, true_ratio);
      after[i] = noisy(random, 1);
    }
    gains += speedup_is_gain(speedup_of(before, after, PAIRS));
  }
  return gains;
}

TEST(noise_is_not_a_gain) { assert_in_range(count_gains(1), 0, TRIALS / 100); }

TEST(a_gain_shows_through_noise) { assert_in_range(count_gains(1.1), TRIALS * 9 / 10, TRIALS); }

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(few_pairs_give_students_interval),
      cmocka_unit_test(one_pair_proves_nothing),
      cmocka_unit_test(noise_is_not_a_gain),
      cmocka_unit_test(a_gain_shows_through_noise),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

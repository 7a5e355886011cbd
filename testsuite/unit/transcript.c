#include "unit.h"

#include "tuner/program/transcript.h"

#include <unistd.h>

static transcript *printed(const char *text) {
  g_autofree char *path = NULL;
  close(g_file_open_tmp(NULL, &path, NULL));
  g_file_set_contents(path, text, -1, NULL);
  transcript *t = transcript_read(path, NULL);
  unlink(path);
  return t;
}

/* The line at which `candidate` is caught, after the original and two runs of the default plan. */
static guint caught_at(const char *original, const char *first, const char *second,
                       const char *candidate) {
  g_autoptr(GArray) a = printed(original), b = printed(first), c = printed(second),
                    d = printed(candidate);
  expectation *e = expectation_new(a, b);
  expectation_learn(e, c);
  guint line = expectation_first_mismatch(e, d);
  expectation_free(e);
  return line;
}

TEST(reproducible_output_must_not_change) {
  assert_int_equal(caught_at("a\nb", "a\nb", "a\nb", "a\nb"), 0);
  assert_int_equal(caught_at("a\nb", "a\nb", "a\nb", "a\nc"), 2);
  assert_int_equal(caught_at("a\nb", "a\nb", "a\nb", "a\n"), 2);
  assert_int_equal(caught_at("", "", "", "a\n"), 1);
}

TEST(either_rounding_of_the_result_is_accepted) {
  assert_int_equal(caught_at("1.01\n", "1.02\n", "1.02\n", "1.01\n"), 0);
  assert_int_equal(caught_at("1.01\n", "1.02\n", "1.02\n", "1.02\n"), 0);
  assert_int_equal(caught_at("1.01\n", "1.02\n", "1.02\n", "1.03\n"), 1);
}

TEST(timings_are_ignored_and_results_beside_them_are_not) {
  const char *original = "4.02 s\n4 s\nsum 7\n", *first = "1.01 s\n1 s\nsum 7\n",
             *second = "1.03 s\n1 s\nsum 7\n";
  assert_int_equal(caught_at(original, first, second, "0.40 s\n0 s\nsum 7\n"), 0);
  assert_int_equal(caught_at(original, first, second, "0.40 s\n0 s\nsum 8\n"), 3);
}

TEST(output_of_varying_length_is_not_compared) {
  assert_int_equal(caught_at("a\n", "a\n", "a\nb\n", "c\n"), 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(reproducible_output_must_not_change),
      cmocka_unit_test(either_rounding_of_the_result_is_accepted),
      cmocka_unit_test(timings_are_ignored_and_results_beside_them_are_not),
      cmocka_unit_test(output_of_varying_length_is_not_compared),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

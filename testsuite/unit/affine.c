#include "unit.h"

#include "nest/affine.h"

#include <limits.h>

/* constant + x * v1 + y * v2 */
static affine form(long constant, long x, long y) {
  return affine_add(affine_add(affine_constant(constant), y, affine_variable(2)), x,
                    affine_variable(1));
}

static bool is_form(affine e, long constant, long x, long y) {
  return !e.broken && e.constant == constant && affine_factor(&e, 1) == x &&
         affine_factor(&e, 2) == y && e.count == (x != 0) + (y != 0);
}

TEST(terms_are_sorted_and_cancel) {
  assert_int_equal(form(0, 1, 1).variable[0], 1);
  assert_true(is_form(affine_add(form(1, 2, 3), 2, form(4, -1, 5)), 9, 0, 13));
  assert_true(is_form(affine_subtract(form(1, 2, 3), form(1, 2, 3)), 0, 0, 0));
  assert_true(is_form(affine_scale(form(1, 2, 3), 0), 0, 0, 0));
  assert_true(is_form(affine_without(form(1, 2, 3), 2), 1, 2, 0));
  assert_true(is_form(affine_complement(form(1, 2, -3)), -2, -2, 3));
}

TEST(a_substituted_value_may_hold_its_variable) {
  assert_true(is_form(affine_substitute(form(1, 2, 3), 1, form(5, 1, -1)), 11, 2, 1));
}

TEST(overflow_breaks_a_result_for_good) {
  const long edge = 1L << 60;
  assert_false(affine_constant(-edge).broken);
  assert_true(affine_constant(edge + 1).broken);
  assert_true(affine_constant(LONG_MIN).broken);
  assert_true(affine_offset(affine_constant(edge), 1).broken);
  assert_true(affine_scale(form(0, 4, 0), LONG_MIN).broken);
  affine wrapped = affine_scale(form(0, 1L << 32, 0), 1L << 32);
  assert_true(wrapped.broken);
  assert_true(affine_scale(wrapped, 0).broken);
  assert_true(affine_substitute(form(0, 1, 0), 1, wrapped).broken);
  assert_false(affine_equal(&wrapped, &wrapped));
}

TEST(too_many_terms_break_a_result) {
  affine sum = affine_constant(0);
  for (int i = 0; i < AFFINE_TERMS; i++)
    sum = affine_add(sum, 1, affine_variable(i));
  assert_false(sum.broken);
  assert_true(affine_add(sum, 1, affine_variable(AFFINE_TERMS)).broken);
}

TEST(a_domain_keeps_the_tighter_condition_in_lowest_terms) {
  arena *a = arena_new();
  domain d = {0};
  domain_require(a, &d, affine_constant(3));
  domain_require(a, &d, form(5, 1, 2));
  domain_require(a, &d, form(-3, 2, 4));
  assert_int_equal(d.count, 1);
  assert_true(is_form(d.at[0], -2, 1, 2));
  domain tighter = domain_with(a, &d, form(-7, 1, 2));
  assert_true(is_form(d.at[0], -2, 1, 2));
  assert_true(domain_lists(&tighter, &d.at[0]));
  assert_false(domain_lists(&d, &tighter.at[0]));
  assert_false(domain_equal(&d, &tighter));
  arena_free(a);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(terms_are_sorted_and_cancel),
      cmocka_unit_test(a_substituted_value_may_hold_its_variable),
      cmocka_unit_test(overflow_breaks_a_result_for_good),
      cmocka_unit_test(too_many_terms_break_a_result),
      cmocka_unit_test(a_domain_keeps_the_tighter_condition_in_lowest_terms),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

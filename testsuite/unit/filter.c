#include "unit.h"

#include "tuner/codelet/filter.h"

static const survey clean = {.instructions = 26, .vectors = 20};

TEST(each_fault_is_named) {
  assert_null(filter_objection(clean, clean));
  assert_non_null(strstr(filter_objection((survey){83, 77, 22, 0}, clean), "spills"));
  assert_non_null(strstr(filter_objection((survey){30, 20, 0, 1}, clean), "branches"));
  assert_non_null(strstr(filter_objection((survey){6, 0, 0, 0}, clean), "vectors"));
}

TEST(a_fault_that_the_yardstick_shares_does_not_count) {
  survey large = {900, 0, 200, 2};
  assert_null(filter_objection((survey){1000, 0, 280, 5}, large));
  assert_non_null(filter_objection((survey){1000, 0, 450, 0}, large));
  assert_null(filter_objection((survey){100, 90, 2, 0}, clean));
  assert_null(filter_objection((survey){0}, clean));
  assert_null(filter_objection(large, (survey){0}));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_fault_is_named),
      cmocka_unit_test(a_fault_that_the_yardstick_shares_does_not_count),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "unit.h"

#include "base/table.h"

TEST(slots_start_at_zero_and_stay_put_as_the_table_grows) {
  enum { COUNT = 5000 };
  arena *a = arena_new();
  table t = {0};
  table_value **slots = NEW_ARRAY(a, table_value *, COUNT);
  for (int key = 0; key < COUNT; key++) {
    slots[key] = table_slot(a, &t, &key, sizeof key);
    assert_int_equal(slots[key]->number, 0);
    slots[key]->number = key + 1;
  }
  for (int key = 0; key < COUNT; key++) {
    assert_ptr_equal(table_slot(a, &t, &key, sizeof key), slots[key]);
    assert_int_equal(slots[key]->number, key + 1);
  }
  assert_int_equal(t.count, COUNT);
  arena_free(a);
}

TEST(keys_that_differ_only_in_length_are_distinct) {
  arena *a = arena_new();
  table t = {0};
  const char zeros[20] = {0};
  for (size_t size = 0; size <= sizeof zeros; size++)
    assert_int_equal(table_slot(a, &t, zeros, size)->number++, 0);
  arena_free(a);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(slots_start_at_zero_and_stay_put_as_the_table_grows),
      cmocka_unit_test(keys_that_differ_only_in_length_are_distinct),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

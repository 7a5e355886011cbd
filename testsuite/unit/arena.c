#include "unit.h"

#include "base/arena.h"

TEST(memory_is_zeroed_and_aligned) {
  arena *a = arena_new();
  for (size_t size = 1; size < 3000000; size = 3 * size + 1) {
    unsigned char *block = arena_alloc(a, size);
    assert_int_equal((uintptr_t)block % _Alignof(max_align_t), 0);
    assert_int_equal(block[0] | block[size - 1], 0);
    block[0] = block[size - 1] = 255;
  }
  arena_free(a);
}

TEST(lists_grow_and_clones_are_independent) {
  arena *a = arena_new();
  LIST(int) numbers = {0}, clone;
  for (int i = 0; i < 1000; i++)
    PUSH(a, numbers, i);
  clone = numbers;
  CLONE_LIST(a, clone);
  EACH (number, clone)
    *number = -*number;
  assert_int_equal(numbers.count, 1000);
  for (int i = 0; i < numbers.count; i++) {
    assert_int_equal(numbers.at[i], i);
    assert_int_equal(clone.at[i], -i);
  }
  arena_free(a);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(memory_is_zeroed_and_aligned),
      cmocka_unit_test(lists_grow_and_clones_are_independent),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

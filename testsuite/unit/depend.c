#include "nests.h"

/* The dependence in the whole nest at this distance in loops i and j, or NULL. */
static const char *at_distance(nest *n, long i, long j, clash_kind kind) {
  domain relation = {0};
  domain_require_zero(n->arena, &relation,
                      affine_offset(depend_distance(tree_find_loop(n->root, "i")->counter), -i));
  domain_require_zero(n->arena, &relation,
                      affine_offset(depend_distance(tree_find_loop(n->root, "j")->counter), -j));
  dependence found;
  return depend_find(n, n->root, n->root, &relation, kind, &found) ? depend_describe(n, &found)
                                                                   : NULL;
}

TEST(distances_are_exact) {
  nest *n = load_nest("slant");
  assert_text_holds(at_distance(n, 1, -1, CLASH_ANY), "a, written at line 16 and read at line 15");
  assert_text_holds(at_distance(n, -1, 1, CLASH_ANY), "a, read at line 15 and written at line 16");
  for (long i = 1; i <= 3; i++)
    for (long j = -3; j <= 3; j++)
      assert_int_equal(at_distance(n, i, j, CLASH_ANY) != NULL, i == 1 && j == -1);
  free_nest(n);
}

TEST(reads_do_not_clash) {
  nest *n = load_nest("product");
  assert_null(at_distance(n, 0, 1, CLASH_ANY));
  assert_null(at_distance(n, 1, 0, CLASH_ANY));
  assert_text_holds(at_distance(n, 0, 0, CLASH_ANY), "c, ");
  free_nest(n);
}

TEST(integer_sums_commute_and_floating_ones_do_not) {
  nest *integers = load_nest("tally");
  assert_text_holds(at_distance(integers, 0, 1, CLASH_ANY), "total, ");
  assert_null(at_distance(integers, 0, 1, CLASH_ORDERED));
  free_nest(integers);
  nest *floats = load_nest("running");
  assert_text_holds(at_distance(floats, 1, 0, CLASH_ORDERED), "work, ");
  free_nest(floats);
}

TEST(a_scalar_is_private_to_its_iteration) {
  nest *n = load_nest("dots");
  assert_text_holds(at_distance(n, 0, 0, CLASH_ANY), "sum, ");
  assert_null(at_distance(n, 0, 1, CLASH_ANY));
  free_nest(n);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(distances_are_exact),
      cmocka_unit_test(reads_do_not_clash),
      cmocka_unit_test(integer_sums_commute_and_floating_ones_do_not),
      cmocka_unit_test(a_scalar_is_private_to_its_iteration),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "nests.h"

enum { X = 1, Y };

static nest *plane(void) {
  nest *n = nest_new(arena_new());
  assert_int_equal(nest_add_counter(n), X);
  assert_int_equal(nest_add_counter(n), Y);
  return n;
}

static affine form(long constant, long x, long y) {
  return affine_add(affine_add(affine_constant(constant), x, affine_variable(X)), y,
                    affine_variable(Y));
}

/* 0 <= y <= x <= 9 */
static domain triangle(nest *n) {
  domain d = {0};
  domain_require(n->arena, &d, form(0, 0, 1));
  domain_require(n->arena, &d, form(0, 1, -1));
  domain_require(n->arena, &d, form(9, -1, 0));
  return d;
}

TEST(only_integer_points_count) {
  nest *n = plane();
  domain d = {0};
  domain_require_zero(n->arena, &d, form(0, 1, -1));
  assert_false(solver_empty(n, &d));
  domain_require_zero(n->arena, &d, form(-1, 1, 1));
  assert_true(solver_empty(n, &d));
  free_nest(n);
}

TEST(implication_is_tight) {
  nest *n = plane();
  domain d = triangle(n);
  assert_true(solver_implies(n, &d, form(18, -1, -1)));
  assert_false(solver_implies(n, &d, form(17, -1, -1)));
  assert_false(solver_implies(n, &d, (affine){.broken = true}));
  free_nest(n);
}

TEST(floors_round_down) {
  nest *n = plane();
  domain d = triangle(n);
  affine quarter = nest_floor(n, form(-1, 1, 0), 4);
  assert_true(solver_implies(n, &d, affine_offset(quarter, 1)));
  assert_false(solver_implies(n, &d, quarter));
  assert_true(solver_implies(n, &d, affine_subtract(affine_constant(2), quarter)));
  free_nest(n);
}

TEST(shadows_give_bounds) {
  nest *n = plane();
  domain d = triangle(n);
  domain shadow = solver_project(n, &d, &(variable_list){(int[]){Y}, 1, 1});
  assert_true(domain_equal(&shadow, &(domain){(affine[]){form(0, 0, 1), form(9, 0, -1)}, 2, 2}));
  domain range = solver_bounds(n, &d, form(0, 1, 2), &(variable_list){0});
  affine sum = affine_variable(n->probe);
  affine ends[] = {sum, affine_subtract(affine_constant(27), sum)};
  assert_true(domain_equal(&range, &(domain){ends, 2, 2}));
  free_nest(n);
}

TEST(a_cover_may_have_no_gap) {
  nest *n = plane();
  domain d = triangle(n);
  domain pieces[] = {{(affine[]){form(3, -1, 0)}, 1, 1},
                     {(affine[]){form(-5, 1, 0)}, 1, 1},
                     {(affine[]){form(-4, 1, 0)}, 1, 1}};
  assert_false(solver_covers(n, &d, &(domain_list){pieces, 2, 2}));
  assert_true(solver_covers(n, &d, &(domain_list){pieces, 3, 3}));
  free_nest(n);
}

TEST(answers_past_the_budget_are_cautious_and_not_remembered) {
  nest *n = plane();
  domain d = triangle(n);
  const variable_list kept = {(int[]){Y}, 1, 1};
  solver_allow(n, 1);
  assert_true(solver_implies(n, &d, form(0, 1, 0)));
  assert_true(solver_exhausted(n));
  assert_false(solver_implies(n, &d, form(18, -1, -1)));
  assert_false(solver_covers(n, &d, &(domain_list){&d, 1, 1}));
  assert_true(solver_project(n, &d, &kept).at[0].broken);
  solver_allow(n, 100000);
  assert_true(solver_implies(n, &d, form(18, -1, -1)));
  assert_false(solver_project(n, &d, &kept).at[0].broken);
  long spent = solver_spent(n);
  assert_true(solver_implies(n, &d, form(18, -1, -1)));
  assert_int_equal(solver_spent(n), spent);
  free_nest(n);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(only_integer_points_count),
      cmocka_unit_test(implication_is_tight),
      cmocka_unit_test(floors_round_down),
      cmocka_unit_test(shadows_give_bounds),
      cmocka_unit_test(a_cover_may_have_no_gap),
      cmocka_unit_test(answers_past_the_budget_are_cautious_and_not_remembered),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

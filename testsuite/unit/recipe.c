#include "unit.h"

#include "recipe/recipe.h"

static void assert_reads_as(const char *text, const char *expected) {
  arena *a = arena_new();
  recipe r = {0};
  assert_null(recipe_parse(a, text, &r));
  assert_string_equal(recipe_text(a, &r, false), expected);
  arena_free(a);
}

static void assert_refused(const char *text, const char *reason) {
  arena *a = arena_new();
  recipe r = {0};
  assert_text_holds(recipe_parse(a, text, &r), reason);
  arena_free(a);
}

TEST(spelling_is_normalised) {
  assert_reads_as(" TILE ( k , TK,j,64.0 ) ;\r\n lanes(j); ", "tile(k,TK,j,64); lanes(j)");
  assert_reads_as("skew(j,i.2,-1);lanes(j,2)", "skew(j,i.2,-1); lanes(j,2)");
  assert_reads_as("Off", "off");
  assert_reads_as("none", "none");
}

TEST(mistakes_are_named) {
  assert_refused(" ", "empty");
  assert_refused("unrol(i,2)", "did you mean 'unroll'");
  assert_refused("tile(i,8,j)", "wrong number of arguments in 'tile(i,8,j)'");
  assert_refused("lanes(i,2,2)", "wrong number");
  assert_refused("jam", "wrong number");
  assert_refused("tile(8,i)", "argument 1 of tile must be a loop, not '8'");
  assert_refused("tile(i,8,j,0)", "argument 4 of tile");
  assert_refused("jam(i,2.5)", "not '2.5'");
  assert_refused("jam(i,99999999999999999999)", "from 1 to 10^9");
  assert_refused("jam(i,2", "expected ',' or ')' at the end");
  assert_refused("jam(i,2) lanes(j)", "expected ';' before 'lanes(j)'");
  assert_refused("jam(i,)", "expected a name or a number");
  assert_refused("off; jam(i,2)", "cannot be combined");
}

TEST(long_recipes_are_refused) {
  arena *a = arena_new();
  const char *steps = "", *loops = "i";
  for (int i = 0; i <= 1000; i++) {
    steps = arena_printf(a, "%slanes(i);", steps);
    loops = arena_printf(a, "%s,i", loops);
  }
  assert_refused(steps, "over 1000 steps");
  assert_refused(arena_printf(a, "order(%s)", loops), "over 64 arguments");
  arena_free(a);
}

TEST(values_replace_parameters_but_not_loops) {
  arena *a = arena_new();
  recipe r = {0};
  assert_null(recipe_parse(a, "tile(t,T,j,TJ)", &r));
  recipe_set_value(a, &r, "T", 1);
  recipe_set_value(a, &r, "t", 32);
  assert_string_equal(recipe_text(a, &r, true), "tile(t,32,j,TJ)");
  arena_free(a);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(spelling_is_normalised),
      cmocka_unit_test(mistakes_are_named),
      cmocka_unit_test(long_recipes_are_refused),
      cmocka_unit_test(values_replace_parameters_but_not_loops),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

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
  assert_refused("jam(i,99999999999999999999)", "from 0 to 10^9");
  assert_refused("jam(i,2", "expected ',' or ')' at the end");
  assert_refused("jam(i,2) lanes(j)", "expected ';' before 'lanes(j)'");
  assert_refused("jam(i,)", "expected a name or a number");
  assert_refused("off; jam(i,2)", "cannot be combined");
}

TEST(the_x_language_is_understood) {
  assert_reads_as("transform unrollAndJam(i,2); unroll_jam(i,0); Vectorize(j); copy(i); fission(j)",
                  "jam(i,2); jam(i,0); lanes(j); pack(i); distribute(j)");
  assert_reads_as("tile(i,II,STRIDE); tile2D(i,j,ii,jj,8,S)",
                  "tile(i,STRIDE) as(II); tile(i,8,j,S) as(ii,jj)");
  assert_reads_as("parameter any(none,{jam(i,2);tryIntrinsics(round)})",
                  "any({none}, {jam(i,2); any({intrinsic(round)}, {libcall(round)})})");
  assert_refused("tile1D(j,8)", "the form is tile1D(LOOP,NEW,SIZE)");
  assert_refused("any(off,none)", "cannot be an alternative");
  assert_refused("independent(j)", "write it as a pragma");
}

TEST(ranges_are_intervals_or_lists) {
  arena *a = arena_new();
  recipe r = {0};
  assert_null(recipe_parse(a, "parameter U[0:9:4]; parameter V = {8, 2.0, 8, 5}; jam(i,U)", &r));
  const recipe_range *u = recipe_find_range(&r, "u"), *v = recipe_find_range(&r, "V");
  assert_int_equal(range_count(u), 3);
  assert_int_equal(range_at(u, range_index(u, 100)), 8);
  assert_int_equal(range_at(v, range_index(v, 7)), 5);
  assert_string_equal(recipe_text(a, &r, false),
                      "parameter U [0:9:4]; parameter V [2,5,8]; jam(i,U)");
  recipe_set_value(a, &r, "U", 0);
  recipe_set_value(a, &r, "V", 2);
  assert_string_equal(recipe_text(a, &r, true), "none");
  assert_refused("parameter U [8:2]", "has no values");
  assert_refused("parameter U [2:8:0]", "has no values");
  assert_refused("parameter U [2,x]", "expected a whole number");
  arena_free(a);
}

TEST(definitions_compose) {
  assert_reads_as("define two(L,N) { distribute(L); jam(l.2,N) } define both(M) { two(i,M); "
                  "two(j,3) }; BOTH(U)",
                  "distribute(i); jam(i.2,U); distribute(j); jam(j.2,3)");
  assert_refused("define again(L) { again(L) }", "unknown transformation 'again'");
  assert_refused("define tile(L) { jam(L,2) }", "built in");
  assert_refused("define f(N) { jam(i,N) } f(-1)", "in f(N): argument 2 of jam");
  assert_refused("define blocked(L) { jam(L,2) } bloked(i)", "did you mean 'blocked'");
}

TEST(definitions_cannot_explode) {
  arena *a = arena_new();
  const char *text = "define d0() { none }";
  for (int i = 0; i < 12; i++)
    text = arena_printf(a, "%s define d%d() { d%d; d%d; d%d; d%d }", text, i + 1, i, i, i, i);
  assert_refused(text, "expands to over");
  arena_free(a);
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
      cmocka_unit_test(the_x_language_is_understood),
      cmocka_unit_test(ranges_are_intervals_or_lists),
      cmocka_unit_test(definitions_compose),
      cmocka_unit_test(definitions_cannot_explode),
      cmocka_unit_test(long_recipes_are_refused),
      cmocka_unit_test(values_replace_parameters_but_not_loops),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

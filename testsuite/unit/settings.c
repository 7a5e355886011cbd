#include "unit.h"

#include "recipe/name.h"
#include "recipe/settings.h"

static arena *a;

static const char file[] =
    "version = 1; nests = (\n"
    "{ nest = \"m.c:f:1\"; fingerprint = \"0123ABCD\"; recipe = \"tile(i,T,j,U)\";\n"
    "  values = { T = 8; U = 4; }; },\n"
    "{ nest = \"m.c:f:1.2\"; values = { T = 5; }; } );";

/* What the file and the arguments, which end with NULL, ask for a loop of the function f. */
static request ask(const char *position, const char *fingerprint, const char *const *arguments) {
  settings s = {.params_path = "p.cfg"};
  assert_null(params_parse(a, s.params_path, file, &s.file));
  for (; *arguments; arguments++)
    assert_null(settings_add_argument(a, &s, *arguments));
  const char *name = arena_printf(a, "m.c:f:%s", position);
  identity nest = {name, name_key(a, name), fingerprint, "m.c", "f", position, .line = 1};
  return settings_request(a, &s, &nest);
}

#define ASK(position, ...) ask(position, "0123abcd", (const char *[]){__VA_ARGS__, NULL})

static void assert_asks(request r, const char *text, const char *origin) {
  assert_true(r.has_recipe);
  assert_string_equal(recipe_text(a, &r.recipe, true), text);
  assert_string_equal(r.origin, origin);
  assert_null(r.stale);
}

TEST(keys_are_the_fnv_hash_of_the_name) { assert_string_equal(name_key(a, "foobar"), "nbf9cf968"); }

TEST(arguments_override_the_file) {
  const char *by_key = arena_printf(a, "%s.u=2.0", name_key(a, "m.c:f:1"));
  assert_asks(ASK("1", "f.1.2.T=1", "g.1.T=1", "F.1.T=1"), "tile(i,8,j,4)", "p.cfg:2");
  assert_asks(ASK("1", "f.1.T=1", "f.1.T=64", by_key), "tile(i,64,j,2)", "p.cfg:2");
  assert_asks(ASK("1", "f.1.recipe=jam(i,U)"), "jam(i,4)", "the command line");
}

TEST(the_general_recipe_is_for_nests_without_one) {
  assert_asks(ASK("1", "recipe=off"), "tile(i,8,j,4)", "p.cfg:2");
  assert_asks(ASK("2", "recipe=off"), "off", "the command line");
  assert_asks(ASK("2", "f.2.recipe=lanes(j)", "recipe=off"), "lanes(j)", "the command line");
  assert_asks(ASK("1.2", "recipe=jam(i,T)"), "jam(i,5)", "the command line");
}

TEST(values_alone_leave_the_recipe_open) {
  request r = ASK("1.2", "trace");
  assert_false(r.has_recipe);
  assert_int_equal(recipe_find_parameter(&r.recipe, "T")->value, 5);
  assert_null(ASK("3", "trace").origin);
}

TEST(stale_entries_are_reported_and_ignored) {
  request r = ask("1", "ffffffff", (const char *[]){NULL});
  assert_text_holds(r.stale, "p.cfg:2 is stale");
  assert_false(r.has_recipe);
  assert_int_equal(r.recipe.parameters.count, 0);
}

TEST(switches_are_recorded) {
  settings s = {0};
  assert_null(settings_add_argument(a, &s, "stress=17"));
  assert_null(settings_add_argument(a, &s, "describe=a=b.c"));
  assert_null(settings_add_argument(a, &s, "Profile"));
  assert_true(s.stress && s.profile && !s.trace);
  assert_int_equal(s.seed, 17);
  assert_string_equal(s.describe, "a=b.c");
}

TEST(mistakes_are_named) {
  static const char *const cases[][2] = {
      {"profil", "did you mean 'profile'?"},
      {"TK=64", "FUNCTION.POSITION.TK"},
      {"params", "the form is params=FILE"},
      {"params=", "missing value"},
      {"trace=no", "unexpected value"},
      {"stress=-1", "not '-1'"},
      {"stress=99999999999999999999", "the seed must be"},
      {"f.TK=64", "'f' selects no nest"},
      {"m.c:f:1.2.TK=64", "selects no nest"},
      {"f.1=64", "must be followed by"},
      {"f.1.=64", "cannot name a parameter"},
      {"f.1.TK=64k", "not '64k'"},
      {"f.1.recipe", "the recipe is empty"},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
    assert_text_holds(settings_add_argument(a, &(settings){0}, cases[i][0]), cases[i][1]);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(keys_are_the_fnv_hash_of_the_name),
      cmocka_unit_test(arguments_override_the_file),
      cmocka_unit_test(the_general_recipe_is_for_nests_without_one),
      cmocka_unit_test(values_alone_leave_the_recipe_open),
      cmocka_unit_test(stale_entries_are_reported_and_ignored),
      cmocka_unit_test(switches_are_recorded),
      cmocka_unit_test(mistakes_are_named),
  };
  a = arena_new();
  int failed = cmocka_run_group_tests(tests, NULL, NULL);
  arena_free(a);
  return failed;
}

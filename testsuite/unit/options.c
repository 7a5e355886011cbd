#include "unit.h"

#include "tuner/options.h"

static bool parse(options *o, const char *line, GError **error) {
  g_autofree char *whole = g_strconcat("cmic-tuner ", line, NULL);
  g_auto(GStrv) words = NULL;
  assert_true(g_shell_parse_argv(whole, NULL, &words, NULL));
  return options_parse(o, words, error);
}

TEST(reads_a_whole_command_line) {
  g_auto(options) o = {0};
  assert_true(parse(&o, "profile --build 'make -j2' --run './app é' --run=b --json", NULL));
  assert_int_equal(o.action, ACTION_PROFILE);
  assert_string_equal(o.build, "make -j2");
  assert_string_equal(o.runs[0], "./app é");
  assert_string_equal(o.runs[1], "b");
  assert_true(o.json);
}

TEST(reads_numbers_and_words_as_people_type_them) {
  g_auto(options) o = {0};
  assert_true(parse(&o, "--build a --run b --jobs 8.0 --capture '1.5 gb' --search Seeded", NULL));
  assert_int_equal(o.jobs, 8);
  assert_true(o.capture_bytes == 3L << 29);
  assert_int_equal(o.search, SEARCH_SEEDED);
}

TEST(budgets_have_units) {
  const char *good[] = {"7200", "7200.0", "7200s", "120m", "120 min", "2h", "2H"};
  const char *bad[] = {"", "0", "-5", "m", "10x", "1h30m", "nan", "inf", "1e99"};
  double seconds;
  for (size_t i = 0; i < G_N_ELEMENTS(good); i++)
    assert_true(options_parse_duration(good[i], &seconds, NULL) && seconds == 7200);
  for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
    assert_false(options_parse_duration(bad[i], &seconds, NULL));
}

TEST(mistakes_are_named) {
  const char *cases[][2] = {
      {"--run a", "--build is missing"},
      {"--build a", "--run is missing"},
      {"--build a --run ' '", "--run is empty"},
      {"--build a --build b --run c", "--build is given twice"},
      {"--build a --run ./app input", "'input' is neither"},
      {"tune --build a --run ./app input", "unexpected argument 'input'"},
      {"--build a --run b --budget soon", "not 'soon'"},
      {"--build a --run b --fast", "--fast"},
      {"--build a --run b --jobs 0", "--jobs takes a whole number from 1 to 256, not '0'"},
      {"--build a --run b --points 2.5", "--points takes a whole number"},
      {"--build a --run b --most-runs nan", "--most-runs takes a whole number"},
      {"--build a --run b --capture lots", "--capture takes a size"},
      {"--build a --run b --capture -1G", "--capture takes a size"},
      {"--build a --run b --search genetic", "not 'genetic'"},
      {"--build a --run b --launcher ''", "--launcher is empty"},
      {"codelets --build a --run b --capture 0", "'codelets' takes neither"},
      {"--read folder", "--read goes with 'profile'"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_auto(options) o = {0};
    g_autoptr(GError) error = NULL;
    assert_false(parse(&o, cases[i][0], &error));
    if (!strstr(error->message, cases[i][1]))
      fail_msg("%s: %s", cases[i][0], error->message);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(reads_a_whole_command_line),
      cmocka_unit_test(reads_numbers_and_words_as_people_type_them),
      cmocka_unit_test(budgets_have_units),
      cmocka_unit_test(mistakes_are_named),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

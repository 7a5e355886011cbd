#include "unit.h"

#include "tuner/report/report.h"
#include "tuner/support/files.h"

#include <stdlib.h>
#include <unistd.h>

/* With ' for ", and @ for a text that is markup. */
static const char tuning[] =
    "{'version':1, 'flags':@, 'measured':31, 'runs':12, 'seconds':20, 'notes':[@],"
    " 'over_original':{'ratio':12.34, 'low':11.9, 'high':12.8, 'runs':9, 'gain':true},"
    " 'machine':{'gigahertz':3, 'peak_gflops':48, 'load_bytes_per_cycle':64,"
    "            'caches':[{'fill_bytes_per_cycle':32}, {'fill_bytes_per_cycle':8}]},"
    " 'program':{'original_seconds':4, 'tuned_seconds':0.5, 'predicted_seconds':0.4},"
    " 'nests':[{'nest':@, 'recipe':@, 'default_recipe':'off', 'verdict':@, 'potram':@,"
    "   'source':@, 'line':7, 'not_captured':@, 'default_seconds':0.3, 'points':30,"
    "   'before':{'gflops':{'value':0.5, 'source':@}, 'register_balance':{'program':{'value':16}},"
    "             'caches':[{'miss_rate':{'value':0.251}}]},"
    "   'after':{'gflops':{'value':40}, 'memory_influence':{'value':0.072}},"
    "   'progress':[{'point':1, 'seconds':0.3, 'recipe':@}, {'point':9, 'seconds':0.2}],"
    "   'codelets':[{'cache':@}], 'dropped':[{'recipe':@, 'why':@}]}],"
    " 'left_alone':[{'nest':'brief', 'seconds':0.001, 'reason':@, 'recipe':@, 'source':@},"
    "               {'nest':'lengthy', 'seconds':0.1, 'reason':'it calls puts'}]}";

static char folder[] = "/tmp/cmic-report-XXXXXX";

static int enter_folder(G_GNUC_UNUSED void **state) { return !mkdtemp(folder) || chdir(folder); }

static int leave_folder(G_GNUC_UNUSED void **state) {
  files_remove(folder);
  return 0;
}

/* The page, or else the error. */
static char *report_of(const char *result) {
  g_autoptr(GString) json = g_string_new(result);
  g_autoptr(GError) error = NULL;
  char *page = NULL;
  g_string_replace(json, "'", "\"", 0);
  g_string_replace(json, "@", "\"'><script>&\"", 0);
  assert_true(g_file_set_contents("result.json", json->str, -1, NULL));
  if (!report_write("result.json", "page.html", &error))
    return g_strdup(error->message);
  assert_true(g_file_get_contents("page.html", &page, NULL, NULL));
  return page;
}

TEST(the_page_has_the_figures) {
  static const char *const parts[] = {
      "12.3× as fast", "11.9× to 12.8×", "memory 24.0 GB/s", "48.0 GFLOP/s", "25.1%",        "7.2%",
      "-20.0%",        "10.0×",          "points tried",     "<i>7</i>",     "it calls puts"};
  g_autofree char *page = report_of(tuning);
  for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
    assert_text_holds(page, parts[i]);
  assert_true(strstr(page, "lengthy") < strstr(page, "brief"));
}

TEST(the_users_text_stays_text_and_nothing_is_loaded) {
  g_autofree char *page = report_of(tuning);
  assert_text_holds(page, "&apos;&gt;&lt;script&gt;&amp;");
  assert_false(g_regex_match_simple("<script|src=|url\\(|href='[^#]", page, 0, 0));
}

TEST(missing_and_absurd_figures_show_as_none) {
  static const char *const results[] = {
      "{'version':1, 'nests':[]}", "{'version':1, 'nests':[{}, 5], 'left_alone':[{}], 'notes':[1]}",
      "{'version':1, 'machine':{'peak_gflops':1}, 'nests':[{'nest':'n', 'original_seconds':0,"
      " 'tuned_seconds':0, 'default_seconds':0, 'progress':[{'seconds':0}],"
      " 'after':{'gflops':{'value':2}, 'register_balance':{'program':{'value':2}}}}]}"};
  for (size_t i = 0; i < G_N_ELEMENTS(results); i++) {
    g_autofree char *page = report_of(results[i]);
    assert_text_holds(page, "No gain");
    assert_false(g_regex_match_simple("\\b(nan|inf|null)\\b|\\d(nan|inf)", page, 0, 0));
  }
}

TEST(a_bad_result_is_named_and_leaves_the_page) {
  g_autofree char *good = report_of(tuning), *cut = report_of("{'version':1,\n'ne");
  g_autofree char *other = report_of("{'version':2, 'nests':[]}"), *kept = NULL;
  g_autoptr(GError) absent = NULL, unwritable = NULL;
  assert_text_holds(cut, "result.json:2: ");
  assert_text_holds(other, "format version 1");
  assert_false(report_write("absent.json", "page.html", &absent));
  assert_text_holds(absent->message, "run a tuning");
  assert_true(g_file_get_contents("page.html", &kept, NULL, NULL));
  assert_string_equal(kept, good);
  g_free(report_of(tuning));
  assert_false(report_write("result.json", "absent/page.html", &unwritable));
  assert_text_holds(unwritable->message, "cannot write absent/page.html");
}

TEST(a_listing_ends_where_the_nest_does) {
  assert_true(
      g_file_set_contents("m.c", "void f() {\r\n  for (;;) {\r\n    g();\r\n  }\r\n}", -1, NULL));
  g_autofree char *listing = report_source("m.c", 2, 3);
  assert_string_equal(listing, "for (;;) {\n  g();\n}\n");
  assert_null(report_source("m.c", 9, 9));
  assert_null(report_source("absent.c", 1, 1));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_page_has_the_figures),
      cmocka_unit_test(the_users_text_stays_text_and_nothing_is_loaded),
      cmocka_unit_test(missing_and_absurd_figures_show_as_none),
      cmocka_unit_test(a_bad_result_is_named_and_leaves_the_page),
      cmocka_unit_test(a_listing_ends_where_the_nest_does),
  };
  return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}

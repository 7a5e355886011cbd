#include "unit.h"

#include "tuner/store.h"
#include "tuner/support/files.h"

#include <math.h>
#include <sqlite3.h>

static char *folder, *path;

static int make_folder(G_GNUC_UNUSED void **state) {
  folder = g_dir_make_tmp(NULL, NULL);
  path = g_build_filename(folder, "store", NULL);
  return folder == NULL;
}

static int remove_folder(G_GNUC_UNUSED void **state) {
  files_remove(folder);
  g_free(folder);
  g_free(path);
  return 0;
}

TEST(keeps_the_first_time_and_any_text) {
  const char *nest = "it's.c:f\"; DROP TABLE measurements; --:1";
  store *s = store_open(path, NULL);
  assert_true(store_put(s, nest, "none", 1.5, NULL, NULL));
  assert_true(store_put(s, nest, "none", 9, NULL, NULL));
  assert_true(store_put(s, nest, "jam(i,2)", 3, "it crashed", NULL));
  store_close(s);
  s = store_open(path, NULL);
  double seconds;
  assert_true(store_get(s, nest, "none", &seconds) && seconds == 1.5);
  assert_true(store_get(s, nest, "jam(i,2)", &seconds) && isinf(seconds));
  assert_false(store_get(s, "other", "none", &seconds));
  arena *a = arena_new();
  failures failed = store_failures(s, a, nest);
  assert_int_equal(failed.count, 1);
  assert_string_equal(failed.at[0].why, "it crashed");
  arena_free(a);
  store_close(s);
}

TEST(a_new_context_discards_only_its_nest) {
  store *s = store_open(path, NULL);
  int discarded = 0;
  double seconds;
  for (const char *const *nest = (const char *[]){"a", "b", NULL}; *nest; nest++)
    assert_true(store_set_context(s, *nest, "old", &discarded, NULL) &&
                store_put(s, *nest, "none", 1, NULL, NULL));
  assert_true(store_set_context(s, "a", "new", &discarded, NULL));
  assert_true(store_set_context(s, "b", "old", &discarded, NULL));
  assert_int_equal(discarded, 1);
  assert_false(store_get(s, "a", "none", &seconds));
  assert_true(store_get(s, "b", "none", &seconds));
  store_close(s);
}

static void assert_refused(const char *why) {
  g_autoptr(GError) error = NULL;
  assert_null(store_open(path, &error));
  assert_non_null(strstr(error->message, why));
}

TEST(other_versions_and_other_files_are_refused) {
  sqlite3 *database;
  sqlite3_open(path, &database);
  sqlite3_exec(database, "PRAGMA user_version = 99", NULL, NULL, NULL);
  sqlite3_close(database);
  assert_refused("format version 99");
  g_file_set_contents(path, "These are someone's notes, and not a database.", -1, NULL);
  assert_refused("not a database; delete it");
}

#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, make_folder, remove_folder)

int main(void) {
  const struct CMUnitTest tests[] = {
      IN_FOLDER(keeps_the_first_time_and_any_text),
      IN_FOLDER(a_new_context_discards_only_its_nest),
      IN_FOLDER(other_versions_and_other_files_are_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

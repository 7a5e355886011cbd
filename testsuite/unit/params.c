#include "unit.h"

#include "recipe/file.h"
#include "recipe/params.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define ENTRY(members) "version = 1;\nnests = (\n{ nest = \"m.c:f:1\";\n" members " } );"

static arena *a;
static char folder[] = "/tmp/cmic-params-XXXXXX";

static int enter_folder(__attribute__((unused)) void **state) {
  a = arena_new();
  return !mkdtemp(folder) || chdir(folder);
}

static int leave_folder(__attribute__((unused)) void **state) {
  arena_free(a);
  return unlink("p.cfg") || rmdir(folder);
}

static void write_bytes(const char *bytes, size_t length) {
  FILE *out = fopen("p.cfg", "w");
  assert_int_equal(fwrite(bytes, 1, length, out), length);
  assert_int_equal(fclose(out), 0);
}

static void write_text(const char *text) { write_bytes(text, strlen(text)); }

static const char *contents(void) {
  char *text;
  size_t length;
  assert_null(file_read(a, "p.cfg", PARAMS_MAX_BYTES, &text, &length));
  return text;
}

static params read_back(void) {
  params p = {0};
  assert_null(params_read(a, "p.cfg", &p));
  return p;
}

static const char *recipe_of(const char *nest) {
  params p = read_back();
  assert_non_null(params_find(&p, nest));
  return recipe_text(a, &params_find(&p, nest)->recipe, true);
}

static const char *read_error(void) { return params_read(a, "p.cfg", &(params){0}); }

static const char *update(const char *path, const char *nest, const char *note, long size) {
  params_entry entry = {.nest = nest, .fingerprint = "0123abcd", .has_recipe = true, .note = note};
  assert_null(recipe_parse(a, "jam(i,U)", &entry.recipe));
  recipe_set_value(a, &entry.recipe, "U", size);
  params changes = {0};
  PUSH(a, changes.entries, entry);
  return params_update(a, path, &changes);
}

TEST(files_as_people_save_them_read_alike) {
  static const char *const texts[] = {
      ENTRY("recipe = \"jam(i,U); lanes(j)\"; values = { U = 4; };"),
      "\xef\xbb\xbf" ENTRY("recipe = \"jam(i,4); lanes(j)\";\r\n") " # no last newline",
      ENTRY("Recipe = [ \"jam(i,U)\", \"lanes(j)\" ]; VALUES = { u = 4.0; };"),
      ENTRY("recipe : ( \"jam(i,U);\", \"lanes(j)\" ), values = { U = \"4\" }"),
      "# old Mac\rversion = 1.0\rnests = ({nest = \"m.c:f:1\" recipe = \"jam(i,4);lanes(j)\"})\r",
  };
  for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
    write_text(texts[i]);
    assert_string_equal(recipe_of("m.c:f:1"), "jam(i,4); lanes(j)");
  }
}

TEST(mistakes_are_named_with_their_line) {
  static const char *const cases[][2] = {
      {"", "p.cfg:1: the file lacks its format version"},
      {"\nversion = 2; future = 1;", "p.cfg:2: this file has format version 2"},
      {"version = 1;\nnest = ();", "p.cfg:2: unknown setting 'nest'; did you mean 'nests'?"},
      {"version = 1;\nnests = { };", "p.cfg:2: nests must be a list"},
      {"version = 1;\nnests = ( 3 );", "p.cfg:2: an entry must be a group"},
      {"version = 1;\nnests = ( { } );", "p.cfg:2: this entry lacks nest"},
      {"version = 1;\nnests = ( { nest = \"src/m.c:f:1\"; } );", "p.cfg:2: 'src/m.c:f:1' is not"},
      {"version = 1;\nnests = (", "at the end of the file"},
      {"version =\u00a01;", "p.cfg:1: syntax error at a no-break space"},
      {"version = 1;\n @include \"other\"", "p.cfg:2: @include"},
      {ENTRY("recipe = off;"), "p.cfg:4: syntax error in 'recipe = off;"},
      {ENTRY("recipe = 3;"), "p.cfg:4: a recipe must be text"},
      {ENTRY("recipe = \"lane(j)\";"), "p.cfg:4: unknown transformation 'lane'"},
      {ENTRY("recipe = \"off\"; RECIPE = \"none\";"), "p.cfg:4: 'RECIPE' is set twice"},
      {ENTRY("fingerprint = \"12345\";"), "p.cfg:4: '12345' is not a fingerprint"},
      {ENTRY("values = [ 1 ];"), "p.cfg:4: values must be a group"},
      {ENTRY("values = { U = 4.5; };"), "p.cfg:4: U must be a whole number"},
      {ENTRY("values = { U = true; };"), "p.cfg:4: U must be a whole number"},
      {ENTRY("values = { U = 4294967300; };"), "p.cfg:4: a number here is beyond"},
      {ENTRY("}, { nest = \"m.c:f:1\";"), "p.cfg:4: m.c:f:1 already has an entry, at line 3"},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    write_text(cases[i][0]);
    assert_text_holds(read_error(), cases[i][1]);
  }
  write_bytes("\xff\xfev\0e\0", 6);
  assert_text_holds(read_error(), "save it as UTF-8");
  assert_int_equal(truncate("p.cfg", PARAMS_MAX_BYTES + 1), 0);
  assert_text_holds(read_error(), "larger than the limit");
}

TEST(any_text_survives_writing) {
  static const char nest[] = "a \"b\\ é.cc:S::operator():1.2", note[] = "}) # /*\n@include \"x\"";
  unlink("p.cfg");
  assert_null(update("p.cfg", nest, note, 2));
  assert_null(update("p.cfg", "m.c:f:1", NULL, 3));
  assert_null(update("p.cfg", nest, note, 4));
  assert_int_equal(read_back().entries.count, 2);
  assert_string_equal(read_back().entries.at[0].note, note);
  assert_string_equal(read_back().entries.at[0].fingerprint, "0123abcd");
  assert_string_equal(recipe_of(nest), "jam(i,4)");
  assert_string_equal(recipe_of("m.c:f:1"), "jam(i,3)");
}

TEST(updates_keep_other_entries_and_comments) {
#define HEAD "# mine {\nnests = ( /* ) */ { nest = \"m.c:g:1\"; /* } */ recipe = \"OFF\" },\n"
  write_text(HEAD "{ nest = \"m.c:f:1\"; values = { U = 9; } } // last )\n); version = 1; # end");
  assert_null(update("p.cfg", "m.c:f:1", NULL, 2));
  assert_null(update("p.cfg", "m.c:h:1", NULL, 3));
  assert_text_holds(contents(), HEAD);
  assert_text_holds(contents(), "// last )\n");
  assert_text_holds(contents(), "version = 1; # end\n");
  assert_string_equal(recipe_of("m.c:f:1"), "jam(i,2)");
  assert_string_equal(recipe_of("m.c:h:1"), "jam(i,3)");
}

TEST(updates_keep_the_users_space) {
  write_text("version = 1; definitions = [\"define two(L) { jam(L,2) }\"];\n"
             "nests = ({ nest = \"m.c:f:1\"; recipe = (\"any(two(i),none)\", \"lanes(j)\"); });");
  for (long size = 3; size <= 4; size++) {
    assert_null(update("p.cfg", "m.c:f:1", NULL, size));
    assert_string_equal(read_back().entries.at[0].space_text, "any(two(i),none); lanes(j)");
  }
  assert_string_equal(recipe_of("m.c:f:1"), "jam(i,4)");
}

TEST(updates_keep_links_and_permissions) {
  write_text("version = 1;");
  assert_int_equal(chmod("p.cfg", 0640) || symlink("p.cfg", "link"), 0);
  assert_null(update("link", "m.c:f:1", NULL, 2));
  assert_int_equal(unlink("link"), 0);
  struct stat status;
  assert_int_equal(stat("p.cfg", &status), 0);
  assert_int_equal(status.st_mode & 0777, 0640);
  assert_string_equal(recipe_of("m.c:f:1"), "jam(i,2)");
}

TEST(failed_updates_lose_nothing) {
  write_text("version = 1; oops");
  assert_text_holds(update("p.cfg", "m.c:f:1", NULL, 2), "syntax error");
  assert_string_equal(contents(), "version = 1; oops");
  write_text("version = 1;");
  assert_text_holds(update("p.cfg", "nameless", NULL, 2), "not a nest's name");
  assert_string_equal(contents(), "version = 1;");
  assert_text_holds(update("absent/p.cfg", "m.c:f:1", NULL, 2), "No such file");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(files_as_people_save_them_read_alike),
      cmocka_unit_test(mistakes_are_named_with_their_line),
      cmocka_unit_test(any_text_survives_writing),
      cmocka_unit_test(updates_keep_other_entries_and_comments),
      cmocka_unit_test(updates_keep_the_users_space),
      cmocka_unit_test(updates_keep_links_and_permissions),
      cmocka_unit_test(failed_updates_lose_nothing),
  };
  return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}

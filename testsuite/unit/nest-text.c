#include "nests.h"

#include <glob.h>

static char *replaced(arena *a, const char *text, const char *old, const char *new) {
  const char *at = strstr(text, old);
  assert_non_null(at);
  return arena_printf(a, "%.*s%s%s", (int)(at - text), text, new, at + strlen(old));
}

static void assert_prints_as(arena *a, const char *text, const char *expected) {
  nest *n = parse_nest(a, text);
  assert_string_equal(nest_text(n, n->root), expected);
  nest_release(n);
}

TEST(every_file_prints_as_it_was_read) {
  arena *a = arena_new();
  glob_t files;
  assert_int_equal(glob(NESTS "/*.nest", 0, NULL, &files), 0);
  for (size_t i = 0; i < files.gl_pathc; i++) {
    const char *text = read_nest_text(a, replaced(a, basename(files.gl_pathv[i]), ".nest", ""));
    assert_prints_as(a, text, text);
  }
  globfree(&files);
  arena_free(a);
}

TEST(layout_and_case_do_not_matter) {
  arena *a = arena_new();
  const char *clean = read_nest_text(a, "slant");
  char *text =
      replaced(a, clean, "nest 1 trapping\n", "\xEF\xBB\xBF# a\r\n\r\nNEST\t1 Trapping\r\n");
  text = replaced(a, text, "(8 +8 v3) (", "( 8 8 V3 )(");
  text[strlen(text) - 1] = '\0';
  assert_prints_as(a, text, clean);
  arena_free(a);
}

TEST(mistakes_are_named_with_their_lines) {
  static const struct {
    const char *old, *new, *message;
  } edits[] = {
      {"nest 1", "nest 2", "line 1: the format is version 2"},
      {"input 0 i32", "input 0 i33", "line 2: expected a type, found 'i33'"},
      {"input 1", "input 2", "line 3: expected '1', found '2'"},
      {"input 0 i32", "input 0 i32 x", "line 2: expected the end of the line, found 'x'"},
      {"input i32 0", "input i32 3", "line 5: there is no input 3"},
      {"input i32 0", "input i64 0", "line 5: input 0 is not i64"},
      {"constant i64 8", "constant i64 0", "invariant %4 is the same as %3"},
      {"constant i64 8", "constant u8 256", "256 does not fit in u8"},
      {"constant i64 8", "constant i64 99999999999999999999", "is not between"},
      {"v3 counter", "v3 floor (0 +1 v3) / 2", "there is no variable v3"},
      {"v3 counter", "v3 floor (0 +1 v1) / 0", "the divisor 0 is not between"},
      {"v3 counter", "v3 floor (0 +1 v1) / 2", "v3 is not a free counter"},
      {"loop j v3", "loop j v1", "v1 is not a free counter"},
      {"loop j", "loop I", "there is already a loop I"},
      {"  loop j v3 line 14\n", "", "v3 has no value here"},
      {"(8 +8 v3)", "(8 +2000000000000000000 v3)", "a number beyond 2^60"},
      {"(8 +8 v3) ", "", "a takes 2 subscripts, not 1"},
      {"ref 1 @1", "ref 1 @2", "there is no array @2"},
      {"load f64 1", "load f64 3", "there is no ref 3"},
      {"load f64 1", "index i64 0", "there is no index 0"},
      {"add f64 %3 %1", "add f64 %4 %1", "there is no operation %4"},
      {"add f64 %3 %1", "add f64 %3", "add takes 2 arguments"},
      {"add f64", "add f32", "add f32 cannot take %3, which is f64"},
      {"_ %4", "_ %4 if %0", "the guard %0 is not bool"},
      {" written", "", "a is not marked as written"},
      {"store f64 2 _ %4", "negate f64 %4", "stores nothing"},
      {"  end\n", "", "loop i has no end"},
      {"  end\n", "end\nend\n", "no loop is open"},
      {"  end\n", "end\nop %0\n", "'op' must follow a statement"},
      {"  end\n", "variable v6 counter\n", "'variable' must come before the loops"},
  };
  arena *a = arena_new();
  const char *clean = read_nest_text(a, "slant");
  for (size_t i = 0; i < sizeof edits / sizeof *edits; i++) {
    nest *n = NULL;
    assert_text_holds(nest_parse(a, replaced(a, clean, edits[i].old, edits[i].new), &n),
                      edits[i].message);
    assert_null(n);
  }
  arena_free(a);
}

TEST(a_huge_text_is_refused) {
  arena *a = arena_new();
  nest *n = NULL;
  assert_text_holds(nest_parse(a, arena_printf(a, "%5000000s", ""), &n), "over 4 MiB");
  arena_free(a);
}

/* Returns whether the text is a nest, whose own text must then be stable. */
static bool is_read(const char *text) {
  arena *a = arena_new();
  nest *n = NULL;
  const char *mistake = nest_parse(a, text, &n);
  if (mistake)
    assert_text_holds(mistake, "line ");
  else
    assert_prints_as(a, nest_text(n, n->root), nest_text(n, n->root));
  nest_release(n);
  arena_free(a);
  return !mistake;
}

TEST(damaged_texts_are_refused_or_read_whole) {
  arena *a = arena_new();
  char *text = read_nest_text(a, "slant");
  for (char *c = text; c[1]; c++) {
    char own = *c;
    for (const char *other = "09 \n(_"; *other; other++) {
      *c = *other;
      is_read(text);
    }
    *c = '\0';
    assert_false(is_read(text));
    *c = own;
  }
  arena_free(a);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_file_prints_as_it_was_read),
      cmocka_unit_test(layout_and_case_do_not_matter),
      cmocka_unit_test(mistakes_are_named_with_their_lines),
      cmocka_unit_test(a_huge_text_is_refused),
      cmocka_unit_test(damaged_texts_are_refused_or_read_whole),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

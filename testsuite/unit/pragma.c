/* Pragmas without a compiler: the scanner of Fortran, and which loop gets what. */
#include "unit.h"

#include "recipe/pragma.h"

static arena *a;

/* Loops i at line 10, j inside it at line 11, and i again at line 20, of a function from line 5. */
static pragma_function bind_function(pragma_unit *u) {
  pragma_function f = {.place = 5, .end = 30};
  PUSH(a, f.loops, (pragma_loop){"i", -1, 10, 15, 10, .last_line = 15});
  PUSH(a, f.loops, (pragma_loop){"j", 0, 11, 15, 11, .last_line = 15});
  PUSH(a, f.loops, (pragma_loop){"i", -1, 20, 22, 20, .last_line = 22});
  pragma_bind(u, &f);
  pragma_finish(u);
  return f;
}

static void add(pragma_unit *u, int line, const char *text) { pragma_add(u, text, line, line); }

static void assert_loop_has(const pragma_function *f, int loop, const char *text) {
  assert_string_equal(recipe_text(a, &f->loops.at[loop].recipe, false), text);
}

/* The directives of a Fortran text, one after the other. */
static const char *scanned(const char *text, bool fixed_form) {
  pragma_unit u = {.arena = a};
  const char *all = "";
  pragma_scan_fortran(&u, text, fixed_form);
  EACH (p, u.pragmas)
    all = arena_printf(a, "%s[%s]", all, p->error ? p->error : recipe_text(a, &p->recipe, false));
  return all;
}

TEST(sentinels_follow_the_source_form) {
  static const char text[] = "c$cmic jam(i,2)\n*$XLANG jam(i,3)\n  !$cmic jam(i,4) ! why\n"
                             "x = 1 !$cmic jam(i,5)\n!$cmicro jam(i,6)\n!$omp do";
  assert_string_equal(scanned(text, true), "[@1 jam(i,2)][@2 jam(i,3)][@3 jam(i,4)]");
  assert_string_equal(scanned(text, false), "[@3 jam(i,4)]");
}

TEST(directives_continue) {
  assert_string_equal(scanned("\xef\xbb\xbf!$cmic ja&\r\n!$cmic&m(i, &\r\n\r\n!$cmic 2)", false),
                      "[@1 jam(i,2)]");
  assert_string_equal(scanned("c$xlang jam(i,\nc$xlang+ 2)\n", true), "[@1 jam(i,2)]");
  assert_text_holds(scanned("!$cmic jam(i, &\n2)\n", false), "does not start with its sentinel");
}

TEST(names_are_tied_to_lines) {
  pragma_unit u = {.arena = a};
  add(&u, 1, "parameter T [8,4]");
  add(&u, 2, "parameter UNUSED [1:9]");
  add(&u, 8, "tile1D(J,jj,T); unroll(jj.2,2); jam(i.t,2)");
  add(&u, 9, "independent");
  add(&u, 19, "off");
  pragma_function f = bind_function(&u);
  assert_loop_has(&f, 0,
                  "parameter T [4,8]; @9 independent(i@10); @8 tile(j@11,T) as(jj); "
                  "unroll(jj.2,2); jam(i@10.t,2)");
  assert_false(f.loops.at[1].recipe.stated);
  assert_loop_has(&f, 2, "off");
}

TEST(sections_end_at_the_next_one) {
  pragma_unit u = {.arena = a};
  add(&u, 9, "dependence(7,3)");
  add(&u, 12, "section 7");
  add(&u, 14, "section(3)");
  add(&u, 17, "section 4");
  pragma_function f = bind_function(&u);
  assert_loop_has(&f, 1, "@9 dependence(7,3); @12 section(7,12,13); @14 section(3,14,15)");
  assert_text_holds(u.pragmas.at[3].warning, "inside a loop");
}

TEST(a_claim_does_not_leave_its_block) {
  pragma_unit u = {.arena = a};
  add(&u, 6, "independent");
  pragma_see_block_end(&u, 8);
  assert_int_equal(bind_function(&u).loops.at[0].recipe.facts.count, 0);
  assert_non_null(u.pragmas.at[0].warning);
}

TEST(a_name_that_one_instance_knows_is_no_error) {
  pragma_unit u = {.arena = a};
  pragma_function without_j = {.place = 5, .end = 30};
  PUSH(a, without_j.loops, (pragma_loop){"i", -1, 10, 15, 10, .last_line = 15});
  add(&u, 8, "unroll(j,2)");
  pragma_bind(&u, &without_j);
  assert_text_holds(u.pragmas.at[0].error, "unknown loop 'j'");
  bind_function(&u);
  assert_null(u.pragmas.at[0].error);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(sentinels_follow_the_source_form),
      cmocka_unit_test(directives_continue),
      cmocka_unit_test(names_are_tied_to_lines),
      cmocka_unit_test(sections_end_at_the_next_one),
      cmocka_unit_test(a_claim_does_not_leave_its_block),
      cmocka_unit_test(a_name_that_one_instance_knows_is_no_error),
  };
  a = arena_new();
  int failed = cmocka_run_group_tests(tests, NULL, NULL);
  arena_free(a);
  return failed;
}

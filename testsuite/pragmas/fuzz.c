/* libFuzzer's target. Each input is read as a recipe, as a C file's pragmas, and as Fortran in both
   forms. Whatever is accepted must print as a text that reads back the same. */
#include "recipe/pragma.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_round_trip(arena *a, const recipe *r, bool is_bound) {
  const char *text = recipe_text(a, r, false);
  recipe again = {0};
  const char *error = recipe_parse_in(a, text, &(recipe_scope){.is_bound = is_bound}, &again);
  if (!error && strcmp(text, recipe_text(a, &again, false)) == 0)
    return;
  fprintf(stderr, "%s\nreads back as\n%s\n", text, error ? error : recipe_text(a, &again, false));
  abort();
}

static void check_ranges(const recipe *r) {
  EACH (range, r->ranges) {
    long last = range_count(range) - 1;
    if (range_at(range, 0) != range->low || range_at(range, last) > range->high ||
        range_index(range, range_at(range, last)) != last)
      abort();
  }
}

/* A line such as "2j" is a loop at depth 2 with the counter j. */
static void add_loop(arena *a, pragma_function *f, const char *line, int number) {
  int parent = f->loops.count - 1, depth = 0;
  for (int outer = parent; outer >= 0; outer = f->loops.at[outer].parent)
    depth++;
  for (; depth >= *line - '0'; depth--)
    parent = f->loops.at[parent].parent;
  int length = (int)strspn(line + 1, "ijk_2");
  PUSH(a, f->loops,
       (pragma_loop){.counter =
                         length && line[1] > '_' ? arena_printf(a, "%.*s", length, line + 1) : NULL,
                     .parent = parent,
                     .place = number,
                     .line = number});
  for (int outer = f->loops.count - 1; outer >= 0; outer = f->loops.at[outer].parent)
    f->loops.at[outer].end = f->loops.at[outer].last_line = number + 2;
}

static void read_lines(pragma_unit *u, pragma_function *f, const char *text, bool as_pragmas) {
  char *rest = arena_printf(u->arena, "%s", text);
  for (char *line; (line = strsep(&rest, "\n"));) {
    int number = (int)++f->end;
    bool is_loop = *line >= '1' && *line <= '4';
    if (is_loop)
      add_loop(u->arena, f, line, number);
    if (as_pragmas && is_loop)
      pragma_see_loop(u, number);
    else if (as_pragmas && *line == '}')
      pragma_see_block_end(u, number);
    else if (as_pragmas)
      pragma_add(u, line, number, number);
  }
}

enum { C, FREE_FORM, FIXED_FORM, LANGUAGES };

static void check_pragmas(arena *a, const char *text, int language) {
  pragma_unit u = {.arena = a};
  pragma_function f = {.place = 2};
  if (language != C)
    pragma_scan_fortran(&u, text, language == FIXED_FORM);
  read_lines(&u, &f, text, language == C);
  pragma_bind(&u, &f);
  pragma_finish(&u);
  EACH (loop, f.loops)
    check_round_trip(a, &loop->recipe, true);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  arena *a = arena_new();
  const char *text = arena_printf(a, "%.*s", (int)size, (const char *)data);
  recipe r = {0};
  if (!recipe_parse(a, text, &r)) {
    check_round_trip(a, &r, false);
    check_ranges(&r);
  }
  for (int language = C; language < LANGUAGES; language++)
    check_pragmas(a, text, language);
  arena_free(a);
  return 0;
}

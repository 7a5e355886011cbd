/* The nests of testsuite/nests/loops.c, and recipes applied to them, without GCC. */
#ifndef CMIC_TESTSUITE_NESTS_H
#define CMIC_TESTSUITE_NESTS_H

#include "unit.h"

#include "nest/text.h"
#include "transform/transform.h"

#include <stdio.h>
#include <stdlib.h>

static inline char *read_nest_text(arena *a, const char *name) {
  FILE *file = fopen(arena_printf(a, "%s/%s.nest", NESTS, name), "r");
  assert_non_null(file);
  char *text = NULL;
  size_t room = 0;
  assert_true(getdelim(&text, &room, '\0', file) > 0);
  fclose(file);
  char *kept = arena_printf(a, "%s", text);
  free(text);
  return kept;
}

static inline nest *parse_nest(arena *a, const char *text) {
  nest *n = NULL;
  const char *mistake = nest_parse(a, text, &n);
  if (mistake)
    fail_msg("%s", mistake);
  return n;
}

static inline nest *load_nest(const char *name) {
  arena *a = arena_new();
  return parse_nest(a, read_nest_text(a, name));
}

static inline void free_nest(nest *n) {
  nest_release(n);
  arena_free(n->arena);
}

/* A copy of the nest's tree, to be transformed for AVX2. */
static inline schedule schedule_of(nest *n) {
  machine m = machine_describe(SIMD_AVX2, false, 0, 0);
  return (schedule){n, tree_clone(n, n->root), arena_copy(n->arena, &m, sizeof m), false};
}

static inline const char *apply_text(schedule *s, const char *text) {
  recipe r = {0};
  assert_null(recipe_parse(s->nest->arena, text, &r));
  return schedule_recipe(s, &r);
}

#endif

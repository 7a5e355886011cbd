#include "lift/lifter.h"

#include "nest/footprint.h"
#include "nest/tree.h"

#include <ctype.h>
#include <string.h>

enum { MAX_SOURCE_DEPTH = 12, LIFT_WORK = 400000 };

void lift_refuse(lifter *l, int line, const char *text) {
  if (!l->refusal.text)
    l->refusal = (refusal){text, line};
}

const source_op *lift_op(const lifter *l, int at) { return &l->source->ops.at[at]; }

const char *lift_name(lifter *l, const char *wanted) {
  char *stem = arena_printf(l->arena, "%s%s", isalpha((unsigned char)*wanted) ? "" : "x", wanted);
  for (char *c = stem; *c; c++)
    *c = isalnum((unsigned char)*c) ? *c : '_';
  for (int number = 1;; number++) {
    char *name = number > 1 ? arena_printf(l->arena, "%s_%d", stem, number) : stem;
    char *key = arena_printf(l->arena, "%s", name);
    for (char *c = key; *c; c++)
      *c = (char)tolower((unsigned char)*c);
    if (!table_slot(l->arena, &l->names, key, strlen(key))->number++)
      return name;
  }
}

static int depth_of(const source *s, int loop) {
  return loop == TOP_LEVEL ? 0 : 1 + depth_of(s, s->loops.at[loop].parent);
}

static void lift_loops(lifter *l) {
  const source *s = l->source;
  for (int loop = 0; loop < s->loops.count; loop++)
    if (depth_of(s, loop) > MAX_SOURCE_DEPTH)
      lift_refuse(l, s->loops.at[loop].line, "it is over the budget of 12 levels of loops");
  lift_checks(l, s->ops.count);
  for (int loop = 0; loop < s->loops.count && !l->refusal.text; loop++)
    lift_loop(l, loop);
}

static void check_result(lifter *l) {
  nest *n = l->nest;
  int line = l->source->loops.at[0].line;
  const memref *unbounded = footprint_find_unbounded(n);
  if (unbounded)
    lift_refuse(l, unbounded->line,
                arena_printf(l->arena,
                             "an address in %s depends on values that the nest changes, so overlap "
                             "with other arrays cannot be ruled out; declare the pointers restrict",
                             n->arrays.at[unbounded->array].name));
  if (!tree_height(n->root))
    lift_refuse(l, line, "it computes nothing but its counters");
  if (solver_exhausted(n) || n->variables.count > PRIME / 2)
    lift_refuse(l, line, "its analysis is over the budget; split it into smaller nests");
}

nest *lift_source(const source *s, float_rules rules, refusal *why) {
  arena *a = s->arena;
  nest *n = nest_new(a);
  lifter l = {.arena = a,
              .source = s,
              .nest = n,
              .ops = NEW_ARRAY(a, op_facts, s->ops.count),
              .loops = NEW_ARRAY(a, loop_facts, s->loops.count)};
  n->trapping_math = rules.trapping;
  EACH (type, s->inputs)
    PUSH(a, n->inputs, *type);
  EACH (function, s->functions)
    PUSH(a, n->functions, *function);
  solver_allow(n, LIFT_WORK);
  n->guessed = s->guessed;
  lift_loops(&l);
  if (!l.refusal.text)
    lift_statements(&l, rules);
  if (!l.refusal.text) {
    lift_record_needs(&l);
    lift_flat_loops(&l);
    lift_temporaries(&l);
    lift_sure_loads(n);
    lift_expectations(n);
    lift_check_stops(&l);
    check_result(&l);
  }
  *why = l.refusal;
  if (!why->text)
    return n;
  nest_release(n);
  return NULL;
}

#include "tuner/replan.h"

#include "nest/capture.h"
#include "nest/text.h"
#include "plan/decide.h"
#include "plan/planner.h"

enum { RANKS = 4 };

machine replan_machine(const codelet_set *set, const calibration *measured) {
  isa found = 0;
  while (found < SIMD_COUNT - 1 &&
         strcmp(machine_describe(found, false, 0, 0).name, set->target) != 0)
    found++;
  if (found == SIMD_AVX2 && codelet_set_dispatches(set) && set->codelets.at[0].captured.has_avx512)
    found = SIMD_AVX512;
  machine m = machine_describe(found, true, 0, 0);
  calibration_apply(measured, &m);
  return m;
}

const char *replan_lower(arena *a, const char *text, const char *steps, const machine *m,
                         program *result) {
  request asked = {.has_recipe = true};
  nest *n = NULL;
  const char *wrong = recipe_parse(a, steps, &asked.recipe) ?: nest_parse(a, text, &n);
  if (wrong)
    return wrong;
  platform *where = arena_copy(a, &(platform){.host = *m}, sizeof *where);
  PUSH(a, where->targets, *m);
  decision made = decide(n, where, &(settings){0}, &(identity){0}, &asked);
  wrong = made.rejected ?: made.reason;
  if (wrong)
    nest_release(n);
  else
    *result = made.program;
  return wrong;
}

void replan_free(arena *a, const program *p) {
  if (p->guard)
    nest_release((nest *)p->guard->nest);
  arena_free(a);
}

void replan_add(arena *a, recipes *candidates, const recipe *r) {
  const char *text = recipe_text(a, r, true);
  EACH (known, *candidates)
    if (strcmp(text, recipe_text(a, known, true)) == 0)
      return;
  PUSH(a, *candidates, *r);
}

/* A parameter that is no size, such as an offset, keeps its usual value. */
static const double *real_sizes(nest *n, const snapshot_header *call) {
  const double *usual = shape_usual_sizes(n);
  const long *invariants = capture_invariants(n, call->values, call->value_count);
  double *sizes = arena_copy(n->lasting, usual, sizeof *usual * n->parameter_count);
  for (int v = 0; v < n->parameter_count; v++)
    if (n->variables.at[v].kind == VARIABLE_PARAMETER && usual[v] > 1)
      sizes[v] = (double)CLAMP(invariants[n->variables.at[v].invariant], 1, 1L << 30);
  return sizes;
}

/* The recipe, free of the nest's memory. */
static recipe lasting_copy(arena *a, const recipe *from) {
  recipe r = {0};
  recipe_parse(a, recipe_text(a, from, false), &r);
  EACH (p, from->parameters)
    PUSH(a, r.parameters,
         (recipe_parameter){arena_printf(a, "%s", p->name), p->value, p->low, p->high, p->step});
  return r;
}

void replan_add_candidates(arena *a, const codelet_set *set, const calibration *measured,
                           recipes *candidates) {
  const codelet *heaviest = set->codelets.at;
  machine m = replan_machine(set, measured);
  arena *passing = arena_new();
  nest *n = NULL;
  if (!nest_parse(passing, set->sources.at[heaviest->source].text, &n)) {
    const double *sizes = real_sizes(n, &heaviest->captured);
    for (int rank = 0; rank < RANKS; rank++) {
      plan found = planner_search(n, &m, sizes, rank);
      recipe r = lasting_copy(a, &found.recipe);
      if (r.steps.count)
        replan_add(a, candidates, &r);
    }
    nest_release(n);
  }
  arena_free(passing);
}

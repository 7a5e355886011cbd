#include "tuner/search/replan.h"

#include "nest/capture.h"
#include "nest/text.h"
#include "nest/vouch.h"
#include "plan/decide.h"

enum { FIRST_OUTLOOKS = 3, SOLVER_WORK = 1200000 };

planning replan_subject(const description *nest, const codelet_set *set,
                        const calibration *measured) {
  const codelet *heaviest = set ? set->codelets.at : NULL;
  isa found = 0;
  while (found < SIMD_COUNT - 1 &&
         g_strcmp0(machine_describe(found, false, 0, 0).name, nest->target) != 0)
    found++;
  if (found == SIMD_AVX2 && set && codelet_set_dispatches(set) && heaviest->captured.has_avx512)
    found = SIMD_AVX512;
  planning subject = {set ? set->sources.at[heaviest->source].text : nest->text,
                      machine_describe(found, true, 0, 0), set ? &heaviest->captured : NULL};
  calibration_apply(measured, &subject.machine);
  return subject;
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

/* The plugin wrote the text, and its version has been checked. */
planner replan_open(const planning *subject) {
  nest *n = NULL;
  const char *wrong = nest_parse(arena_new(), subject->text, &n);
  if (wrong)
    g_error("%s", wrong);
  vouch_mark(n);
  solver_allow(n, SOLVER_WORK);
  const double *sizes = subject->call ? real_sizes(n, subject->call) : shape_usual_sizes(n);
  return planner_new(model_new(n, &subject->machine, sizes), LONG_MAX);
}

void replan_close(const planner *p) {
  arena *a = p->nest->arena;
  nest_release(p->nest);
  arena_free(a);
}

plan replan_apply(planner *p, const recipe *r) {
  return draft_finish(&(draft){p, &(plan){.root = p->nest->root}, *r});
}

bool replan_is_legal(const planning *subject, const recipe *r) {
  planner p = replan_open(subject);
  bool is_legal = replan_apply(&p, r).root != NULL;
  replan_close(&p);
  return is_legal;
}

double replan_cycles(const planning *subject, const recipe *r) {
  planner p = replan_open(subject);
  double cycles = draft_cost(&(draft){&p, &(plan){.root = p.nest->root}, *r});
  replan_close(&p);
  return cycles;
}

recipe replan_copy(arena *a, const recipe *from) {
  recipe r = {0};
  if (from->steps.count)
    recipe_parse(a, recipe_text(a, from, false), &r);
  EACH (step, r.steps)
    EACH (argument, step->arguments) {
      const recipe_parameter *p =
          argument->name ? recipe_find_parameter(from, argument->name) : NULL;
      if (p && strcmp(p->name, argument->name) == 0 && !recipe_find_parameter(&r, p->name))
        PUSH(a, r.parameters,
             (recipe_parameter){argument->name, p->value, p->low, p->high, p->step});
    }
  return r;
}

/* Small caches call for tiles and packs, vast ones for the best inner loop, and many registers for
   large blocks. */
static const struct {
  int rank;
  double cache_scale, register_scale;
} outlooks[REPLAN_OUTLOOKS] = {{0, 1, 1},    {1, 1, 1}, {2, 1, 1}, {0, 0.125, 1},
                               {0, 1024, 1}, {3, 1, 1}, {0, 1, 2}, {1, 0.125, 1}};

recipe replan_outlook(arena *a, const planning *subject, int outlook) {
  machine m = subject->machine;
  for (cache_level *cache = m.caches; cache < m.caches + CACHE_LEVELS; cache++)
    cache->bytes = (long)(outlooks[outlook].cache_scale * (double)cache->bytes);
  m.registers = (int)(outlooks[outlook].register_scale * m.registers);
  planner p = replan_open(subject);
  plan found = planner_search(p.nest, &m, p.model.parameters, outlooks[outlook].rank);
  recipe r = replan_copy(a, &found.recipe);
  replan_close(&p);
  return r;
}

static bool is_listed(arena *a, recipes candidates, const recipe *r) {
  const char *text = recipe_text(a, r, true);
  EACH (known, candidates)
    if (strcmp(text, recipe_text(a, known, true)) == 0)
      return true;
  return false;
}

recipes replan_candidates(arena *a, const description *nest, const planning *subject) {
  recipes candidates = nest->candidates;
  CLONE_LIST(a, candidates);
  for (int i = 0; !nest->steered && candidates.count && i < FIRST_OUTLOOKS; i++) {
    recipe r = replan_outlook(a, subject, i);
    if (r.steps.count && !is_listed(a, candidates, &r))
      PUSH(a, candidates, r);
  }
  return candidates;
}

#include "plan/decide.h"

#include "nest/vouch.h"
#include "plan/parts.h"
#include "plan/sizes.h"
#include "plan/space.h"
#include "plan/stress.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PLANS = 64, WORK_PER_INSTRUCTION = 200 };

enum { MOST_OPERATIONS_TWICE = 300, MOST_OPERATIONS_THRICE = 60 };

/* The model is rough; a plan must promise this much before it is trusted to gain anything. */
static const double least_gain = 1.25;
static const double least_gain_in_cache = 1.5;

static plan follow(nest *n, const machine *m, const recipe *r, decision *d) {
  space_result found = space_explore(n, m, r, 1);
  EACH (refusal, found.refusals)
    notice_add(n->arena, &d->notices, refusal->line, refusal->text);
  if (!found.plans.count)
    d->rejected = found.refusals.at[0].text;
  return found.plans.count ? found.plans.at[0] : (plan){0};
}

/* The model's plan with the user's values for its sizes. */
static plan with_values(nest *n, const machine *m, plan chosen, const recipe *values, decision *d) {
  recipe r = chosen.recipe;
  CLONE_LIST(n->arena, r.parameters);
  EACH (value, values->parameters) {
    if (!recipe_find_parameter(&r, value->name)) {
      d->rejected = arena_printf(n->arena, "there is no size %s in %s", value->name,
                                 recipe_text(n->arena, &r, false));
      return chosen;
    }
    recipe_set_value(n->arena, &r, value->name, value->value);
  }
  plan changed = follow(n, m, &r, d);
  return changed.root ? changed : chosen;
}

static void list_space(nest *n, const machine *m, const baseline *compiled, const recipe *space,
                       decision *d) {
  space_result found = space->off ? (space_result){0} : space_explore(n, m, space, MOST_PLANS);
  d->steered = space->off || found.plans.count;
  d->candidates.count = d->steered ? 0 : d->candidates.count;
  EACH (p, found.plans)
    PUSH(n->arena, d->candidates,
         (candidate){p->recipe,
                     sizes_gain(&(contest){n, m, p->root, compiled}, shape_usual_sizes(n)).cycles});
}

static unsigned long mix_seed(unsigned long seed, const identity *name) {
  return (seed + 1) * 0x9e3779b97f4a7c15U ^ strtoul(name->key + 1, NULL, 16) * 0x2545f491U;
}

typedef struct {
  nest *nest;
  const settings *options;
  const identity *name;
  const request *asked;
  baseline compiled;
  decision *decision;
  version_list versions;
  bool hopeless; /* the search found nothing that could stand for a part that gains */
} chooser;

static void add_version(chooser *c, const machine *m, const plan *chosen, size_test sizes) {
  PUSH(c->nest->arena, c->versions, (version){m, chosen->root, sizes});
}

/* Without one of these steps a kernel is scalar code in the source's order, which GCC does as well.
 */
static bool reorders(const recipe *r) {
  static const char *const verbs[] = {"lanes", "jam", "order", "tile", "pack"};
  EACH (step, r->steps)
    for (size_t i = 0; i < sizeof verbs / sizeof *verbs; i++)
      if (strcmp(step->verb, verbs[i]) == 0)
        return true;
  return false;
}

static bool is_worth_it(const contest *match, const plan *chosen, const double *parameters,
                        double more) {
  estimate gain = sizes_gain(match, parameters);
  return reorders(&chosen->recipe) && gain.cycles >= 1 &&
         (gain.cycles >= more * least_gain || gain.compute >= more * least_gain_in_cache);
}

/* The model's plan, and a second one if that is no good for sizes that are common. */
static plan add_planned(chooser *c, const machine *m, bool is_last) {
  const double for_second_version = 1.3;
  const double for_a_part = 0.86;
  const double for_unclear = 2.5;
  nest *n = c->nest;
  const double *usual = shape_usual_sizes(n);
  const double *neglected = NULL;
  plan chosen = planner_search(n, m, usual, 0);
  contest match = {n, m, chosen.root, &c->compiled};
  if (c->options->describe && is_last && chosen.recipe.steps.count)
    PUSH(n->arena, c->decision->candidates,
         (candidate){chosen.recipe, sizes_gain(&match, usual).cycles});
  c->decision->reason = directions_prefer_gcc(n, c->name);
  if (c->decision->reason)
    return (plan){0};
  if (!is_worth_it(&match, &chosen, usual, parts_are_clearer(n) ? for_unclear : 1)) {
    c->hopeless = !solver_exhausted(n) && !is_worth_it(&match, &chosen, usual, for_a_part);
    return (plan){0};
  }
  size_test sizes = sizes_test(&match, usual, &neglected);
  if (!c->asked->has_recipe && c->asked->recipe.parameters.count)
    chosen = with_values(n, m, chosen, &c->asked->recipe, c->decision);
  add_version(c, m, &chosen, sizes);
  if (!neglected || !is_last || tree_size(n, chosen.root) > MOST_OPERATIONS_TWICE)
    return chosen;
  plan second = planner_search(n, m, neglected, 0);
  match.root = second.root;
  if (is_worth_it(&match, &second, neglected, for_second_version))
    add_version(c, m, &second, sizes_test(&match, neglected, &(const double *){NULL}));
  return chosen;
}

static plan add_versions(chooser *c, const machine *m, bool is_last) {
  nest *n = c->nest;
  bool stressed = c->options->stress;
  plan chosen = c->asked->has_recipe ? follow(n, m, &c->asked->recipe, c->decision) : (plan){0};
  if (!chosen.root && !stressed)
    return add_planned(c, m, is_last);
  if (!chosen.root)
    chosen = stress_plan(n, m, mix_seed(c->options->seed, c->name));
  add_version(c, m, &chosen, stressed ? (size_test){0} : sizes_least_test(n, m));
  return chosen;
}

/* Few processors are too old for every other version, so theirs must be small and gain much. */
static void add_oldest(chooser *c, const machine *m, const plan *usual_plan) {
  const double for_old_processors = 2;
  nest *n = c->nest;
  if (c->options->stress || c->asked->has_recipe ||
      tree_size(n, usual_plan->root) > MOST_OPERATIONS_THRICE)
    return;
  const double *usual = shape_usual_sizes(n);
  plan chosen = planner_search(n, m, usual, 0);
  contest match = {n, m, chosen.root, &c->compiled};
  if (is_worth_it(&match, &chosen, usual, for_old_processors))
    add_version(c, m, &chosen, sizes_test(&match, usual, &(const double *){NULL}));
}

/* The plainest target goes first: if it has nothing to gain, the nest is left alone. */
static void choose_versions(chooser *c, const platform *where) {
  nest *n = c->nest;
  decision *d = c->decision;
  int last = where->targets.count - 1;
  plan plainest = add_versions(c, &where->targets.at[last], true);
  if (!plainest.root) {
    if (!d->reason)
      d->reason = solver_exhausted(n) ? "the search for a recipe is over the budget"
                                      : "no recipe is expected to beat GCC's own code";
    d->try_inner = parts_may_gain(n, c->hopeless);
    return;
  }
  version_list fallbacks = c->versions;
  c->versions = (version_list){0};
  for (int i = 0; i < last; i++)
    add_versions(c, &where->targets.at[i], false);
  EACH (v, fallbacks)
    PUSH(n->arena, c->versions, *v);
  if (where->targets.at[last].cpu_flags)
    add_oldest(c, arena_copy(n->arena, &where->host, sizeof where->host), &plainest);
  d->reason = program_build(n, &c->versions, c->options->trace ? c->name->name : NULL, &d->program);
  d->try_inner = d->reason != NULL;
  d->recipe = d->reason ? NULL : recipe_text(n->arena, &plainest.recipe, true);
}

decision decide(nest *n, const platform *where, const settings *options, const identity *name,
                const request *asked) {
  decision d = {0};
  chooser c = {n, options, name, asked, {0}, &d, {0}, false};
  const machine *plainest = &where->targets.at[where->targets.count - 1];
  d.target = plainest->name;
  directions_apply(n, &asked->facts, &d.notices);
  vouch_mark(n);
  if (!options->stress || options->describe)
    c.compiled = baseline_find(n, &where->host, where->host_vectorizes);
  if (asked->recipe.off)
    d.reason = "its recipe is off";
  else
    choose_versions(&c, where);
  d.work = solver_spent(n);
  if (options->describe && asked->space)
    list_space(n, plainest, &c.compiled, asked->space, &d);
  EACH (k, d.program.versions)
    d.work += (long)WORK_PER_INSTRUCTION * (*k)->instructions.count;
  return d;
}

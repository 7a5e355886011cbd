#include "plan/decide.h"

#include "base/number.h"
#include "nest/footprint.h"
#include "plan/baseline.h"
#include "plan/stress.h"

#include <math.h>
#include <string.h>

enum { RECIPE_WORK = 2000000, RANKS = 4, WORK_PER_INSTRUCTION = 200 };

/* The model is rough; a plan must promise this much before it is trusted to gain anything. */
static const double least_gain = 1.25;
static const double least_gain_in_cache = 1.5;

static plan apply(nest *n, const machine *m, const recipe *r, const char **why) {
  schedule s = {n, tree_clone(n, n->root), m, false};
  solver_allow(n, RECIPE_WORK);
  *why = schedule_recipe(&s, r);
  return (plan){*r, *why ? NULL : s.root, 0, 0};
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
  plan changed = apply(n, m, &r, &d->rejected);
  changed.cycles = chosen.cycles;
  changed.compute = chosen.compute;
  return changed.root ? changed : chosen;
}

static void list_candidates(nest *n, const machine *m, double baseline, decision *d) {
  for (int rank = 0; rank < RANKS; rank++) {
    plan found = planner_search(n, m, rank);
    const char *text = recipe_text(n->arena, &found.recipe, false);
    bool known = !found.recipe.steps.count;
    EACH (c, d->candidates)
      known |= strcmp(text, recipe_text(n->arena, &c->recipe, false)) == 0;
    if (!known)
      PUSH(n->arena, d->candidates, (candidate){found.recipe, baseline / found.cycles});
  }
}

/* The cycles of a call before its first iteration, and those of the guard's inspectors. */
static double call_cycles(nest *n) {
  enum { CALL = 40, PER_ARRAY = 12, PER_ROW_TABLE = 600 };
  double cycles = CALL + 2.0 * n->assumptions.count;
  EACH (array, n->arrays)
    cycles += array->kind == ARRAY_ROWS     ? PER_ROW_TABLE
              : array->kind == ARRAY_MEMORY ? PER_ARRAY
                                            : 0;
  return cycles;
}

static double inspection_cycles(model *m) {
  enum { PER_INDEX = 2, PER_ROW = 40 };
  nest *n = m->nest;
  reference_list references = depend_list(n, n->root, NO_OP);
  double cycles = 0;
  table seen = {0};
  EACH (r, references) {
    int array = reference_memref(*r)->array;
    long key[] = {r->leaf->statement->id, reference_op(*r)->arg[0], array};
    if (key[1] == NO_OP || !footprint_matters(n, array) ||
        table_slot(n->arena, &seen, key, sizeof key)->number++)
      continue;
    reach how = footprint_reach(n, *r);
    shape size = shape_of_domain(n, &r->leaf->statement->domain, m->parameters);
    double points = how.kind == REACH_INSPECTED;
    EACH (counter, how.counters)
      points *= shape_extent(&size, *counter);
    cycles += points * (n->arrays.at[array].kind == ARRAY_ROWS ? PER_ROW : PER_INDEX);
  }
  return cycles;
}

static size_condition range_at_least(nest *n, const statement *s, const variable_list *counters,
                                     double least) {
  size_condition c = {.where = s->domain, .least = lround(fmin(least, 1e15))};
  EACH (counter, *counters)
    PUSH(n->arena, c.counters, *counter);
  return c;
}

/* The original runs unless the work is enough to repay the call several times, and unless the
   vectors of the heaviest statement can be filled. */
static size_test size_test_for(model *m, const plan *chosen, double saved, bool has_rows) {
  const double repayments = 6;
  nest *n = m->nest;
  size_test test = {0};
  const node *source = model_heaviest(m, n->root);
  variable_list counters = tree_counters(n, source);
  site s = model_site(m, source);
  double least = repayments * call_cycles(n) * site_points_from(&s, 0) / saved;
  /* An inspector's work grows with the rows, so those have to be long too. */
  if (has_rows)
    least = fmax(least,
                 pow(inspection_cycles(m) / saved, counters.count) * site_points_from(&s, 0) * 8);
  PUSH(n->arena, test, range_at_least(n, source->statement, &counters, least));
  const node *heaviest = model_heaviest(m, chosen->root);
  const node *lanes = tree_lane_loop(heaviest);
  if (lanes)
    PUSH(n->arena, test,
         range_at_least(
             n, heaviest->statement, &(variable_list){(int[]){lanes->counter}, 1, 1},
             fmin(shape_extent(model_site(m, heaviest).shape, lanes->counter), 2 * lanes->lanes)));
  return test;
}

static unsigned long mix_seed(unsigned long seed, const identity *name) {
  return (seed + 1) * 0x9e3779b97f4a7c15U ^ strtoul(name->key + 1, NULL, 16) * 0x2545f491U;
}

typedef struct {
  nest *nest;
  const settings *options;
  const identity *name;
  const request *asked;
  decision *decision;
  bool by_model; /* the model chose, so the plan has to be worth it */
} chooser;

static plan choose(chooser *c, const machine *m) {
  nest *n = c->nest;
  if (c->asked->has_recipe) {
    plan requested = apply(n, m, &c->asked->recipe, &c->decision->rejected);
    if (requested.root)
      return requested;
  }
  if (c->options->stress)
    return stress_plan(n, m, mix_seed(c->options->seed, c->name));
  plan found = planner_search(n, m, 0);
  c->by_model = true;
  if (c->asked->has_recipe || !c->asked->recipe.parameters.count)
    return found;
  return with_values(n, m, found, &c->asked->recipe, c->decision);
}

/* A requested recipe is held to the same sizes as the model's, taking it to halve the time. */
static bool is_worth_it(chooser *c, const platform *where, plan *chosen, const machine *m,
                        size_test *sizes) {
  nest *n = c->nest;
  model costs = model_new(n, m);
  estimate baseline = baseline_estimate(n, &where->host, where->host_vectorizes);
  double inspection = inspection_cycles(&costs);
  double extra = inspection + call_cycles(n);
  double gain = c->by_model ? baseline.cycles / (chosen->cycles + extra) : 2;
  double gain_in_cache = c->by_model ? baseline.compute / (chosen->compute + extra) : 2;
  if ((c->by_model && !chosen->recipe.steps.count) || gain < 1 ||
      (gain < least_gain && gain_in_cache < least_gain_in_cache))
    return false;
  double saved = baseline.compute * (1 - 1 / fmax(gain_in_cache, 1.02));
  *sizes = size_test_for(&costs, chosen, saved, inspection > 0);
  return true;
}

/* Whether one part could gain by itself, though the whole does not. */
static bool has_separate_parts(nest *n) {
  node_list leaves = tree_statements(n, n->root);
  bool skippable = false;
  EACH (leaf, leaves)
    skippable |= (*leaf)->statement->skippable;
  return skippable || tree_loops(n, n->root).count > tree_height(n->root);
}

decision decide(nest *n, const platform *where, const settings *options, const identity *name,
                const request *asked) {
  decision d = {0};
  chooser c = {n, options, name, asked, &d, false};
  version_list versions = {0};
  size_test sizes = {0};
  if (options->describe)
    list_candidates(n, &where->targets.at[where->targets.count - 1],
                    baseline_estimate(n, &where->host, where->host_vectorizes).cycles, &d);
  if (asked->recipe.off) {
    d.reason = "its recipe is off";
    return d;
  }
  /* The plainest target goes first: if it has nothing to gain, the nest is left alone. */
  for (int i = where->targets.count - 1; i >= 0; i--) {
    const machine *m = &where->targets.at[i];
    plan chosen = choose(&c, m);
    if (!versions.count) {
      if (!options->stress && !is_worth_it(&c, where, &chosen, m, &sizes)) {
        d.reason = solver_exhausted(n) ? "the search for a recipe is over the budget"
                                       : "no recipe is expected to beat GCC's own code";
        d.try_inner = has_separate_parts(n);
        d.work = solver_spent(n);
        return d;
      }
      d.recipe = recipe_text(n->arena, &chosen.recipe, true);
    }
    PUSH(n->arena, versions, (version){m, chosen.root});
    memmove(versions.at + 1, versions.at, (versions.count - 1) * sizeof *versions.at);
    versions.at[0] = (version){m, chosen.root};
  }
  d.reason = program_build(n, &versions, &sizes, options->trace ? name->name : NULL, &d.program);
  if (d.reason)
    d.recipe = NULL;
  d.try_inner = d.reason != NULL;
  d.work = solver_spent(n);
  EACH (k, d.program.versions)
    d.work += (long)WORK_PER_INSTRUCTION * (*k)->instructions.count;
  return d;
}

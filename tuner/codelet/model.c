#include "tuner/codelet/model.h"

#include "tuner/codelet/fit.h"
#include "tuner/codelet/stopwatch.h"
#include "tuner/search/replan.h"

#include <math.h>

enum { FEWEST_SIZES = 9, MOST_SIZES = 48, TESTED_EVERY = 4, FEWEST_ROUNDS = 3, MOST_ROUNDS = 12 };
enum { GUARD_INSTRUCTIONS = 150, TRIES_FOR_A_SIZE = 8 };

static const double steps_a_second = 2e7, least_turn = 0.003, seconds_for_a_prediction = 1;

typedef struct {
  long *values;
  double *runs;
} probe;

typedef LIST(probe) probes;

/* Each bound shrinks by up to a third, which mostly leaves the data in the same cache. */
static long *draw_sizes(replay *r, GRand *random, const snapshot_header *call, const bool *bounds) {
  long *values = arena_copy(r->nest->arena, call->values, sizeof call->values);
  for (int i = 0; i < call->value_count; i++)
    if (bounds[i] && values[i] > 2)
      values[i] -= g_rand_int_range(random, 0, (gint32)MIN(values[i] / 3 + 1, INT32_MAX));
  double work = call_measure(r, values).work;
  return work > 0 && work <= call->size.work ? values : NULL;
}

static bool has_values(probes all, const long *values, int count) {
  EACH (p, all)
    if (memcmp(p->values, values, sizeof *values * count) == 0)
      return true;
  return false;
}

/* The first is the captured call itself. */
static probes choose_probes(tally *t, nest *n, const snapshot_header *call, int most,
                            double effort) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  replay *r = replay_new(n);
  const bool *bounds = call_bounds(n, call->values);
  probes all = {0};
  for (int try = 0; try < TRIES_FOR_A_SIZE * most && all.count < most; try++) {
    probe p = {try ? draw_sizes(r, random, call, bounds)
                   : arena_copy(n->arena, call->values, sizeof call->values),
               NEW_ARRAY(n->arena, double, tally_count_blocks(t))};
    if (!p.values || has_values(all, p.values, call->value_count))
      continue;
    if (!tally_run(t, p.values, &effort, p.runs))
      break;
    PUSH(n->arena, all, p);
  }
  return all;
}

static json_t *order_for(const codelet *c, contender_build build, probes all, double seconds) {
  json_t *versions = json_array();
  EACH (p, all) {
    json_t *values = json_array();
    for (int i = 0; i < c->captured.value_count; i++)
      json_array_append_new(values, json_integer(p->values[i]));
    json_array_append_new(versions, json_pack("{s:s, s:i, s:o}", "library", build.library, "number",
                                              build.number, "values", values));
  }
  return json_pack("{s:i, s:f, s:[o]}", "rounds", MOST_ROUNDS, "seconds", seconds, "calls",
                   stopwatch_call(c, versions));
}

static void fit_and_test(arena *a, additive_model *m, probes all, const json_t *answers) {
  int parts = tally_count_blocks(m->tally);
  LIST(fit_sample) fitted = {0}, tested = {0};
  double errors[MOST_SIZES], noises[MOST_SIZES];
  for (int i = 0; i < all.count; i++) {
    const json_t *answer = json_array_get(answers, i);
    fit_sample own = {all.at[i].runs, stopwatch_least(answer)};
    if (isfinite(own.seconds) && i % TESTED_EVERY == TESTED_EVERY - 1) {
      noises[tested.count] = stopwatch_median(answer) / own.seconds - 1;
      PUSH(a, tested, own);
    } else if (isfinite(own.seconds)) {
      PUSH(a, fitted, own);
    }
  }
  if (!tested.count || fitted.count + tested.count < FEWEST_SIZES) {
    m->tally = NULL;
    return;
  }
  m->costs = NEW_ARRAY(a, double, parts);
  for (int i = 0; i < parts; i++)
    m->costs[i] = tally_block_at(m->tally, i).instructions + (i ? 0 : GUARD_INSTRUCTIONS);
  fit_costs(fitted.at, fitted.count, m->costs, parts);
  EACH (own, tested)
    errors[m->tested++] = fabs(fit_predict(own->runs, m->costs, parts) / own->seconds - 1);
  m->error = statistics_median(errors, m->tested);
  m->noise = statistics_median(noises, m->tested);
}

bool model_fit(const session *s, const codelet_set *set, const codelet *c, const contender *built,
               const kernel *k, double seconds, additive_model *m, GError **error) {
  const double bytes_a_second = 2e9;
  double turn = fmax(least_turn, built->seconds[c - set->codelets.at]) + c->bytes / bytes_a_second;
  int most = (int)fmin(MOST_SIZES, seconds / (FEWEST_ROUNDS * turn));
  most = s->options->action == ACTION_CODELETS && s->options->points ? MIN(most, s->options->points)
                                                                     : most;
  *m = (additive_model){.tally = tally_new(k)};
  probes all = choose_probes(m->tally, (nest *)k->nest, &c->captured,
                             most < FEWEST_SIZES ? 0 : most, steps_a_second * seconds);
  if (all.count < FEWEST_SIZES || !built->builds[c->source].library) {
    m->tally = NULL;
    return true;
  }
  json_t *order = order_for(c, built->builds[c->source], all, seconds), *answer = NULL;
  if (!stopwatch_order(s, set, &order, &answer, 1, error))
    return false;
  m->runs = all.at[0].runs;
  fit_and_test(k->arena, m, all, json_array_get(answer, 0));
  json_decref(answer);
  return true;
}

/* How many times the captured call the class's calls take; not a number if they are not counted. */
static double weigh_by_model(arena *a, const additive_model *m, const codelet *c) {
  int parts = tally_count_blocks(m->tally);
  double *runs = NEW_ARRAY(a, double, parts);
  double effort = steps_a_second * seconds_for_a_prediction, sum = 0;
  EACH (call, c->calls)
    sum += tally_run(m->tally, call->values, &effort, runs)
               ? call->calls * fit_predict(runs, m->costs, parts)
               : NAN;
  return sum / fit_predict(m->runs, m->costs, parts);
}

static bool has_other_sizes(const nest *n, const codelet *c) {
  const bool *bounds = call_bounds(n, c->captured.values);
  EACH (call, c->calls)
    for (int i = 0; i < c->captured.value_count; i++)
      if (bounds[i] && call->values[i] != c->captured.values[i])
        return true;
  return false;
}

/* Calls of the size that was timed need no model. Those that it cannot count go by their work. */
static bool find_weight(const session *s, const target *t, const codelet *c, const contender *timed,
                        double *weight, GError **error) {
  arena *a = arena_new();
  const char *text = timed->recipe ? recipe_text(a, timed->recipe, true) : t->default_text;
  machine own = replan_subject(t->nest, t->codelets, &s->machine).machine;
  program code = {0};
  additive_model m = {0};
  double seconds = fmin(seconds_for_a_prediction, budget_left() / (20 * s->targets.count));
  bool going = replan_lower(a, t->codelets->sources.at[c->source].text, text, &own, &code) ||
               !has_other_sizes(code.guard->nest, c) ||
               model_fit(s, t->codelets, c, timed, code.versions.at[0], seconds, &m, error);
  *weight = going && m.tally ? weigh_by_model(a, &m, c) : NAN;
  *weight = isnan(*weight) ? codelet_weight(c) : *weight;
  replan_free(a, &code);
  return going;
}

bool model_predict(const session *s, target *t, const contender *timed, GError **error) {
  double sum = 0, weight = 0;
  EACH (c, t->codelets->codelets) {
    if (!find_weight(s, t, c, timed, &weight, error))
      return false;
    sum += weight * timed->seconds[c - t->codelets->codelets.at];
  }
  t->predicted_seconds = sum * t->codelets->scale;
  return true;
}

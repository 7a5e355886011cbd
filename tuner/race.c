#include "tuner/race.h"

#include "tuner/support/budget.h"
#include "tuner/support/progress.h"
#include "tuner/trial.h"

#include <math.h>

static const double far_slower = 2;

static bool has_recipes(const variant *v) {
  EACH (c, v->choices)
    if (c->recipe)
      return true;
  return false;
}

/* A failure puts an entrant with recipes out; for any other it stays an error. */
static bool disqualify(const session *s, entrant *e, GError **error) {
  if (!error_is(*error, ERROR_COMMAND) || !has_recipes(&e->variant))
    return false;
  g_autofree char *why = error_headline(*error);
  e->failure = arena_printf(s->workspace->arena, "%s", why);
  g_clear_error(error);
  return true;
}

bool race_enter(const session *s, entrant *e, bool build_all, GError **error) {
  g_auto(catalog) described = {0};
  e->variant.undescribed = build_all;
  if (!(build_all ? builder_build_all : builder_build_choices)(s->builder, &e->variant, &described,
                                                               error))
    return disqualify(s, e, error);
  return stash_take(s->workspace, s->kept_bare.modules, &e->build, error);
}

static bool take_turn(const session *s, entrant *e, GError **error) {
  sample *result = &e->samples[e->rounds];
  bool tuned = has_recipes(&e->variant);
  if (!stash_put_in_place(&e->build, error))
    return false;
  if (tuned ? !trial_run(s, &e->variant, result, error)
            : !program_run(s->options, s->workspace, 0, result, error))
    return disqualify(s, e, error);
  if (e->is_result && e->rounds == 0 &&
      !program_check(s->options, s->workspace, s->check_limit, error))
    return disqualify(s, e, error);
  if (!tuned && e->variant.plugin == NESTS_ON)
    trial_learn(s, result);
  g_clear_pointer(&result->transcripts, g_ptr_array_unref);
  e->rounds++;
  return true;
}

static double expected_seconds(const session *s, const entrant *e) {
  if (e->rounds)
    return e->samples[e->rounds - 1].used.wall;
  return e->variant.plugin == NESTS_ON ? s->bare.used.wall : s->original.used.wall;
}

bool race_original_is_far_slower(const session *s) {
  return s->original.used.wall >= far_slower * s->bare.used.wall;
}

/* One that has missed a round stays out, so that times of the same number are from one round. */
static bool takes_part(const session *s, const entrant *e, int round, double race_seconds) {
  bool has_runs =
      round < e->most_rounds && (!round || program_count_runs() < s->options->most_runs);
  if (e->failure || e->rounds < round || (e->most_rounds && !has_runs))
    return false;
  if (e->variant.plugin == NESTS_ON || !race_original_is_far_slower(s))
    return true;
  return round < RACE_MOST_SLOW_ROUNDS &&
         (round + 1) * expected_seconds(s, e) < 0.75 * race_seconds;
}

bool race_run(const session *s, entrant *entrants, int count, double end, GError **error) {
  double race_seconds = end - budget_now();
  for (int round = 0; round < RACE_MOST_ROUNDS; round++) {
    for (int turn = 0; turn < count; turn++) {
      entrant *e = &entrants[(round + turn) % count];
      if (!takes_part(s, e, round, race_seconds))
        continue;
      if (budget_now() + expected_seconds(s, e) > end)
        return true;
      progress_status("confirming: round %d, %.0f s left", round + 1,
                      fmax(0, s->end - budget_now()));
      if (!take_turn(s, e, error))
        return error_forgive(error, ERROR_BUDGET);
    }
  }
  return true;
}

static double seconds_of(const sample *s, const char *nest) {
  return nest ? sample_seconds(s, nest) : s->used.wall;
}

speedup race_speedup(const entrant *before, const entrant *after, const char *nest) {
  double slow[RACE_MOST_ROUNDS], fast[RACE_MOST_ROUNDS];
  int pairs = 0;
  for (int i = 0; i < MIN(before->rounds, after->rounds); i++) {
    slow[pairs] = seconds_of(&before->samples[i], nest);
    fast[pairs] = seconds_of(&after->samples[i], nest);
    pairs += isfinite(slow[pairs] + fast[pairs]);
  }
  return speedup_of(slow, fast, pairs);
}

double race_seconds(const entrant *e, const char *nest) {
  double least = INFINITY;
  for (int i = 0; i < e->rounds; i++)
    least = fmin(least, seconds_of(&e->samples[i], nest));
  return e->rounds ? least : 0;
}

void race_clear(entrant *entrants, int count) {
  for (entrant *e = entrants; e < entrants + count; e++)
    for (int i = 0; i < RACE_MOST_ROUNDS; i++)
      sample_clear(&e->samples[i]);
}

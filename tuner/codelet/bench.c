/* A machine's speed drifts, so every timing includes the yardstick: the default plan, or another
   kernel where that leaves the calls to the original loops. */
#include "tuner/codelet/bench.h"

#include "tuner/codelet/filter.h"
#include "tuner/codelet/model.h"
#include "tuner/codelet/runner.h"
#include "tuner/codelet/stopwatch.h"
#include "tuner/codelet/stubs.h"
#include "tuner/profile/hardware.h"
#include "tuner/support/progress.h"
#include "tuner/targets.h"

#include <math.h>

#define ANCHOR "(the yardstick)"

enum { FINALISTS = 5, FEW_FINALISTS = 2, FIRST_ROUNDS = 4, SEARCH_ROUNDS = 5, FINAL_ROUNDS = 16 };

static const double search_seconds = 0.4, final_seconds = 3;

/* A nest with less of the run than this has few finalists. */
static const double small_share = 0.15;

/* A call is tried in colder caches while it takes under this share of its time in the program. */
static const double too_fast = 0.85;

/* Without the default plan to race, a point must take at most this share of its time. */
static const double finalist_share = 1.05;

static bool time_alone(const session *s, const codelet_set *set, contender *c, GError **error) {
  return stopwatch_time(s, s->workspace->arena, set, NULL, c, 1,
                        (stopwatch_rules){FIRST_ROUNDS, search_seconds, 0}, error);
}

static bool try_yardstick(const session *s, target *t, const recipe *r, GError **error) {
  t->yardstick = (contender){.recipe = r};
  return stubs_build(s, s->workspace->arena, t->codelets, &t->yardstick, 1, error) &&
         time_alone(s, t->codelets, &t->yardstick, error);
}

/* A program that fits well into the last cache finds its data there, unless it runs elsewhere. */
static bool may_be_in(const session *s, const codelet *c, cache_state state) {
  double last = hardware_cache_bytes(CACHE_LEVELS - 1);
  if (state == CACHE_OUTER)
    return c->captured.size.footprint < 2 * hardware_cache_bytes(1);
  return c->captured.size.footprint < 2 * last &&
         (s->bare.used.bytes > last / 2 || s->options->launcher);
}

/* Where the program has a call's data shows in how long the call takes there. */
static bool find_cache_state(const session *s, const target *t, codelet *c, GError **error) {
  double measured = fmin(c->undisturbed, t->default_seconds);
  codelet colder = *c;
  codelet_set alone = *t->codelets;
  alone.codelets.at = &colder;
  alone.codelets.count = 1;
  while (c->predicted < too_fast * measured && ++colder.cache < CACHE_STATES) {
    contender again = t->yardstick;
    if (!may_be_in(s, c, colder.cache))
      continue;
    if (!time_alone(s, &alone, &again, error))
      return false;
    colder.predicted = codelet_weight(c) * again.seconds[0];
    if (colder.predicted > c->predicted / too_fast &&
        fabs(log(colder.predicted / measured)) < fabs(log(c->predicted / measured)))
      *c = colder;
  }
  return true;
}

static double predict(const codelet_set *set, const contender *c) {
  double sum = 0;
  EACH (own, set->codelets)
    sum += codelet_weight(own) * c->seconds[own - set->codelets.at];
  return sum * set->scale;
}

static bool has_no_kernel(const contender *c) {
  return g_str_has_prefix(c->failure, "rejected") || strcmp(c->failure, RUNNER_REFUSED) == 0;
}

static bool open_with_default(const session *s, target *t, GError **error) {
  t->anchor = t->default_seconds;
  EACH (c, t->codelets->codelets) {
    c->predicted = codelet_weight(c) * t->yardstick.seconds[c - t->codelets->codelets.at];
    if (!find_cache_state(s, t, c, error))
      return false;
  }
  return true;
}

static bool open_with_another(const session *s, target *t, GError **error) {
  static const recipe untransformed;
  if (!try_yardstick(s, t, t->nest->candidates.at, error) ||
      (t->yardstick.failure && !try_yardstick(s, t, &untransformed, error)))
    return false;
  t->codelets->failure = t->yardstick.failure;
  t->anchor = t->yardstick.failure ? 0 : predict(t->codelets, &t->yardstick);
  return true;
}

bool bench_open(const session *s, target *t, GError **error) {
  if (t->nest->applied && !try_yardstick(s, t, target_default_recipe(s, t), error))
    return false;
  t->races_default = t->nest->applied && !t->yardstick.failure;
  if (t->races_default)
    return open_with_default(s, t, error);
  if (t->nest->applied && !has_no_kernel(&t->yardstick)) {
    t->fault = t->yardstick.failure;
    return true;
  }
  return open_with_another(s, t, error);
}

/* A tuning that resumes keeps the scale of the times that it finds. */
static bool find_scale(const target *t, double *seconds, GError **error) {
  const char *key = t->races_default ? t->default_text : ANCHOR;
  *seconds = t->anchor;
  return store_get(t->store, t->nest->name, key, seconds) ||
         store_put(t->store, t->nest->name, key, t->anchor, NULL, error);
}

static bool is_incumbent(arena *a, const target *t, const char *text) {
  return t->incumbent && strcmp(text, recipe_text(a, t->incumbent, true)) == 0;
}

static bool store_result(session *s, const target *t, const char *text, const contender *c,
                         double scale, GError **error) {
  if (c->failure && !has_no_kernel(c) && !g_str_has_prefix(c->failure, FILTER_PREFIX))
    progress_note("dropped %s for %s: %s", text, t->nest->name, c->failure);
  if (!store_put(t->store, t->nest->name, text, c->ratio * scale, c->failure, error))
    return false;
  s->measured++;
  return true;
}

bool bench_measure(session *s, target *t, const point *points, int count, GError **error) {
  arena *a = arena_new();
  contender *all = NEW_ARRAY(a, contender, count);
  double scale = 0, start = budget_now();
  for (int i = 0; i < count; i++)
    all[i].recipe = &points[i].recipe;
  bool going = find_scale(t, &scale, error) && stubs_build(s, a, t->codelets, all, count, error);
  t->build_seconds +=
      ((budget_now() - start) / count - t->build_seconds) / (t->build_seconds > 0 ? 4 : 1);
  for (int i = 0; i < count; i++)
    if (!all[i].failure && !is_incumbent(a, t, points[i].text))
      all[i].failure = filter_objection(all[i].survey, t->yardstick.survey);
  stopwatch_rules rules = {SEARCH_ROUNDS, search_seconds, target_best_seconds(t) / scale};
  going = going && stopwatch_time(s, a, t->codelets, &t->yardstick, all, count, rules, error);
  for (int i = 0; going && i < count; i++)
    going = store_result(s, t, points[i].text, &all[i], scale, error);
  stubs_remove(t->codelets, all, count);
  arena_free(a);
  return going;
}

/* The standing choice comes first, if there is one. */
static int list_finalists(const session *s, const target *t, contender *all) {
  const recipe *standing = target_standing_choice(s, t);
  double share = t->default_seconds / sample_whole_seconds(&s->bare);
  int count = 0, most = share < small_share ? FEW_FINALISTS : FINALISTS;
  if (standing && !standing->off)
    all[count++].recipe = standing;
  const point *p;
  for (int rank = 0; count < most && (p = target_finalist(s, t, &rank));)
    if (!p->recipe.off)
      all[count++].recipe = &p->recipe;
  return count;
}

double bench_seconds_wanted(const session *s, const target *t) {
  const double for_prediction = 0.5;
  contender all[FINALISTS];
  int count = list_finalists(s, t, all);
  double round = 0.002;
  for (int i = 0; t->yardstick.seconds && i < t->codelets->codelets.count; i++)
    round += t->yardstick.seconds[i];
  round *= count ? count + 1 : 0;
  return for_prediction + count * t->build_seconds +
         CLAMP(final_seconds, 3 * round, FINAL_ROUNDS * round) + 2 * round;
}

/* How much faster `c` is than `other`, with the interval of its own times. */
static speedup over(const contender *c, const contender *other) {
  double by = other ? other->gain.ratio : 1;
  return (speedup){c->gain.ratio / by, c->gain.low / by, c->gain.high / by, c->gain.pairs};
}

static const contender *find_winner(const session *s, target *t, const contender *all, int count) {
  const contender *standing = NULL, *best = NULL;
  for (const contender *c = all; c < all + count; c++)
    if (c->failure)
      target_drop(s, t, c->recipe, c->failure);
    else if (c->recipe == t->incumbent)
      standing = c;
    else if (!best || c->gain.ratio > best->gain.ratio)
      best = c;
  if (standing && t->races_default && speedup_is_loss(standing->gain))
    standing = NULL;
  if (best && !standing && !t->races_default)
    return predict(t->codelets, best) <= finalist_share * t->default_seconds ? best : NULL;
  return best && speedup_is_gain(over(best, standing)) ? best : standing;
}

bool bench_choose(const session *s, target *t, GError **error) {
  arena *a = s->workspace->arena;
  contender *all = NEW_ARRAY(a, contender, FINALISTS);
  int count = list_finalists(s, t, all);
  double seconds = fmin(final_seconds, budget_left() / (4 * s->targets.count));
  if (count && !(stubs_build(s, a, t->codelets, all, count, error) &&
                 stopwatch_time(s, a, t->codelets, &t->yardstick, all, count,
                                (stopwatch_rules){FINAL_ROUNDS, seconds, 0}, error)))
    return false;
  const contender *winner = find_winner(s, t, all, count);
  const recipe *standing = target_standing_choice(s, t);
  t->chosen = winner ? winner->recipe : standing && standing->off ? standing : NULL;
  t->has_won = winner && t->races_default && speedup_is_gain(winner->gain);
  if (!winner && (t->chosen || !t->races_default))
    return true;
  t->predicted_recipe = t->chosen;
  t->predicted_ratio = winner ? winner->ratio : 1;
  return model_predict(s, t, winner ?: &t->yardstick, error);
}

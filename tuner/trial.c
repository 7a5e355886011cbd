#include "tuner/trial.h"

#include "tuner/program/transcript.h"
#include "tuner/support/progress.h"
#include "tuner/targets.h"

#include <math.h>

/* A point within this factor of the best is run again, if that is cheaper than its build was. */
static const double promising = 1.15;
enum { MOST_RUNS = 3 };

typedef struct {
  session *session;
  arena *arena;
  choices wanted; /* recipes are taken out as their results are stored */
  double *seconds;
} trial;

static bool compare_output(const session *s, const sample *result, GError **error) {
  for (guint i = 0; i < s->expectations->len; i++) {
    guint line =
        expectation_first_mismatch(s->expectations->pdata[i], result->transcripts->pdata[i]);
    if (line)
      return error_set(error, ERROR_COMMAND, "the output changed at line %u: %s", line,
                       s->options->runs[i]);
  }
  return true;
}

/* Their codelets have been compared within a tolerance, which the output cannot be. */
static bool reorders_sums(const session *s, choices made) {
  EACH (c, made)
    EACH (set, s->codelets)
      if (c->recipe && set->nest == c->nest && !set->failure &&
          set->codelets.at[0].captured.reassociates)
        return true;
  return false;
}

static bool may_round_anew(choices made) {
  EACH (c, made)
    if (c->recipe && (c->recipe->off || strstr(c->nest->text, " fma ")))
      return true;
  return false;
}

/* All kernels of a nest fuse the same products, and GCC's own loops may fuse others. So the output
   depends on which nests have kernels, but not on their recipes. */
static bool allow_rounding(const session *s, variant plain, GError **error) {
  static const recipe untransformed;
  g_auto(catalog) described = {0};
  g_auto(sample) result = {0};
  stash in_place = {0};
  CLONE_LIST(s->workspace->arena, plain.choices);
  EACH (c, plain.choices)
    c->recipe = c->recipe && !c->recipe->off ? &untransformed : c->recipe;
  plain.undescribed = false;
  bool ran = stash_take(s->workspace, s->kept_bare.modules, &in_place, error) &&
             builder_build_choices(s->builder, &plain, &described, error) &&
             program_run(s->options, s->workspace, 0, &result, error) &&
             stash_put_in_place(&in_place, error);
  stash_remove(&in_place);
  for (guint i = 0; ran && i < s->expectations->len; i++)
    if (expectation_allow(s->expectations->pdata[i], result.transcripts->pdata[i]))
      progress_note("warning: '%s' prints something else where other nests are transformed than by "
                    "default. Fused multiply-adds can do that; -ffp-contract=off rules them out",
                    s->options->runs[i]);
  return ran;
}

bool trial_run(const session *s, const variant *built, sample *result, GError **error) {
  if (!program_run(s->options, s->workspace, s->run_limit, result, error))
    return false;
  if (compare_output(s, result, NULL) || reorders_sums(s, built->choices))
    return true;
  return (!may_round_anew(built->choices) || allow_rounding(s, *built, error)) &&
         compare_output(s, result, error);
}

bool trial_learn(const session *s, const sample *with_defaults) {
  bool fewer = false;
  for (guint i = 0; i < s->expectations->len; i++)
    fewer |= expectation_learn(s->expectations->pdata[i], with_defaults->transcripts->pdata[i]);
  return fewer;
}

static int count_recipes(choices wanted) {
  int count = 0;
  EACH (c, wanted)
    count += c->recipe != NULL;
  return count;
}

static bool settle(const trial *t, choice *c, const char *why, GError **error) {
  const char *text = recipe_text(t->arena, c->recipe, true);
  double seconds = t->seconds[c - t->wanted.at];
  if (!why && isinf(seconds))
    why = "the nest did not run";
  c->recipe = NULL;
  t->session->measured++;
  return store_put(t->session->store, c->nest->name, text, seconds, why, error);
}

static bool build(const trial *t, GError **error) {
  g_auto(catalog) described = {0};
  if (!builder_build_choices(t->session->builder, &(variant){NESTS_ON, true, .choices = t->wanted},
                             &described, error))
    return false;
  EACH (c, t->wanted) {
    const char *why = c->recipe ? catalog_find(&described, c->nest->name)->rejected : NULL;
    if (why && !settle(t, c, arena_printf(t->arena, "rejected: %s", why), error))
      return false;
  }
  return true;
}

static bool run(const trial *t, GError **error) {
  const session *s = t->session;
  bool again = true;
  for (int runs = 0; again && runs < MOST_RUNS; runs++) {
    g_auto(sample) result = {0};
    if (!trial_run(s, &(variant){NESTS_ON, true, .choices = t->wanted}, &result, error))
      return false;
    again = false;
    for (int i = 0; i < t->wanted.count; i++) {
      double seconds = sample_seconds(&result, t->wanted.at[i].nest->name);
      t->seconds[i] = runs ? fmin(t->seconds[i], seconds) : seconds;
      again |= t->wanted.at[i].recipe &&
               t->seconds[i] < promising * target_best_seconds(&s->targets.at[i]);
    }
    again &= result.used.wall < builder_seconds_for_choices(s->builder);
  }
  return program_check(s->options, s->workspace, s->check_limit, error);
}

static bool attempt(const trial *t, GError **error) {
  if (!build(t, error) || (count_recipes(t->wanted) && !run(t, error)))
    return false;
  EACH (c, t->wanted)
    if (c->recipe && !settle(t, c, NULL, error))
      return false;
  return true;
}

/* Tries the default plans, so that no candidate is blamed for a full disk or a lost input. */
static bool control(const trial *t, bool *output_varies, GError **error) {
  const session *s = t->session;
  g_auto(catalog) described = {0};
  g_auto(sample) result = {0};
  variant defaults = {NESTS_ON, true, .choices = targets_defaults(s, t->arena)};
  if (!builder_build_choices(s->builder, &defaults, &described, error) ||
      !program_run(s->options, s->workspace, 0, &result, error))
    return false;
  *output_varies = trial_learn(s, &result);
  return program_check(s->options, s->workspace, 0, error);
}

static bool drop(const trial *t, choice *c, const GError *cause, GError **error) {
  g_autofree char *why = error_headline(cause);
  progress_note("dropped %s for %s: %s", recipe_text(t->arena, c->recipe, true), c->nest->name,
                why);
  return settle(t, c, why, error);
}

static bool attempt_alone(const trial *t, int index, GError **error) {
  trial alone = *t;
  alone.wanted = targets_defaults(t->session, t->arena);
  alone.wanted.at[index] = t->wanted.at[index];
  if (attempt(&alone, error))
    return true;
  if (!error_is(*error, ERROR_COMMAND) || !alone.wanted.at[index].recipe)
    return false;
  g_autoptr(GError) cause = g_steal_pointer(error);
  return drop(&alone, &alone.wanted.at[index], cause, error);
}

static bool find_culprits(const trial *t, GError **error) {
  g_autoptr(GError) cause = g_steal_pointer(error);
  bool output_varies, single = count_recipes(t->wanted) == 1;
  if (!control(t, &output_varies, error))
    return false;
  for (int i = 0; !output_varies && i < t->wanted.count; i++)
    if (t->wanted.at[i].recipe &&
        !(single ? drop(t, &t->wanted.at[i], cause, error) : attempt_alone(t, i, error)))
      return false;
  return true;
}

bool trial_measure(session *s, choices wanted, GError **error) {
  trial t = {s, arena_new(), wanted, NULL};
  CLONE_LIST(t.arena, t.wanted);
  t.seconds = NEW_ARRAY(t.arena, double, wanted.count);
  bool done = attempt(&t, error) || (error_is(*error, ERROR_COMMAND) && find_culprits(&t, error));
  arena_free(t.arena);
  return done;
}

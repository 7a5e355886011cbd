#include "tuner/baseline.h"

#include "tuner/codelet/capture.h"
#include "tuner/program/transcript.h"
#include "tuner/support/budget.h"
#include "tuner/support/progress.h"

#include <math.h>

/* A candidate's run or check is stopped at this multiple of the default plan's, plus seconds. */
enum { LIMIT_FACTOR = 4, LIMIT_SLACK = 2 };

static bool build(builder *b, const variant *v, catalog *described, double end, GError **error) {
  if (!builder_build_all(b, v, described, error))
    return false;
  budget_set_deadline(end - builder_seconds_for_all(b)); /* the last build is the user's own */
  return true;
}

/* Also makes the builder responsible for the files that ran. */
static bool run(const options *o, const workspace *w, builder *b, bool counting, sample *s,
                GError **error) {
  if (!(counting ? program_run_counting(o, w, s, error) : program_run(o, w, 0, s, error)))
    return false;
  g_autofree const char **paths = (const char **)g_hash_table_get_keys_as_array(s->modules, NULL);
  for (const char **path = paths; *path; path++)
    if (!builder_adopt(b, *path))
      g_hash_table_remove(s->modules, *path);
  return true;
}

bool baseline_profile(const options *o, const workspace *w, builder *b, catalog *described,
                      sample *s, GError **error) {
  progress_note("building and profiling the original program");
  if (!build(b, &(variant){NESTS_OFF, .profile = true}, described,
             o->budget > 0 ? o->budget : INFINITY, error) ||
      !run(o, w, b, true, s, error))
    return false;
  if (g_hash_table_size(described->by_name) == 0)
    return error_set(error, ERROR_FATAL,
                     "the build has no loops that cmic can see: it needs -O1, -O2, -O3 or -Os");
  if (g_hash_table_size(s->modules) == 0)
    return error_set(error, ERROR_FATAL,
                     "no loop from the build was run: --run must start what --build makes, on "
                     "this machine, and leave " LEDGER_VARIABLE " in its environment");
  return true;
}

static void note_reproducibility(const session *s, guint run) {
  const expectation *e = s->expectations->pdata[run];
  if (expectation_differs_from_original(e))
    progress_note(
        "warning: '%s' prints something else with cmic than without. Timings, fused "
        "multiply-adds and -ffast-math can do that; -ffp-contract=off rules out the second",
        s->options->runs[run]);
  if (!expectation_counted_lines(e) && !s->options->check)
    progress_note("'%s' prints nothing reproducible; --check can test the results instead",
                  s->options->runs[run]);
}

static void learn_output(session *s, const sample *again) {
  s->expectations = g_ptr_array_new_with_free_func((GDestroyNotify)expectation_free);
  for (guint i = 0; i < again->transcripts->len; i++) {
    expectation *e =
        expectation_new(s->original.transcripts->pdata[i], s->bare.transcripts->pdata[i]);
    expectation_learn(e, again->transcripts->pdata[i]);
    g_ptr_array_add(s->expectations, e);
    note_reproducibility(s, i);
  }
}

/* A disturbed run only takes longer. */
static void keep_fastest(sample *s, const sample *again) {
  s->used.wall = fmin(s->used.wall, again->used.wall);
  s->used.cpu = fmin(s->used.cpu, again->used.cpu);
  for (nest_total *t = s->nests.at; t < s->nests.at + s->nests.count; t++)
    t->seconds = fmin(t->seconds, sample_seconds(again, t->name));
}

static bool keep_build(const session *s, const sample *ran, stash *kept, GError **error) {
  arena *a = s->workspace->arena;
  g_autofree const char **paths = (const char **)g_hash_table_get_keys_as_array(ran->modules, NULL);
  texts modules = {0};
  for (const char **path = paths; *path; path++)
    PUSH(a, modules, arena_printf(a, "%s", *path));
  return stash_take(s->workspace, modules, kept, error);
}

/* A program may not bear the pause, if it has time limits of its own. */
static bool run_again(session *s, sample *again, GError **error) {
  const char *wishes = NULL;
  if (!capture_prepare(s, &wishes, error))
    return false;
  if (wishes)
    progress_note("running it again, to capture calls of the hot nests");
  bool ran = program_run_capturing(s->options, s->workspace, wishes, again, error);
  capture_collect(s);
  if (ran || !wishes || !error_forgive(error, ERROR_COMMAND))
    return ran;
  sample_clear(again);
  return program_run(s->options, s->workspace, 0, again, error);
}

/* The second run shows which lines of output are reproducible. */
static bool measure_bare(session *s, GError **error) {
  g_auto(sample) again = {0};
  progress_note("building and profiling it with cmic's default plans");
  if (!build(s->builder, &(variant){NESTS_ON, .profile = true}, &s->described, s->end, error) ||
      !run(s->options, s->workspace, s->builder, false, &s->bare, error) ||
      !keep_build(s, &s->bare, &s->kept_bare, error) || !run_again(s, &again, error))
    return false;
  double start = budget_now();
  if (!program_check(s->options, s->workspace, 0, error))
    return false;
  s->check_limit = LIMIT_FACTOR * (budget_now() - start) + LIMIT_SLACK;
  s->run_limit = LIMIT_FACTOR * s->bare.used.wall + LIMIT_SLACK;
  learn_output(s, &again);
  keep_fastest(&s->bare, &again);
  return true;
}

bool baseline_measure(session *s, GError **error) {
  if (!baseline_profile(s->options, s->workspace, s->builder, &s->described, &s->original, error) ||
      !keep_build(s, &s->original, &s->kept_original, error) ||
      !program_check(s->options, s->workspace, 0, error))
    return false;
  if (measure_bare(s, error))
    return true;
  if (error_is(*error, ERROR_COMMAND))
    g_prefix_error(error, "with cmic's default plans, though not without them, ");
  return false;
}

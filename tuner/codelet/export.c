#include "tuner/codelet/export.h"

#include "kernel/anatomy.h"
#include "tuner/codelet/bench.h"
#include "tuner/codelet/fit.h"
#include "tuner/codelet/model.h"
#include "tuner/codelet/stopwatch.h"
#include "tuner/codelet/stubs.h"
#include "tuner/search/replan.h"
#include "tuner/support/progress.h"
#include "tuner/targets.h"

#include <errno.h>
#include <math.h>

static const double seconds_for_a_model = 4, least_share_shown = 0.005;

typedef struct {
  const session *session;
  const target *target;
  const char *folder, *recipe;
  const contender *timed; /* or NULL to write the files and no more */
} exporter;

static void print_parts(const kernel *k, const additive_model *m) {
  int parts = tally_count_blocks(m->tally);
  double whole = fit_predict(m->runs, m->costs, parts), rest = 1;
  printf("  %-8s %-9s %14s %9s %7s\n", "codelet", "kind", "iterations", "ns each", "share");
  for (int i = 1; i < parts; i++) {
    int owner = tally_block_at(m->tally, i).owner;
    double share = m->runs[i] * m->costs[i] / whole;
    if (!anatomy_codelet(k, owner) || share < least_share_shown)
      continue;
    printf("  %-8d %-9s %14.0f %9.2f %6.1f%%\n", owner, anatomy_codelet(k, owner), m->runs[i],
           1e9 * m->costs[i], 100 * share);
    rest -= share;
  }
  printf("  %-43s %6.1f%%\n", "the rest", 100 * fmax(0, rest));
  printf("  at %d other sizes, the sum is off by %.1f%% in the median; the noise is %.1f%%\n",
         m->tested, 100 * m->error, 100 * m->noise);
}

static bool describe(const exporter *e, const codelet *c, const kernel *k, const char *path,
                     GError **error) {
  const codelet_set *set = e->target->codelets;
  additive_model m = {0};
  printf("%s: %s\n  stands for %.0f%% of %s; %.3g s a call on %.3g MB, %s%s\n", path, e->recipe,
         100 * fmin(1, c->seconds / e->target->default_seconds), set->nest->name,
         e->timed->seconds[c - set->codelets.at], c->captured.size.footprint / 1e6,
         c->cache == CACHE_WARM    ? "as the last call left it"
         : c->cache == CACHE_OUTER ? "from the last cache"
                                   : "from memory",
         c->captured.shortened > 1 ? "; shortened" : "");
  if (!model_fit(e->session, set, c, e->timed, k, fmin(seconds_for_a_model, budget_left() / 4), &m,
                 error))
    return false;
  if (m.tally)
    print_parts(k, &m);
  return true;
}

static const char *stem_for(arena *a, const exporter *e, const codelet *c) {
  const codelet_set *set = e->target->codelets;
  char *name = arena_printf(a, "%.200s", set->nest->name);
  g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_", '-');
  return arena_printf(a, "%s/%s-%c", e->folder, name, (int)('a' + (c - set->codelets.at)));
}

static bool export_one(const exporter *e, const codelet *c, GError **error) {
  const codelet_set *set = e->target->codelets;
  arena *a = arena_new();
  machine own = replan_subject(set->nest, set, &e->session->machine).machine;
  program code = {0};
  const char *stem = stem_for(a, e, c), *path = arena_printf(a, "%s.c", stem);
  const char *why = replan_lower(a, set->sources.at[c->source].text, e->recipe, &own, &code);
  bool going = why || export_write(&code, arena_printf(a, "%s\n   %s", set->nest->name, e->recipe),
                                   arena_printf(a, "%s/%s" SNAPSHOT_SUFFIX, set->folder, c->name),
                                   path, arena_printf(a, "%s.data", stem), error);
  if (why)
    progress_note("a copy of %s has no codelet: %s", set->nest->name, why);
  else if (going && e->timed)
    going = describe(e, c, code.versions.at[0], path, error);
  else if (going)
    progress_note("wrote the codelet %s", path);
  replan_free(a, &code);
  return going;
}

static bool export_each(const exporter *e, GError **error) {
  if (g_mkdir_with_parents(e->folder, 0700) != 0)
    return error_set(error, ERROR_FATAL, "cannot create %s: %s", e->folder, g_strerror(errno));
  EACH (c, e->target->codelets->codelets)
    if (!export_one(e, c, error))
      return false;
  return true;
}

/* A nest that is left alone gets the cost model's first candidate. */
static const char *recipe_for(arena *a, const target *t, const recipe *wanted) {
  if (wanted && !wanted->off)
    return recipe_text(a, wanted, true);
  return t->nest->applied ?: recipe_text(a, t->nest->candidates.at, true);
}

bool export_chosen(const session *s, const target *t, GError **error) {
  return export_each(
      &(exporter){s, t, EXPORT_FOLDER, .recipe = recipe_for(s->workspace->arena, t, t->chosen)},
      error);
}

/* Sets `why` if the target has nothing to export. */
static bool export_target(const session *s, target *t, const char **why, GError **error) {
  const stopwatch_rules rules = {8, 1, 0};
  arena *a = s->workspace->arena;
  if (target_is_captured(t) && !bench_open(s, t, error))
    return false;
  if ((*why = target_why_not_captured(t)))
    return true;
  recipe r = {0};
  contender timed = {.recipe = &r};
  exporter e = {s, t, s->options->output ?: EXPORT_FOLDER, recipe_for(a, t, t->incumbent), &timed};
  recipe_parse(a, e.recipe, &r);
  return stubs_build(s, a, t->codelets, &timed, 1, error) &&
         stopwatch_time(s, a, t->codelets, NULL, &timed, 1, rules, error) &&
         ((*why = timed.failure) || export_each(&e, error));
}

bool export_all(session *s, GError **error) {
  int count = 0;
  EACH (t, s->targets) {
    const char *why = NULL;
    if (!export_target(s, t, &why, error))
      return false;
    if (why)
      progress_note("%s has no codelet: %s", t->nest->name, why);
    count += !why;
  }
  return count || error_set(error, ERROR_FATAL, "no hot nest has a codelet to export");
}

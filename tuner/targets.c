#include "tuner/targets.h"

#include "tuner/codelet/bench.h"
#include "tuner/context.h"
#include "tuner/search/advisor.h"
#include "tuner/support/progress.h"

#include <math.h>

#define WORK "(the work)"

enum { POINTS_FOR_A_JOB = 4 };

static const double hot_share = 0.02;

/* Finalists took at most this share of the default plan's time. */
static const double finalist_share = 1.05;

/* A nest whose time or work has changed by this factor, and by a millisecond, has another input. */
static const double drift_factor = 3, drift_seconds = 0.001;

bool targets_is_hot(const sample *s, const char *nest) {
  double seconds = sample_seconds(s, nest);
  return isfinite(seconds) && seconds >= hot_share * sample_whole_seconds(s);
}

/* A nest that is left alone and spends its time in its callees' nests leaves the tuning to them. */
const description *targets_find_hot(const session *s, const char *name) {
  const description *nest = catalog_find(&s->described, name);
  const nest_total *timed = totals_find(&s->bare.nests, name);
  bool is_hot = targets_is_hot(&s->original, name) || targets_is_hot(&s->bare, name);
  bool is_named = (nest && nest->steered) ||
                  (s->options->action == ACTION_CODELETS && params_find(&s->existing, name));
  return (is_hot || is_named) && timed->enclosed <= timed->seconds ? nest : NULL;
}

/* An entry with values alone gives them to the cost model's recipe. */
static const recipe *find_incumbent(const session *s, const description *nest) {
  arena *a = s->workspace->arena;
  const params_entry *entry = params_find(&s->existing, nest->name);
  if (!entry || (entry->fingerprint && g_strcmp0(entry->fingerprint, nest->fingerprint) != 0))
    return NULL;
  if (entry->has_recipe)
    return &entry->recipe;
  if (!entry->recipe.parameters.count || !nest->applied)
    return NULL;
  recipe *r = arena_copy(a, nest->candidates.at, sizeof *r);
  CLONE_LIST(a, r->parameters);
  EACH (p, entry->recipe.parameters)
    recipe_set_value(a, r, p->name, p->value);
  return r;
}

static bool look_up(void *data, const char *text, double *seconds) {
  const target *t = data;
  return store_get(t->store, t->nest->name, text, seconds);
}

/* Codelets have counted the work, which a busy machine does not change. */
static double counted_work(const target *t) {
  double work = 0;
  EACH (c, t->codelets->codelets)
    work += c->work;
  return work;
}

static bool has_drifted(const target *t) {
  bool is_counted = target_is_captured(t);
  double before, now = is_counted ? counted_work(t) : t->default_seconds;
  return store_get(t->store, t->nest->name, is_counted ? WORK : t->default_text, &before) &&
         fmax(before, now) > drift_factor * fmin(before, now) + drift_seconds;
}

static bool connect_store(const session *s, const target *t, int *discarded, GError **error) {
  const char *name = t->nest->name;
  g_autofree char *context = context_of(s, t->nest, target_is_captured(t));
  return (!has_drifted(t) || store_set_context(t->store, name, "", discarded, error)) &&
         store_set_context(t->store, name, context, discarded, error) &&
         store_put(t->store, name, t->default_text, t->default_seconds, NULL, error) &&
         (!target_is_captured(t) ||
          store_put(t->store, name, WORK, counted_work(t), NULL, error)) &&
         (isinf(t->original_seconds) ||
          store_put(t->store, name, "off", t->original_seconds, NULL, error));
}

narrowing targets_narrowing(recipes before, recipes after) {
  return (narrowing){search_size(before), search_size(after)};
}

/* A nest that the original timed only as part of an outer one keeps its whole space. */
static potram_decision apply_potram(const session *s, simulator *caches, target *t) {
  const potram_thresholds *thresholds = &s->options->thresholds;
  const nest_total *timed = totals_find(&s->original.nests, t->nest->name);
  if (!timed)
    return (potram_decision){0};
  t->before = finding_examine(s->workspace->arena, caches, thresholds, &s->original, timed, true);
  t->diagnosis = t->before.explanation;
  t->peak_seconds = fmax(0, t->before.diagnosis.ratios.peak * timed->seconds);
  if (t->nest->steered)
    return (potram_decision){0};
  return potram_reconsider(t->before.decision, &t->before.diagnosis.ratios,
                           t->original_seconds / t->default_seconds, thresholds);
}

/* Codelets cannot time the original loops. What the file says is one point, and not a space. */
static void start_search(const session *s, target *t, potram_decision decision) {
  arena *a = s->workspace->arena;
  planning subject =
      replan_subject(t->nest, target_is_captured(t) ? t->codelets : NULL, &s->machine);
  bool is_advised = s->options->search == SEARCH_DEFAULT && !t->nest->steered;
  recipes all = is_advised ? t->nest->candidates : replan_candidates(a, t->nest, &subject);
  recipes narrowed = potram_narrow(a, all, &decision), first = {0};
  t->space = targets_narrowing(all, narrowed);
  if (t->incumbent && !t->incumbent->off)
    PUSH(a, first, *t->incumbent);
  EACH (candidate, narrowed)
    PUSH(a, first, *candidate);
  if (!target_is_captured(t) || isfinite(t->original_seconds))
    PUSH(a, first, (recipe){.off = true});
  advisor *advice = is_advised ? advisor_new(a, subject, all, decision, &t->space) : NULL;
  t->search = search_new(first, (search_rules){s->options->search, target_width(s, t),
                                               .lookup = look_up, .data = t, .advisor = advice});
  search_next(t->search);
}

static void consider(session *s, const description *nest) {
  if (!nest->candidates.count) {
    progress_note("%s is hot but cannot be tuned: %s", nest->name,
                  nest->reason ?: "it has no recipes");
    return;
  }
  target t = {nest,
              s->store,
              sample_seconds(&s->original, nest->name),
              sample_seconds(&s->bare, nest->name),
              nest->applied ?: "off",
              find_incumbent(s, nest),
              .gain = speedup_of(NULL, NULL, 0)};
  EACH (set, s->codelets)
    if (set->nest == nest)
      t.codelets = set;
  PUSH(s->workspace->arena, s->targets, t);
}

void targets_choose(session *s) {
  for (size_t i = 0; i < s->bare.nests.count; i++) {
    const description *nest = targets_find_hot(s, s->bare.nests.at[i].name);
    if (nest)
      consider(s, nest);
  }
}

static void announce(const session *s, const target *t) {
  int points = target_count_points(t);
  progress_note("tuning %s: %.3g s with the default plan, %.0f%% of the run", t->nest->name,
                t->default_seconds, 100 * t->default_seconds / sample_whole_seconds(&s->bare));
  if (!target_is_captured(t) && s->options->capture_bytes)
    progress_note("each of its points takes a run of the program, since %s",
                  target_why_not_captured(t));
  if (t->fault)
    progress_note("warning: the default plan of %s is faulty: %s%s", t->nest->name, t->fault,
                  t->nest->vouched ? "; its pragma's claim of independence is probably false" : "");
  if (points > 2) /* the original and the default plan */
    progress_note("resuming %s from %d stored measurements", t->nest->name, points);
}

bool targets_start(session *s, GError **error) {
  int discarded = 0;
  simulator caches = simulator_new(s->workspace->arena, &s->machine);
  EACH (t, s->targets) {
    if ((target_is_captured(t) && !bench_open(s, t, error)) ||
        !connect_store(s, t, &discarded, error))
      return false;
    start_search(s, t, apply_potram(s, &caches, t));
    announce(s, t);
  }
  if (discarded)
    progress_note("discarded %d stale measurements: the code, flags, input or machine changed",
                  discarded);
  return true;
}

choices targets_defaults(const session *s, arena *a) {
  choices all = {0};
  EACH (t, s->targets)
    PUSH(a, all, (choice){t->nest, .is_built = target_is_captured(t)});
  return all;
}

const char *target_why_not_captured(const target *t) {
  return t->codelets ? t->codelets->failure : "it was not hot in the first run";
}

bool target_is_captured(const target *t) { return !target_why_not_captured(t); }

bool targets_are_captured(const session *s) {
  EACH (t, s->targets)
    if (!target_is_captured(t))
      return false;
  return true;
}

int target_width(const session *s, const target *t) {
  return target_is_captured(t) ? POINTS_FOR_A_JOB * s->options->jobs : 1;
}

double target_stored_seconds(const target *t, const char *text) {
  double seconds = 0;
  store_get(t->store, t->nest->name, text, &seconds);
  return seconds;
}

const recipe *target_default_recipe(const session *s, const target *t) {
  recipe *r = t->nest->steered ? NEW(s->workspace->arena, recipe) : NULL;
  if (r)
    recipe_parse(s->workspace->arena, t->default_text, r);
  return r;
}

const recipe *target_standing_choice(const session *s, const target *t) {
  if (!t->incumbent)
    return NULL;
  const char *text = recipe_text(s->workspace->arena, t->incumbent, true);
  return isfinite(target_stored_seconds(t, text)) ? t->incumbent : NULL;
}

const point *target_finalist(const session *s, const target *t, int *rank) {
  const char *standing = t->incumbent ? recipe_text(s->workspace->arena, t->incumbent, true) : "";
  double slowest = finalist_share * target_stored_seconds(t, t->default_text);
  for (const point *p; (p = search_ranked(t->search, (*rank)++)) && p->seconds <= slowest;)
    if (strcmp(p->text, t->default_text) != 0 && strcmp(p->text, standing) != 0)
      return p;
  return NULL;
}

void target_drop(const session *s, target *t, const recipe *r, const char *why) {
  const char *text = recipe_text(s->workspace->arena, r, true);
  PUSH(s->workspace->arena, t->dropped, (failure){text, why});
  progress_note("dropped %s for %s: %s", text, t->nest->name, why);
}

double target_best_seconds(const target *t) {
  const point *best = search_ranked(t->search, 0);
  return fmin(t->default_seconds, best ? best->seconds : INFINITY);
}

int target_count_points(const target *t) {
  int count = 0;
  while (t->search && search_ranked(t->search, count) &&
         isfinite(search_ranked(t->search, count)->seconds))
    count++;
  return count;
}

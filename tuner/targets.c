#include "tuner/targets.h"

#include "tuner/context.h"
#include "tuner/diagnosis.h"
#include "tuner/progress.h"

#include <math.h>

static const double hot_share = 0.02;

/* A nest whose time has changed by this factor, and by a millisecond, is doing other work. */
static const double drift_factor = 3, drift_seconds = 0.001;

bool targets_is_hot(const sample *s, const char *nest) {
  double seconds = sample_seconds(s, nest);
  return isfinite(seconds) && seconds >= hot_share * sample_whole_seconds(s);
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

static bool has_drifted(const target *t) {
  double before, now = t->default_seconds;
  return store_get(t->store, t->nest->name, t->default_text, &before) &&
         fmax(before, now) > drift_factor * fmin(before, now) + drift_seconds;
}

static bool connect_store(const session *s, const target *t, int *discarded, GError **error) {
  const char *name = t->nest->name;
  g_autofree char *context = context_of(s, t->nest);
  return (!has_drifted(t) || store_set_context(t->store, name, "", discarded, error)) &&
         store_set_context(t->store, name, context, discarded, error) &&
         store_put(t->store, name, t->default_text, t->default_seconds, NULL, error) &&
         (isinf(t->original_seconds) ||
          store_put(t->store, name, "off", t->original_seconds, NULL, error));
}

narrowing targets_narrowing(recipes before, recipes after) {
  return (narrowing){search_size(before), search_size(after)};
}

/* A nest that the original timed only as part of an outer one keeps its whole space. */
static recipes narrow(const session *s, simulator *caches, target *t) {
  arena *a = s->workspace->arena;
  const nest_total *timed = totals_find(&s->original.nests, t->nest->name);
  recipes left = t->nest->candidates;
  if (timed) {
    potram_ratios ratios = diagnose(caches, &s->original, timed, true).ratios;
    potram_decision decision = potram_decide(&ratios, &s->options->thresholds);
    t->diagnosis = potram_explain(a, &ratios, &s->options->thresholds);
    left = potram_narrow(a, left, &decision);
  }
  t->space = targets_narrowing(t->nest->candidates, left);
  return left;
}

static void start_search(arena *a, target *t, recipes narrowed) {
  recipes candidates = {0};
  if (t->incumbent)
    PUSH(a, candidates, *t->incumbent);
  EACH (candidate, narrowed)
    PUSH(a, candidates, *candidate);
  PUSH(a, candidates, (recipe){.off = true});
  t->search = search_new(candidates, look_up, t);
  search_next(t->search);
}

static void consider(session *s, const char *name) {
  const description *nest = catalog_find(&s->described, name);
  if (!nest || (!targets_is_hot(&s->original, name) && !targets_is_hot(&s->bare, name)))
    return;
  if (!nest->candidates.count) {
    progress_note("%s is hot but cannot be tuned: %s", name, nest->reason ?: "it has no recipes");
    return;
  }
  PUSH(s->workspace->arena, s->targets,
       (target){nest, s->store, sample_seconds(&s->original, name), sample_seconds(&s->bare, name),
                nest->applied ?: "off", find_incumbent(s, nest),
                .gain = speedup_of(NULL, NULL, 0)});
}

bool targets_choose(session *s, GError **error) {
  int discarded = 0;
  simulator caches = simulator_new(s->workspace->arena, &s->machine);
  for (size_t i = 0; i < s->bare.nests.count; i++)
    consider(s, s->bare.nests.at[i].name);
  EACH (t, s->targets) {
    if (!connect_store(s, t, &discarded, error))
      return false;
    start_search(s->workspace->arena, t, narrow(s, &caches, t));
    int points = target_count_points(t);
    progress_note("tuning %s: %.3g s with the default plan, %.0f%% of the run", t->nest->name,
                  t->default_seconds, 100 * t->default_seconds / sample_whole_seconds(&s->bare));
    if (points > 2) /* the original and the default plan */
      progress_note("resuming %s from %d stored measurements", t->nest->name, points);
  }
  if (discarded)
    progress_note("discarded %d stale measurements: the code, flags, input or machine changed",
                  discarded);
  return true;
}

choices targets_defaults(const session *s, arena *a) {
  choices all = {0};
  EACH (t, s->targets)
    PUSH(a, all, (choice){t->nest, NULL});
  return all;
}

double target_best_seconds(const target *t) {
  const point *best = search_ranked(t->search, 0);
  return fmin(t->default_seconds, best ? best->seconds : INFINITY);
}

int target_count_points(const target *t) {
  int count = 0;
  while (search_ranked(t->search, count) && isfinite(search_ranked(t->search, count)->seconds))
    count++;
  return count;
}

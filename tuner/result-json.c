#include "tuner/result.h"

#include "tuner/profile/finding.h"
#include "tuner/report/report-after.h"
#include "tuner/report/report.h"
#include "tuner/support/json.h"
#include "tuner/targets.h"

#include <math.h>

enum { JSON_VERSION = 1 };

static json_t *speedup_json(speedup gain) {
  if (!gain.pairs)
    return json_null();
  return json_pack("{s:f, s:o, s:o, s:i, s:b}", "ratio", gain.ratio, "low",
                   json_finite(gain.pairs < 2 ? NAN : gain.low), "high", json_finite(gain.high),
                   "runs", gain.pairs, "gain", speedup_is_gain(gain));
}

static json_t *place_json(const description *nest) {
  g_autofree char *source = report_source(nest->path, nest->line, nest->last_line);
  return json_pack("{s:o, s:o, s:o, s:i, s:i, s:o}", "nest", json_text(nest->name), "file",
                   json_text(nest->file), "path", json_text(nest->path), "line", nest->line,
                   "last_line", nest->last_line, "source", json_text(source));
}

/* Each point that was faster than all before it. */
static json_t *progress_json(const target *t) {
  json_t *steps = json_array();
  const point *p;
  for (int rank = 0, before = INT_MAX; t->search && (p = search_ranked(t->search, rank)); rank++)
    if (p->number < before && isfinite(p->seconds)) {
      json_array_insert_new(steps, 0,
                            json_pack("{s:i, s:f, s:o}", "point", p->number + 1, "seconds",
                                      p->seconds, "recipe", json_text(p->text)));
      before = p->number;
    }
  return steps;
}

static json_t *search_json(const session *s, const target *t) {
  json_t *dropped = json_array();
  int filtered = 0;
  failures all = result_failures(s, t, &filtered);
  EACH (f, all)
    json_array_append_new(
        dropped, json_pack("{s:o, s:o}", "recipe", json_text(f->recipe), "why", json_text(f->why)));
  return json_pack("{s:o, s:o, s:i, s:o, s:o, s:i}", "potram", json_text(t->diagnosis), "space",
                   json_space(t->space.before, t->space.after), "points", target_count_points(t),
                   "progress", progress_json(t), "dropped", dropped, "filtered", filtered);
}

static json_t *codelets_json(const target *t) {
  json_t *list = json_array();
  for (int i = 0; target_is_captured(t) && i < t->codelets->codelets.count; i++) {
    const codelet *c = &t->codelets->codelets.at[i];
    json_array_append_new(list,
                          json_pack("{s:f, s:I, s:s, s:f, s:o, s:f}", "share",
                                    fmin(1, c->seconds / t->default_seconds), "bytes",
                                    (json_int_t)c->bytes, "cache", cache_state_names[c->cache],
                                    "shortened", c->captured.shortened, "predicted_seconds",
                                    json_finite(c->predicted), "measured_seconds", c->seconds));
  }
  return list;
}

/* The work is that of the run with the bare flag, and the time the chosen recipe's. */
static finding finding_after(const session *s, simulator *caches, const target *t) {
  nest_total *timed =
      arena_copy(s->workspace->arena, totals_find(&s->bare.nests, t->nest->name), sizeof *timed);
  timed->seconds = isnan(result_seconds(t)) ? t->default_seconds : result_seconds(t);
  finding f =
      finding_examine(s->workspace->arena, caches, &s->options->thresholds, &s->bare, timed, false);
  if (!f.diagnosis.misses[0].source) {
    diagnosis simulated =
        after_diagnose(s->workspace->arena, caches, &s->original, timed, result_recipe(s, t));
    f.diagnosis = simulated.misses[0].source ? simulated : f.diagnosis;
  }
  f.share = timed->seconds / (sample_whole_seconds(&s->bare) / s->over_bare.ratio);
  return f;
}

static json_t *target_json(const session *s, simulator *caches, const target *t) {
  arena *a = s->workspace->arena;
  finding after = finding_after(s, caches, t);
  json_t *nest = place_json(t->nest);
  json_object_update_new(
      nest, json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "recipe",
                      json_text(result_recipe(s, t)), "default_recipe", json_text(t->default_text),
                      "verdict", json_text(result_verdict(s, t)), "original_seconds",
                      json_finite(t->original_seconds), "default_seconds",
                      json_finite(t->default_seconds), "tuned_seconds",
                      json_finite(result_seconds(t)), "predicted_seconds",
                      json_finite(result_prediction(t)), "over_default", speedup_json(t->gain)));
  json_object_update_new(nest, search_json(s, t));
  json_object_update_new(
      nest,
      json_pack(
          "{s:o, s:o, s:o, s:o}", "not_captured", json_text(target_why_not_captured(t)), "codelets",
          codelets_json(t), "before",
          t->before.timed ? finding_json(a, &t->before, s->machine.levels) : json_null(), "after",
          isnan(result_seconds(t)) ? json_null() : finding_json(a, &after, s->machine.levels)));
  return nest;
}

static bool is_target(const session *s, const description *nest) {
  EACH (t, s->targets)
    if (t->nest == nest)
      return true;
  return false;
}

static json_t *left_alone_json(const session *s) {
  json_t *list = json_array();
  for (const nest_total *t = s->bare.nests.at; t < s->bare.nests.at + s->bare.nests.count; t++) {
    const description *nest = catalog_find(&s->described, t->name);
    if (!nest || is_target(s, nest))
      continue;
    json_t *entry = place_json(nest);
    json_object_update_new(
        entry, json_pack("{s:f, s:f, s:o, s:o}", "seconds", t->seconds, "share",
                         t->seconds / sample_whole_seconds(&s->bare), "recipe",
                         json_text(nest->applied), "reason",
                         json_text(nest->applied ? "it takes too little time to tune, and keeps "
                                                   "the default plan"
                                                 : nest->reason)));
    json_array_append_new(list, entry);
  }
  return list;
}

static json_t *program_json(const session *s) {
  return json_pack("{s:f, s:f, s:o, s:o}", "original_seconds", s->original.used.wall,
                   "bare_seconds", s->bare.used.wall, "tuned_seconds",
                   json_finite(result_program_seconds(s)), "predicted_seconds",
                   json_finite(result_program_prediction(s)));
}

char *result_json(const session *s) {
  simulator caches = simulator_new(s->workspace->arena, &s->machine);
  json_t *nests = json_array();
  EACH (t, s->targets)
    json_array_append_new(nests, target_json(s, &caches, t));
  json_t *result =
      json_pack("{s:i, s:o, s:o, s:b, s:i, s:i, s:f, s:s}", "version", JSON_VERSION, "output",
                json_text(s->output), "flags", json_text(result_flags(s)), "interrupted",
                s->interrupted, "measured", s->measured, "runs", program_count_runs(), "seconds",
                budget_now(), "search", search_method_names[s->options->search]);
  json_object_update_new(
      result,
      json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "machine", finding_machine_json(&s->machine),
                "notes", finding_texts_json(s->original.evidence.notes), "over_original",
                speedup_json(result_over_original(s)), "over_bare_flag", speedup_json(s->over_bare),
                "program", program_json(s), "nests", nests, "left_alone", left_alone_json(s)));
  return json_document(result);
}

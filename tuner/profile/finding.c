#include "tuner/profile/finding.h"

#include "runtime/abi.h"

finding finding_examine(arena *a, simulator *caches, const potram_thresholds *thresholds,
                        const sample *s, const nest_total *timed, bool hot) {
  finding f = {timed, timed->seconds / sample_whole_seconds(s), .hot = hot};
  nest_copies copies = evidence_copies(&s->evidence, timed->name);
  EACH (copy, copies) {
    f.line = copy->line;
    f.reason = copy->kind == SITE_NOT_LIFTED ? copy->text : f.reason;
  }
  f.diagnosis = diagnose(caches, s, timed, hot);
  f.decision = potram_decide(&f.diagnosis.ratios, thresholds);
  f.explanation = potram_explain(a, &f.diagnosis.ratios, thresholds);
  return f;
}

texts finding_caveats(arena *a, const finding *f) {
  const work *w = &f->diagnosis.work;
  texts all = {0};
  if (w->failure)
    PUSH(a, all, arena_printf(a, "nothing is simulated: %s", w->failure));
  if (!w->failure && w->transformed)
    PUSH(a, all, "misses are simulated only for the original: add -fplugin-arg-cmic-recipe=off");
  if (!w->failure && w->branches)
    PUSH(a, all, "the simulation takes both sides of each branch on data");
  if (!w->failure && w->scatters)
    PUSH(a, all, "addresses that depend on data are held still, so simulated misses are too few");
  if (!w->failure && w->rows)
    PUSH(a, all, "rows behind pointers are simulated at invented addresses");
  if (f->diagnosis.ratios.overlapped)
    PUSH(a, all, "its misses overlap: one by one they would take longer than the nest did");
  return all;
}

const char *finding_source(const char *first, const char *second) {
  return !first || !second ? NULL : strcmp(first, second) == 0 ? first : "mixed";
}

const char *finding_miss_source(const finding *f) {
  const char *source = f->diagnosis.misses[0].source;
  for (int level = 1; level < CACHE_LEVELS; level++)
    source = finding_source(source, f->diagnosis.misses[level].source ?: source);
  return source;
}

#include "tuner/finding.h"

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

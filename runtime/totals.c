#include "runtime/totals.h"

#include <stdlib.h>
#include <string.h>

const nest_total *totals_find(const totals *t, const char *name) {
  for (size_t i = 0; i < t->count; i++)
    if (strcmp(t->at[i].name, name) == 0)
      return &t->at[i];
  return NULL;
}

static nest_total *find_or_add(totals *t, const char *name) {
  nest_total *found = (nest_total *)totals_find(t, name);
  if (found)
    return found;
  nest_total *grown = realloc(t->at, (t->count + 1) * sizeof *grown);
  if (!grown)
    return NULL;
  t->at = grown;
  grown[t->count] = (nest_total){.name = strdup(name)};
  return grown[t->count].name ? &grown[t->count++] : NULL;
}

static int longest_first(const void *left, const void *right) {
  const nest_total *a = left, *b = right;
  if (a->seconds == b->seconds)
    return strcmp(a->name, b->name);
  return a->seconds < b->seconds ? 1 : -1;
}

bool totals_add(totals *t, const ledger *l) {
  for (const record *r = ledger_next(l, NULL); r; r = ledger_next(l, r)) {
    if (r->kind != RECORD_NEST)
      continue;
    nest_total *total = find_or_add(t, r->name);
    if (!total)
      return false;
    total->calls += r->calls;
    total->sampled |= r->sampled != 0;
    if (r->nanoseconds > 0) /* subtracting the estimates of inner nests can overshoot */
      total->seconds += 1e-9 * (double)r->nanoseconds;
  }
  if (t->count)
    qsort(t->at, t->count, sizeof *t->at, longest_first);
  return true;
}

void totals_clear(totals *t) {
  for (size_t i = 0; i < t->count; i++)
    free(t->at[i].name);
  free(t->at);
  *t = (totals){0};
}

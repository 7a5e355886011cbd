#include "runtime/totals.h"

#include <math.h>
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

bool totals_count(nest_total *nest, const char *event, double count, double seconds) {
  size_t at = 0;
  while (at < nest->event_count && strcmp(nest->events[at].name, event) != 0)
    at++;
  if (at == nest->event_count) {
    event_total *grown = realloc(nest->events, (at + 1) * sizeof *grown);
    if (!grown)
      return false;
    nest->events = grown;
    grown[at] = (event_total){.name = strdup(event)};
    if (!grown[at].name)
      return false;
    nest->event_count++;
  }
  nest->events[at].count += count;
  nest->events[at].seconds += seconds;
  return true;
}

static bool add_event(totals *t, const ledger *l, const record *r) {
  const record *owner = ledger_follow(l, r->link, RECORD_NEST);
  nest_total *nest = owner ? find_or_add(t, owner->name) : NULL;
  return nest ? totals_count(nest, r->name, (double)r->calls, 1e-9 * (double)r->nanoseconds)
              : !owner;
}

double totals_scale(const nest_total *nest, const event_total *event) {
  bool too_short = nest->sampled && event->seconds < nest->seconds / 2;
  return too_short || event->seconds <= 0 ? NAN : event->count * nest->seconds / event->seconds;
}

bool totals_add(totals *t, const ledger *l) {
  for (const record *r = ledger_next(l, NULL); r; r = ledger_next(l, r)) {
    if (r->kind == RECORD_EVENT && !add_event(t, l, r))
      return false;
    if (r->kind != RECORD_NEST)
      continue;
    nest_total *total = find_or_add(t, r->name);
    if (!total)
      return false;
    total->calls += r->calls;
    total->enclosed += 1e-9 * (double)r->enclosed;
    total->sampled |= r->sampled != 0;
    if (r->nanoseconds > 0) /* subtracting the estimates of inner nests can overshoot */
      total->seconds += 1e-9 * (double)r->nanoseconds;
  }
  if (t->count)
    qsort(t->at, t->count, sizeof *t->at, longest_first);
  return true;
}

void totals_clear(totals *t) {
  for (nest_total *nest = t->at; nest < t->at + t->count; nest++) {
    for (size_t i = 0; i < nest->event_count; i++)
      free(nest->events[i].name);
    free(nest->events);
    free(nest->name);
  }
  free(t->at);
  *t = (totals){0};
}

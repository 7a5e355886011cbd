/* Sums the records of ledgers by nest. */
#ifndef CMIC_RUNTIME_TOTALS_H
#define CMIC_RUNTIME_TOTALS_H

#include "runtime/ledger.h"

typedef struct {
  char *name;
  double count, seconds; /* of the calls in which it was counted */
} event_total;

typedef struct {
  char *name;
  uint64_t calls;
  double seconds;  /* summed over threads and processes */
  double enclosed; /* the seconds of the nests in its callees, which its kernels take over */
  bool sampled;
  event_total *events;
  size_t event_count;
} nest_total;

/* Empty when zeroed. The longest nest comes first. */
typedef struct {
  nest_total *at;
  size_t count;
} totals;

/* Both return false if memory ran out. */
bool totals_add(totals *t, const ledger *l);
bool totals_count(nest_total *nest, const char *event, double count, double seconds);

/* The total of the nest of that name, or NULL if it never ran. */
const nest_total *totals_find(const totals *t, const char *name);

/* An event's count for all of a nest's time. Not a number if the calls were too short to count. */
double totals_scale(const nest_total *nest, const event_total *event);

void totals_clear(totals *t);

#endif

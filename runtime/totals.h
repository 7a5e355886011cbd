/* Sums the records of ledgers by nest. */
#ifndef CMIC_RUNTIME_TOTALS_H
#define CMIC_RUNTIME_TOTALS_H

#include "runtime/ledger.h"

typedef struct {
  char *name;
  uint64_t calls;
  double seconds; /* summed over threads and processes */
  bool sampled;
} nest_total;

/* Empty when zeroed. The longest nest comes first. */
typedef struct {
  nest_total *at;
  size_t count;
} totals;

/* Returns false if memory ran out. */
bool totals_add(totals *t, const ledger *l);

/* The total of the nest of that name, or NULL if it never ran. */
const nest_total *totals_find(const totals *t, const char *name);

void totals_clear(totals *t);

#endif

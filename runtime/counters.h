/* Hardware counters, through a copy of PAPI that the program cannot see. */
#ifndef CMIC_RUNTIME_COUNTERS_H
#define CMIC_RUNTIME_COUNTERS_H

#include "runtime/ledger.h"

enum { MOST_COUNTERS = 16 };

/* One thread's; it counts nothing when zeroed. */
typedef struct {
  int count, set;
  long long start[MOST_COUNTERS];
} counters;

/* Starts the events that fit together, for the calling thread. The first call in a process notes in
   the ledger which do not, or why there are none. */
void counters_open(counters *c, ledger *l);
void counters_close(counters *c);

/* For the child of a fork, which must leave its parent's counters running. */
void counters_forget(void);

/* Around a call of `nest`. `links` are the nest's MOST_COUNTERS own, at first zero. */
void counters_begin(counters *c);
void counters_end(counters *c, ledger *l, const record *nest, uint32_t *links, int64_t nanoseconds);

#endif

/* Keeps the sizes and addresses of a few calls of each nest. Calls are grouped by the logarithm of
   their time, so that one long call among a million short ones has an example of its own. */
#ifndef CMIC_RUNTIME_EXAMPLES_H
#define CMIC_RUNTIME_EXAMPLES_H

#include "runtime/abi.h"
#include "runtime/ledger.h"

#include <stdarg.h>

enum { EXAMPLE_RANKS = 32 };

/* One thread's, for one site. */
typedef struct {
  const char *program; /* the words of the script, or NULL if the site has none */
  int given, width;
  uint32_t strata[EXAMPLE_RANKS];
} examples;

/* Also describes the site in the ledger, if no thread has yet. */
void examples_start(examples *e, ledger *l, runtime_site *site);

/* Copies the inputs that a call was given into room for RUNTIME_MOST_VALUES. */
void examples_take(const examples *e, va_list given, int64_t *arguments);

/* Runs the script. It may change errno. */
void examples_values(const examples *e, const int64_t *arguments, int64_t *values);

/* A call that has just ended, and stands for `weight` calls. */
typedef struct {
  const int64_t *arguments;
  uint64_t ordinal;
  int64_t nanoseconds, weight;
} timed_call;

/* Counts the call, and perhaps keeps it. */
void examples_offer(examples *e, ledger *l, const runtime_site *site, const timed_call *call,
                    uint32_t random);

#endif

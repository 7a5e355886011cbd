/* What ledgers hold besides times: the nests' texts, and examples of their calls. */
#ifndef CMIC_TUNER_EVIDENCE_H
#define CMIC_TUNER_EVIDENCE_H

#include "runtime/ledger.h"
#include "tuner/program/catalog.h"

#include <glib.h>

typedef struct {
  double calls; /* that it stands for */
  const long *values;
  uint64_t ordinal; /* among its thread's calls */
} example;

/* The calls that took about as long, over all threads and processes. */
typedef struct {
  int rank, width;
  double calls, seconds;
  LIST(example) examples;
} call_group;

/* The copies of a nest that have the same text. */
typedef struct {
  const char *about, *text; /* runtime/abi.h describes them */
  int line;
  char kind;
  LIST(call_group) groups;
} nest_copy;

typedef LIST(nest_copy) nest_copies;

/* Empty when zeroed. */
typedef struct {
  arena *arena;
  GHashTable *copies; /* by the nest's name */
  texts notes;        /* why counters are missing */
  texts waiting;      /* events that need a run of their own */
} evidence;

void evidence_add(evidence *e, const ledger *l);
nest_copies evidence_copies(const evidence *e, const char *nest);
void evidence_clear(evidence *e);

#endif

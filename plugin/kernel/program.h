/* The functions that replace a nest: a size test for the host to inline, an entry that checks all
   that the transformations assume, and a version of the loops for each kind of processor. */
#ifndef CMIC_KERNEL_PROGRAM_H
#define CMIC_KERNEL_PROGRAM_H

#include "kernel/kernel.h"

/* What the entry and the versions return. Unless it is zero, the host runs its own loops. */
typedef enum {
  RAN_TRANSFORMED,
  TOO_SMALL,
  ARRAYS_OVERLAP,
  ASSUMPTION_FAILED,
  OUT_OF_MEMORY,
  WRONG_CPU,
  OUTCOME_COUNT
} outcome;

/* The product of the ranges of `counters` over `where` must reach `least`. */
typedef struct {
  domain where;
  LIST(int) counters;
  long least;
} size_condition;

typedef LIST(size_condition) size_test;

typedef struct {
  const machine *machine;
  const node *root;
  size_test sizes;
} version;

typedef LIST(version) version_list;

typedef struct {
  const kernel *test; /* straight-line; NULL if there is none that the host can run */
  int test_result;
  const kernel *entry;
  LIST(const kernel *) versions;
} program;

/* The first of the versions that suits the processor and the sizes is used. With a `trace_name`,
   each outcome is reported on standard error when it first happens. Returns NULL, or why there is
   no program. */
const char *program_build(nest *n, const version_list *versions, const char *trace_name,
                          program *result);

#endif

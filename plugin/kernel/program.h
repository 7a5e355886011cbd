/* The functions that replace a nest: a size test for the host to inline, a guard that checks all
   that the transformations assume, and versions of the loops for different processors and sizes.

   The guard returns zero if the host must run its own loops. Otherwise it returns a ticket, with
   the number of a version and its scratch memory, and the host passes that to `run` as a last
   input. As far as the host can tell, the guard changes nothing. */
#ifndef CMIC_KERNEL_PROGRAM_H
#define CMIC_KERNEL_PROGRAM_H

#include "kernel/kernel.h"

/* What the guard finds. */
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

/* The first condition is on the amount of work. */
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
  const kernel *guard;
  const kernel *run; /* NULL if there is only one version */
  LIST(const kernel *) versions;
} program;

/* The first of the versions that suits the processor and the sizes is used. With a `trace_name`,
   each outcome is reported on standard error when it first happens. Returns NULL, or why there is
   no program. */
const char *program_build(nest *n, const version_list *versions, const char *trace_name,
                          program *result);

#endif

/* Counts how often each block of a kernel runs in a call, by following its integer arithmetic
   alone. Innermost loops are counted without going through them. */
#ifndef CMIC_TUNER_TALLY_H
#define CMIC_TUNER_TALLY_H

#include "kernel/kernel.h"

/* A loop's body, a side of a branch on sizes, or the whole kernel. It includes branches on data. */
typedef struct {
  int owner; /* the loop or branch, or NO_OP */
  int instructions;
} tally_block;

typedef struct tally tally;

/* It lives in the kernel's arena. */
tally *tally_new(const kernel *k);

int tally_count_blocks(const tally *t);
tally_block tally_block_at(const tally *t, int number);

/* Fills in a count for each block, for a call with these values (nest/capture.h). Each step comes
   off `effort`. Returns false if that runs out, or if data decides how long a loop runs. */
bool tally_run(tally *t, const long *values, double *effort, double *runs);

#endif

/* What the files that lower loops share: region.c, iterate.c and loops.c call each other as the
   tree nests. */
#ifndef CMIC_KERNEL_REGION_H
#define CMIC_KERNEL_REGION_H

#include "kernel/lowering.h"

/* What is known at some place in the kernel. */
typedef struct {
  node_list active; /* the statements that may run there */
  domain known;
  bool edge; /* rarely reached, so not worth unrolled code */
} region;

/* Open loops that take their copies and lanes one at a time. */
typedef struct {
  unsigned bits;
  level saved[MAX_DEPTH];
  counting counters[MAX_DEPTH];
} rolling;

bool region_lists(const node_list *list, const node *wanted);

/* The conditions of `d` that do not follow from `known`. */
domain region_unknown(lowering *l, const domain *d, const domain *known);

/* A bit for each open loop with copies or lanes on which `condition` depends. */
unsigned region_disagreeing(const lowering *l, const affine *condition);
unsigned region_disagreeing_in(const lowering *l, const domain *d);

rolling region_roll(lowering *l, unsigned bits);
void region_unroll(lowering *l, const rolling *r);

void lower_sequence(lowering *l, const node *parent, const region *r);
void lower_loop(lowering *l, const node *loop, const region *r, const span *window);

/* Runs `range`, which is a whole number of blocks and at least one. */
void iterate_blocks(lowering *l, const node *loop, const region *r, span range, int copies,
                    int lanes);

/* Runs a full stretch of any length. */
void iterate_full(lowering *l, const node *loop, const region *r, span range);

/* prefetch.c: at the start of an iteration of `loop`, which is the innermost that is open. */
void prefetch_ahead(lowering *l, const node *loop, const region *r);

#endif

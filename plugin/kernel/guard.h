/* The checks that stand between a nest's inputs and its kernel. Each runs only if those before it
   have passed. */
#ifndef CMIC_KERNEL_GUARD_H
#define CMIC_KERNEL_GUARD_H

#include "kernel/lowering.h"
#include "nest/footprint.h"

typedef struct {
  lowering *lowering;
  int result; /* the variable with the outcome */
  int depth;  /* of the branches that are open */
} guard;

/* guard.c */
guard guard_begin(lowering *l);
void guard_require(guard *g, int condition, outcome otherwise);
int guard_end(guard *g);
void guard_load_invariants(guard *g);

/* Where the source would not make a load, this reads a harmless place and gives any value. */
void guard_load_without_branches(lowering *l);
int guard_size(lowering *l, const size_test *sizes);
void guard_assumptions(guard *g);

/* The range of a span's values times a factor of either sign. */
span guard_scaled(kernel *k, span s, int factor);
int guard_is_within(kernel *k, span s, long low, long high);

/* interval.c: for a term of an offset that is a formula. */
span guard_interval(lowering *l, const domain *where, const statement *s, int at);

/* overlap.c: different subscripts are different cells, and different arrays do not meet. */
void guard_memory(guard *g);

/* The addresses from `low` to `high`, both included, that `array` may touch. */
typedef struct {
  nest_array array;
  int number; /* the array's, or NO_OP for a hoisted load */
  span bytes;
} extent;

typedef LIST(extent) extent_list;

/* The bytes that the subscripts of references to one array reach, given the `fixed` counters. */
span guard_affine_bytes(lowering *l, const reference_list *references, const variable_list *fixed);

/* For each dimension, the range of the references' subscripts. */
span *guard_subscripts(lowering *l, const reference_list *references, const variable_list *fixed);

/* inspect.c. The range of one term of the offset that a reference takes from data. */
span inspect_offsets(lowering *l, reference r, const reach *how, int term);

/* Checks the tests that the statements of a tree expect to hold. */
void inspect_expectations(guard *g, const node *root);

/* Checks that no written row meets another row, or one of the `others`. */
void inspect_rows(guard *g, const reference_list *rows, const extent_list *others);

#endif

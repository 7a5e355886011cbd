/* The operations of a statement that only matter when a test of data holds. Kernels compute most
   guarded operations in any case, and jump over the costly ones where no lane needs them. */
#ifndef CMIC_NEST_BRANCH_H
#define CMIC_NEST_BRANCH_H

#include "nest/statement.h"

typedef struct branch {
  int test;        /* the operation that it is under, or NO_OP */
  bool has_other;  /* others are under the opposite test */
  bool is_skipped; /* all under this test can be done in one piece, and are worth a jump */
} branch;

/* For each operation; NULL if none is under a test of data. The result lasts as long as the nest.
 */
const branch *branch_find(nest *n, const node *leaf);

/* Whether an operation must keep its place among the others of its kind. */
bool branch_has_effect(const nest *n, const statement *s, const op *o);

#endif

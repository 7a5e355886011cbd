/* Simplifying a statement once more is known about its counters. */
#ifndef CMIC_NEST_FOLD_H
#define CMIC_NEST_FOLD_H

#include "nest/shape.h"
#include "nest/tree.h"

/* How minima, maxima, remainders and tests of indices are to be decided: as they are in the
   `middle` of the loop over `counter`, or without that, as far as the statement's domain decides
   them.

   The folded statement is right wherever `interior` holds, provided that `in_range` does. */
typedef struct {
  int counter;
  const shape *middle;
  domain interior; /* its conditions all involve the counter */
  domain in_range;
  domain open; /* without a middle: conditions that would decide more, if they were known */
} folding;

/* Folds constant indices and tables, and passes stored values on to later loads. `away` may be
 * NULL.
 */
statement *statement_fold(nest *n, const statement *s, folding *away);

/* Adds conditions on the parameters under which `in_range` holds where the leaf runs. False if
   there are none that are simple. */
bool fold_assume_in_range(nest *n, const node *leaf, const folding *away, domain *assumed);

#endif

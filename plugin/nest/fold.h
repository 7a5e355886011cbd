/* Simplifying a statement once more is known about its counters. */
#ifndef CMIC_NEST_FOLD_H
#define CMIC_NEST_FOLD_H

#include "nest/shape.h"

/* A proof that is still owed: the folded statement is right wherever `interior` holds, provided
   that `in_range` does. Conditions of the interior all involve `counter`. */
typedef struct {
  int counter;
  const shape *middle;
  domain interior, in_range;
} folding;

/* Folds constant indices and tables, and passes stored values on to later loads. With `away`, it
   also decides minima, maxima, remainders and tests of indices as they are in the middle of the
   loops. */
statement *statement_fold(nest *n, const statement *s, folding *away);

#endif

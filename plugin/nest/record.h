/* Statements that keep a record: a running minimum or maximum, perhaps with where it was found.
   Records are seldom broken, so a vector of iterations can first test whether any of them does. */
#ifndef CMIC_NEST_RECORD_H
#define CMIC_NEST_RECORD_H

#include "nest/statement.h"

/* Whether `s` only keeps records as `counter` advances, and can be computed without harm from their
   values at an earlier iteration. */
bool record_is_kept(nest *n, const statement *s, int counter);

/* Whether operation `at` loads the cell that `store` writes. */
bool record_is_old_value(const nest *n, const statement *s, int at, const op *store);

#endif

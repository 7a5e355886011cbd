/* The values that integer operations can take, and the narrowest types that compute them. */
#ifndef CMIC_NEST_NARROW_H
#define CMIC_NEST_NARROW_H

#include "nest/nest.h"

typedef struct {
  long low, high;
} value_range;

/* For each operation of `s`; floats, and integers of unknown size, get the range of a long. */
value_range *statement_ranges(nest *n, const statement *s);

/* C widens small integers to int; this undoes it where it can, so that a vector holds more. */
statement *statement_narrow(nest *n, const statement *s);

#endif

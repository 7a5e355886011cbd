/* The values that a parameter may take. A range can be huge, so they are reached by their index. */
#ifndef CMIC_RECIPE_RANGE_H
#define CMIC_RECIPE_RANGE_H

#include "base/arena.h"

/* The values `listed`, in rising order, or if there are none low, low + step, ... up to high. */
typedef struct {
  const char *name;
  long low, high, step;
  LIST(long) listed;
} recipe_range;

long range_count(const recipe_range *r);
long range_at(const recipe_range *r, long index);

/* The index of the greatest value that is not above `value`, or else 0. */
long range_index(const recipe_range *r, long value);

/* Makes the range a list that holds `value` too. */
void range_list(arena *a, recipe_range *r, long value);

/* "parameter SIZE [64:256:64]" */
const char *range_text(arena *a, const recipe_range *r);

#endif

#include "recipe/range.h"

#include "base/number.h"

#include <string.h>

long range_count(const recipe_range *r) {
  return r->listed.count ? r->listed.count : (r->high - r->low) / r->step + 1;
}

long range_at(const recipe_range *r, long index) {
  return r->listed.count ? r->listed.at[index] : r->low + index * r->step;
}

long range_index(const recipe_range *r, long value) {
  if (!r->listed.count)
    return (greater(r->low, lesser(value, r->high)) - r->low) / r->step;
  long index = r->listed.count - 1;
  while (index && r->listed.at[index] > value)
    index--;
  return index;
}

void range_list(arena *a, recipe_range *r, long value) {
  int place = 0;
  while (place < r->listed.count && r->listed.at[place] < value)
    place++;
  if (place < r->listed.count && r->listed.at[place] == value)
    return;
  PUSH(a, r->listed, value);
  long *at = &r->listed.at[place];
  memmove(at + 1, at, (r->listed.count - 1 - place) * sizeof *at);
  *at = value;
  r->low = r->listed.at[0];
  r->high = r->listed.at[r->listed.count - 1];
  r->step = 1;
}

const char *range_text(arena *a, const recipe_range *r) {
  const char *values =
      r->listed.count ? "" : arena_printf(a, ",%ld:%ld:%ld", r->low, r->high, r->step);
  EACH (value, r->listed)
    values = arena_printf(a, "%s,%ld", values, *value);
  return arena_printf(a, "parameter %s [%s]", r->name, values + 1);
}

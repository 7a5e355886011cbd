#include "tuner/search/space.h"

#include <math.h>

static const double growth = 1.2;

static long steps_left(const recipe_parameter *p, long value, int direction) {
  return p->step <= 0 ? 0 : MAX(0, (direction > 0 ? p->high - value : value - p->low) / p->step);
}

/* The next value in a direction, 1 or -1, or the same one at the end of the range. */
static long neighbour(const recipe_parameter *p, long value, int direction) {
  long room = steps_left(p, value, direction);
  long steps =
      room ? lround(fabs((double)value * (pow(growth, direction) - 1)) / (double)p->step) : 0;
  return value + direction * p->step * MIN(MAX(steps, 1), room);
}

static long count_neighbours(const space *box, const recipe_parameter *p, int direction) {
  const recipe_range *declared = recipe_find_range(box->recipe, p->name);
  if (declared)
    return direction < 0 ? range_index(declared, p->value)
                         : range_count(declared) - 1 - range_index(declared, p->value);
  if (box->every_value)
    return steps_left(p, p->value, direction);
  long count = 0;
  for (long value = p->value, next; (next = neighbour(p, value, direction)) != value; value = next)
    count++;
  return count;
}

space space_of(const recipe *r, bool every_value) {
  space box = {.recipe = r, .every_value = every_value};
  for (int i = 0; i < r->parameters.count && box.dimensions < SIMPLEX_MOST_DIMENSIONS; i++) {
    const recipe_parameter *p = &r->parameters.at[i];
    long down = count_neighbours(&box, p, -1), up = count_neighbours(&box, p, 1);
    if (down + up == 0)
      continue;
    box.low.at[box.dimensions] = -down;
    box.high.at[box.dimensions] = up;
    box.axes[box.dimensions++] = i;
  }
  return box;
}

double space_size(const space *box) {
  double size = 1;
  for (int i = 0; i < box->dimensions; i++)
    size *= (double)(box->high.at[i] - box->low.at[i] + 1);
  return size;
}

simplex_point space_random_place(const space *box, GRand *random) {
  simplex_point place = {0};
  for (int i = 0; i < box->dimensions; i++)
    place.at[i] = g_rand_int_range(random, (gint32)box->low.at[i], (gint32)box->high.at[i] + 1);
  return place;
}

bool space_same_place(const space *box, const simplex_point *a, const simplex_point *b) {
  return memcmp(a->at, b->at, sizeof *a->at * box->dimensions) == 0;
}

static long value_at(const space *box, const recipe_parameter *p, long place) {
  const recipe_range *declared = recipe_find_range(box->recipe, p->name);
  if (declared)
    return range_at(declared, range_index(declared, p->value) + place);
  if (box->every_value)
    return p->value + place * p->step;
  long value = p->value;
  for (long left = labs(place); left > 0; left--)
    value = neighbour(p, value, place > 0 ? 1 : -1);
  return value;
}

recipe space_recipe(arena *a, const space *box, const simplex_point *place) {
  recipe r = *box->recipe;
  CLONE_LIST(a, r.parameters);
  for (int i = 0; i < box->dimensions; i++) {
    recipe_parameter *p = &r.parameters.at[box->axes[i]];
    p->value = value_at(box, p, place->at[i]);
  }
  return r;
}

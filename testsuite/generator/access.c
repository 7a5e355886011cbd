#include "access.h"

#include "expression.h"

const counter *any_counter(void) {
  const counter *c = &current.loops[below(current.open_loops)];
  return c->name ? c : any_counter();
}

string signed_name(const counter *c) { return c->is_unsigned ? cast(I32, c->name) : c->name; }

static string plus(string value, int offset) {
  return offset ? TEXT("%s %c %d", value, offset < 0 ? '-' : '+', offset < 0 ? -offset : offset)
                : value;
}

static string shifted(const counter *c, int offset) {
  if (offset < -c->least)
    offset = -c->least;
  return c->name ? plus(c->name, offset)
                 : TEXT("%s:%s", plus(c->first, offset), plus(c->last, offset));
}

/* Each of these is at most reach * (the largest size) + 2. */
static string unusual_subscript(const counter *c) {
  if (!c->name)
    return shifted(c, 1);
  if (current.shape.reach == 2 && chance(60))
    return chance(50) ? TEXT("%s + %s", c->name, any_counter()->name)
                      : plus(TEXT("2 * %s", c->name), below(2));
  switch (below(7)) {
  case 0:
    return c->size ? TEXT("%s - 1 - %s", c->size, c->name) : c->name;
  case 1:
    return TEXT("%s + %s", c->name, held("s"));
  case 2:
    return TEXT("%d", below(LEAST_SIZE));
  case 3:
    return TEXT(chance(50) ? "%s / 2" : SPELL("%s %% 3", "mod(int(%s), 3)"), c->name);
  case 4:
    return choice(index_condition(), cast(I32, c->name), cast(I32, shifted(c, 1)));
  default:
    return cell_at(current.inputs_end, (string[]){c->name, NULL});
  }
}

static string flat_subscript(const string *subscripts) {
  string sum = subscripts[0];
  for (int i = 1; subscripts[i]; i++)
    sum = TEXT("(%s) * %s + (%s)", sum, held("ld"), subscripts[i]);
  return sum;
}

string cell_at(int array, const string *subscripts) {
  const array_shape *shape = &current.shape.arrays[array];
  string list = subscripts[0];
  if (shape->layout == FLAT || shape->layout == VECTOR)
    list = flat_subscript(subscripts);
  else if (shape->layout == GRID)
    return TEXT("%s(%s, %s)", array_name(array), subscripts[0], subscripts[1]);
  else
    for (int i = 1; subscripts[i]; i++)
      list = TEXT(SPELL("%s][%s", "%2$s, %1$s"), list, subscripts[i]);
  string field = shape->fields == 1 ? "" : TEXT(SPELL(".%c", "%%%c"), "xy"[below(2)]);
  return TEXT(SPELL("%s[%s]%s", "%s(%s)%s"), array_name(array), list, field);
}

/* Gives the dimensions different loops, in an order that `order` decides, and a constant to those
   that are left. The range of an array statement always gets a dimension. */
static string cell(int array, unsigned order, int shift_chance, int unusual_chance) {
  const counter *left[MOST_DEPTH];
  int count = 0, rank = current.shape.arrays[array].rank;
  for (int i = current.swaps; i < current.open_loops; i++)
    left[count++] = &current.loops[i];
  string subscripts[] = {"1", "2", "0", NULL};
  subscripts[rank] = NULL;
  for (int i = rank - 1; i >= 0 && count > 0; i--) {
    int at = left[count - 1]->name ? count - 1 - (int)(order % count) : count - 1;
    const counter *c = left[at];
    order /= count;
    for (count--; at < count; at++)
      left[at] = left[at + 1];
    subscripts[i] = chance(unusual_chance) ? unusual_subscript(c)
                                           : shifted(c, chance(shift_chance) ? below(5) - 2 : 0);
  }
  return cell_at(array, subscripts);
}

static unsigned own_order(int array) {
  uint64_t state = (uint64_t)current.shape.seed * MOST_ARRAYS + array;
  return random_next(&state) % 2 ? 0 : random_next(&state);
}

string own_cell(int array) { return cell(array, own_order(array), 0, 0); }

string other_cell(int array) {
  bool neighbour = chance(array < current.outputs ? 85 : 40);
  return cell(array, neighbour ? own_order(array) : (unsigned)below(24), neighbour ? 60 : 15,
              current.irregular);
}

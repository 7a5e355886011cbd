#include "plan/variant.h"

#include "base/number.h"
#include "nest/statement.h"

#include <math.h>

#include <stdlib.h>

/* The steps of `counter` after which `b` is where `a` was; NO_DISTANCE if it never is. */
static int steps_behind(const nest *n, const memref *a, const memref *b, int counter) {
  long steps = NO_DISTANCE;
  if (a->array != b->array || a->scattered || b->scattered)
    return NO_DISTANCE;
  for (int d = 0; d < n->arrays.at[a->array].rank; d++) {
    long gap = a->subscripts[d].constant - b->subscripts[d].constant;
    long factor = affine_factor(&a->subscripts[d], counter);
    if (!affine_same_terms(&a->subscripts[d], &b->subscripts[d]) || (factor ? gap % factor : gap) ||
        (factor && steps != NO_DISTANCE && steps != gap / factor))
      return NO_DISTANCE;
    steps = factor ? gap / factor : steps;
  }
  return steps == NO_DISTANCE ? 0 : (int)lesser(greater(steps, -NO_DISTANCE), NO_DISTANCE);
}

static neighbourhood survey(const nest *n, const statement *s, const variable_list *same_array,
                            const op *own, int counter) {
  const memref *ref = statement_ref(s, own);
  bool moves = memref_uses(n, ref, counter);
  neighbourhood found = {.fed_after = NO_DISTANCE};
  EACH (at, *same_array) {
    const op *o = &s->ops.at[*at];
    if (o == own)
      continue;
    int steps = steps_behind(n, statement_ref(s, o), ref, counter);
    found.repeats |= steps == 0 && o < own;
    found.shadowed |= steps == 1;
    found.feeds |= o->code == OP_LOAD && steps == -(int)moves;
    if (o->code == OP_STORE && steps != NO_DISTANCE && steps >= moves)
      found.fed_after = (int)lesser(found.fed_after, greater(steps, 1));
  }
  return found;
}

const neighbourhood *neighbours(const variant *v, int depth) {
  nest *n = v->model->nest;
  const statement *s = v->site->statement;
  int counter = v->site->path.at[depth]->counter;
  int key[] = {s->lineage, counter};
  table_value *known = table_slot(n->lasting, &n->neighbours, key, sizeof key);
  if (!known->pointer) {
    neighbourhood *all = NEW_ARRAY(n->lasting, neighbourhood, s->ops.count);
    variable_list *by_array = NEW_ARRAY(n->arena, variable_list, n->arrays.count);
    for (int at = 0; at < s->ops.count; at++)
      if (opcode_is_memory(s->ops.at[at].code))
        PUSH(n->arena, by_array[statement_ref(s, &s->ops.at[at])->array], at);
    for (int array = 0; array < n->arrays.count; array++)
      EACH (at, by_array[array]) {
        all[*at] = survey(n, s, &by_array[array], &s->ops.at[*at], counter);
        v->model->work += by_array[array].count / 8;
      }
    known->pointer = all;
  }
  return known->pointer;
}

static bool is_shadowed_in_written(const variant *v, int at, int depth) {
  const op *o = &v->site->statement->ops.at[at];
  long step = 0;
  return !v->model->by_compiler && v->lanes > 1 && v->lane_depth != innermost(v) &&
         o->code == OP_LOAD && o->guard == NO_OP &&
         v->model->nest->arrays.at[statement_ref(v->site->statement, o)->array].written &&
         neighbours(v, depth)[at].shadowed &&
         !(memref_step(v->model->nest, statement_ref(v->site->statement, o),
                       v->site->path.at[v->lane_depth]->counter, &step) &&
           labs(step) == scalar_bytes(o->type));
}

bool is_carried(const variant *v, int at) { return is_shadowed_in_written(v, at, innermost(v)); }

bool is_shifted(const variant *v, int at) {
  return is_shadowed_in_written(v, at, v->lane_depth) && !is_carried(v, at);
}

double frequency(const variant *v, int at) {
  const op *o = &v->site->statement->ops.at[at];
  double count = copies_of(v, at);
  bool hoisted =
      o->code != OP_STORE
          ? o->guard == NO_OP
          : !v->model->by_compiler ||
                v->model->nest->arrays.at[statement_ref(v->site->statement, o)->array].kind ==
                    ARRAY_LOCAL;
  for (int depth = innermost(v); hoisted && depth >= 0 && !varies(v, at, depth); depth--)
    count /= fmax(1, v->site->trips[depth] / width_at(v, depth));
  if (v->site->leaf->serial && v->lanes > 1 &&
      (varies(v, at, v->lane_depth) || opcode_is_memory(o->code)))
    count *= v->lanes;
  if (o->code != OP_LOAD || v->site->pack_depth[at])
    return count;
  for (int depth = 0; depth <= innermost(v); depth++)
    if (v->copies[depth] > 1 && depth != v->lane_depth && neighbours(v, depth)[at].shadowed)
      return neighbours(v, depth)[at].repeats ? 0 : count / v->copies[depth];
  return neighbours(v, innermost(v))[at].repeats ? 0 : count;
}

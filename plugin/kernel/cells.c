/* Keeps what a run of statements loads from and stores to written arrays in registers. GCC could
   not: it does not know that the arrays are apart. */
#include "kernel/lowering.h"

#include "base/number.h"
#include "nest/statement.h"

#include <stdlib.h>

cell cells_identify(lowering *l, instance *in, int at) {
  const statement *s = in->leaf->statement;
  const op *o = &s->ops.at[at];
  const memref *ref = statement_ref(s, o);
  int rank = l->nest->arrays.at[ref->array].rank;
  affine *subscripts = NEW_ARRAY(l->arena, affine, rank);
  for (int d = 0; d < rank; d++)
    subscripts[d] = lower_shifted(l, ref->subscripts[d]);
  const level *lanes = in->varies ? lower_lane_level(l) : NULL;
  bool is_vector = lanes && (memref_uses(l->nest, ref, lanes->counter) ||
                             (o->arg[0] != NO_OP && in->varies[o->arg[0]]));
  return (cell){.array = ref->array,
                .lanes = is_vector ? lanes->lanes : 1,
                .scatter = ref->scattered ? body_value(l, in, o->arg[0]) : NO_OP,
                .type = o->type,
                .subscripts = subscripts,
                .copy = NO_OP};
}

bool cells_same(const lowering *l, const cell *a, const cell *b) {
  if (a->array != b->array || a->lanes != b->lanes || a->scatter != b->scatter ||
      a->type != b->type)
    return false;
  for (int d = 0; d < l->nest->arrays.at[a->array].rank; d++)
    if (!affine_equal(&a->subscripts[d], &b->subscripts[d]))
      return false;
  return true;
}

static bool apart_in(const lowering *l, const cell *a, const cell *b, int d) {
  const level *lanes = lower_lane_level(l);
  if (!affine_same_terms(&a->subscripts[d], &b->subscripts[d]) ||
      (lanes && nest_uses_in_floor(l->nest, &a->subscripts[d], lanes->counter)))
    return false;
  long step = lanes ? affine_factor(&a->subscripts[d], lanes->counter) : 0;
  bool in_bytes = d == 0 && l->nest->arrays.at[a->array].kind != ARRAY_LOCAL;
  long gap = b->subscripts[d].constant - a->subscripts[d].constant;
  long offset = step ? gap - floor_divide(gap, labs(step)) * labs(step) : 0;
  if (offset >= (in_bytes ? scalar_bytes(a->type) : 1) &&
      offset + (in_bytes ? scalar_bytes(b->type) : 1) <= labs(step))
    return true;
  const cell *both[] = {a, b};
  long low[2];
  long high[2];
  for (int i = 0; i < 2; i++) {
    long reach = step * (both[i]->lanes - 1);
    low[i] = both[i]->subscripts[d].constant + lesser(0, reach);
    high[i] = both[i]->subscripts[d].constant + greater(0, reach) +
              (in_bytes ? scalar_bytes(both[i]->type) - 1 : 0);
  }
  return high[0] < low[1] || high[1] < low[0];
}

static bool may_overlap(const lowering *l, const cell *a, const cell *b) {
  if (a->array != b->array)
    return false;
  for (int d = 0;
       a->scatter == NO_OP && b->scatter == NO_OP && d < l->nest->arrays.at[a->array].rank; d++)
    if (apart_in(l, a, b, d))
      return false;
  return true;
}

cell *cells_find_promoted(lowering *l, const cell *wanted) {
  EACH (c, l->promoted)
    if ((c->copy == NO_OP || c->copy == l->copy) && cells_same(l, c, wanted))
      return c;
  return NULL;
}

/* Makes the stores that were put off, where `touched` may need them, or for NULL everywhere. */
static void settle(lowering *l, const cell *touched) {
  EACH (c, l->cached)
    if (c->written && (!touched || may_overlap(l, c, touched))) {
      memory_store(l, &c->location, c->value, NO_OP);
      c->written = false;
    }
}

void cells_forget(lowering *l) {
  settle(l, NULL);
  l->cached.count = 0;
}

/* Whether a later copy of the statement will store to the same cell. */
static bool will_be_overwritten(const lowering *l, const instance *in, int at) {
  const op *o = &in->leaf->statement->ops.at[at];
  EACH (open, l->levels)
    if (open->offset < (open->copies - 1) * open->lanes && o->arg[0] == NO_OP &&
        !memref_uses(l->nest, statement_ref(in->leaf->statement, o), open->counter))
      return true;
  return false;
}

int cells_load(lowering *l, instance *in, int at, int guard) {
  cell wanted = cells_identify(l, in, at);
  const cell *promoted = cells_find_promoted(l, &wanted);
  if (promoted)
    return promoted->written ? kernel_get(l->k, promoted->value) : promoted->value;
  EACH (c, l->cached)
    if (cells_same(l, c, &wanted))
      return c->value;
  settle(l, &wanted);
  location where = memory_locate(l, in, at);
  wanted.value = memory_load(l, &where, guard);
  if (guard == NO_OP)
    PUSH(l->arena, l->cached, wanted);
  return wanted.value;
}

void cells_store(lowering *l, instance *in, int at, int value, int guard) {
  kernel *k = l->k;
  cell stored = cells_identify(l, in, at);
  const cell *promoted = cells_find_promoted(l, &stored);
  if (promoted) {
    if (guard != NO_OP)
      value = kernel_select(k, guard, value, kernel_get(k, promoted->value));
    kernel_set(k, promoted->value, value);
    return;
  }
  stored.location = memory_locate(l, in, at);
  stored.value = value;
  bool is_known = guard == NO_OP && (stored.lanes == 1 || stored.location.distinct);
  EACH (c, l->cached)
    c->written &= !(is_known && cells_same(l, c, &stored));
  settle(l, &stored);
  stored.written = is_known && will_be_overwritten(l, in, at);
  if (!stored.written)
    memory_store(l, &stored.location, value, guard);
  int kept = 0;
  EACH (c, l->cached)
    if (!may_overlap(l, c, &stored))
      l->cached.at[kept++] = *c;
  l->cached.count = kept;
  if (is_known)
    PUSH(l->arena, l->cached, stored);
}

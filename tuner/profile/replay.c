#include "tuner/profile/replay.h"

#include "base/number.h"
#include "nest/capture.h"
#include "nest/statement.h"
#include "nest/tree.h"

enum { PROJECTION_WORK = 4000000 };

static const long farthest = 1L << 60;

static int operations_in(const op *o) {
  switch (o->code) {
  case OP_FMA:
    return 2;
  case OP_CALL:
  case OP_SQRT:
    return 1;
  default:
    return o->code >= OP_FLOOR && o->code <= OP_SHIFT_RIGHT;
  }
}

/* What depends on no load and no counter is computed once, before the loops. */
static arithmetic count_operations(arena *a, const statement *s) {
  arithmetic sum = {0};
  bool *varies = NEW_ARRAY(a, bool, s->ops.count);
  for (int at = 0; at < s->ops.count; at++) {
    const op *o = &s->ops.at[at];
    varies[at] = o->code == OP_LOAD || o->code == OP_INDEX;
    for (int i = 0; i < OP_ARGUMENTS; i++)
      varies[at] |= o->arg[i] != NO_OP && varies[o->arg[i]];
    if (!varies[at])
      continue;
    if (scalar_is_float(o->type))
      *(o->type == T_F64 ? &sum.doubles : &sum.floats) += operations_in(o);
    else if (opcode_is_comparison(o->code))
      sum.integers += !scalar_is_float(s->ops.at[o->arg[0]].type);
    else
      sum.integers += operations_in(o);
  }
  return sum;
}

/* The nest's locals stand for the source's scalars, which live in registers. */
static void list_touches(replay *r, const statement *s) {
  r->branches |= s->skippable;
  EACH (o, s->ops) {
    r->branches |= o->guard != NO_OP;
    const memref *ref = opcode_is_memory(o->code) ? statement_ref(s, o) : NULL;
    array_kind kind = ref ? r->nest->arrays.at[ref->array].kind : ARRAY_LOCAL;
    if (kind == ARRAY_LOCAL)
      continue;
    r->scatters |= ref->scattered;
    r->rows |= kind == ARRAY_ROWS;
    PUSH(r->nest->arena, r->touches, (touch){ref, scalar_bytes(o->type)});
  }
}

static bool uses_inner_counter(nest *n, const affine *e, const node *leaf, const node *loop) {
  for (const node *inner = leaf->parent; inner != loop; inner = inner->parent)
    if (nest_uses(n, e, inner->counter))
      return true;
  return false;
}

static void survey_statement(nest *n, const node *loop, const node *leaf, part *p) {
  variable_list counters = tree_counters(n, loop);
  PUSH(n->arena, p->shadows, solver_project(n, &leaf->statement->domain, &counters));
  EACH (condition, leaf->statement->domain) {
    bool in_floor = nest_uses_in_floor(n, condition, p->counter);
    p->straight &= !in_floor;
    p->uniform &= !in_floor && !(affine_factor(condition, p->counter) &&
                                 uses_inner_counter(n, condition, leaf, loop));
  }
}

static void survey_reference(const nest *n, const memref *ref, part *p) {
  const nest_array *array = &n->arrays.at[ref->array];
  EACH (condition, ref->conditions) {
    p->straight &= !nest_uses_in_floor(n, condition, p->counter);
    p->uniform &= !nest_uses(n, condition, p->counter);
  }
  for (int d = 0; d < array->rank; d++)
    p->straight &= !(array->strides[d].bytes ? nest_uses_in_floor
                                             : nest_uses)(n, &ref->subscripts[d], p->counter);
}

static void survey_loop(const replay *r, const node *loop, part *p) {
  p->counter = loop->counter;
  p->uniform = true;
  p->straight = p->height == 1;
  node_list leaves = tree_statements(r->nest, loop);
  EACH (leaf, leaves)
    survey_statement(r->nest, loop, *leaf, p);
  for (int i = p->first_touch; i < p->end_touch; i++)
    survey_reference(r->nest, r->touches.at[i].ref, p);
}

static part part_of(replay *r, const node *t) {
  part p = {t->statement, NO_VARIABLE, .first_touch = r->touches.count, .height = tree_height(t)};
  if (t->statement) {
    list_touches(r, t->statement);
    p.operations = count_operations(r->nest->arena, t->statement);
  }
  EACH (child, t->body)
    PUSH(r->nest->arena, p.body, part_of(r, *child));
  p.end_touch = r->touches.count;
  if (tree_is_loop(t))
    survey_loop(r, t, &p);
  return p;
}

replay *replay_new(nest *n) {
  replay *r = NEW(n->arena, replay);
  r->nest = n;
  solver_allow(n, PROJECTION_WORK);
  r->root = part_of(r, n->root);
  r->variables = NEW_ARRAY(n->arena, long, n->variables.count);
  return r;
}

bool replay_bind(replay *r, const long *values, int count) {
  r->invariants = capture_invariants(r->nest, values, count);
  r->unbounded = false;
  for (int i = 0; r->invariants && i < r->nest->variables.count; i++) {
    const nest_variable *v = &r->nest->variables.at[i];
    r->variables[i] = v->kind == VARIABLE_PARAMETER ? r->invariants[v->invariant] : 0;
  }
  return r->invariants != NULL;
}

long replay_value(const replay *r, const affine *e) {
  unsigned long sum = e->constant;
  for (int i = 0; i < e->count; i++) {
    const nest_variable *v = &r->nest->variables.at[e->variable[i]];
    long value = v->kind == VARIABLE_FLOOR
                     ? floor_divide(replay_value(r, &v->numerator), v->divisor)
                     : r->variables[e->variable[i]];
    sum += (unsigned long)e->factor[i] * value;
  }
  return (long)sum;
}

bool replay_holds(const replay *r, const domain *d) {
  EACH (condition, *d)
    if (replay_value(r, condition) < 0)
      return false;
  return true;
}

/* Somewhere far from the program's own addresses, aligned as malloc would have it. */
static unsigned long place_row(unsigned long row) {
  for (int round = 0; round < 2; round++)
    row = (row ^ row >> 29) * 0x9e3779b97f4a7c15U;
  return (row >> 20 | 1UL << 50) << 4;
}

unsigned long replay_address(const replay *r, const touch *t) {
  const nest_array *array = &r->nest->arrays.at[t->ref->array];
  unsigned long offset = 0, row = t->ref->array;
  for (int d = 0; d < array->rank; d++) {
    const array_stride *stride = &array->strides[d];
    unsigned long subscript = replay_value(r, &t->ref->subscripts[d]);
    if (!stride->bytes)
      row = place_row(row) + subscript;
    offset += subscript * stride->bytes *
              (stride->invariant == NO_OP ? 1 : r->invariants[stride->invariant]);
  }
  return offset + (array->kind == ARRAY_ROWS ? place_row(row) : 0UL + r->invariants[array->base]);
}

interval replay_narrow(const replay *r, const domain *d, int counter, interval within) {
  EACH (condition, *d) {
    if (condition->broken || nest_uses_in_floor(r->nest, condition, counter))
      continue;
    long factor = affine_factor(condition, counter);
    long rest = replay_value(r, condition) - factor * r->variables[counter];
    if (factor > 0)
      within.low = greater(within.low, -floor_divide(rest, factor));
    else if (factor < 0)
      within.high = lesser(within.high, floor_divide(rest, -factor));
    else if (rest < 0)
      return (interval){0, -1};
  }
  return within;
}

interval replay_range(replay *r, const part *loop, bool *alike) {
  interval all = {0, -1};
  *alike = true;
  EACH (shadow, loop->shadows) {
    interval own = replay_narrow(r, shadow, loop->counter, (interval){-farthest, farthest});
    if (own.low > own.high)
      continue;
    r->unbounded |= own.low == -farthest || own.high == farthest;
    if (!interval_length(all))
      all = own;
    *alike &= own.low == all.low && own.high == all.high;
    all = (interval){lesser(all.low, own.low), greater(all.high, own.high)};
  }
  return r->unbounded ? (interval){0, -1} : all;
}

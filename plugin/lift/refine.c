/* Decisions made once per statement, before any transformation, so that all kernels agree. */
#include "lift/lifter.h"

#include "nest/narrow.h"
#include "nest/statement.h"

#include <math.h>
#include <stdint.h>

/* A condition's value at each of the 64 settings of up to six others that it is made of. */
typedef struct {
  int atoms[6], count;
  bool overflowed;
} truth_table;

static uint64_t truth_of(const statement *s, truth_table *t, int at) {
  static const uint64_t columns[] = {0xaaaaaaaaaaaaaaaa, 0xcccccccccccccccc, 0xf0f0f0f0f0f0f0f0,
                                     0xff00ff00ff00ff00, 0xffff0000ffff0000, 0xffffffff00000000};
  if (at == NO_OP || t->overflowed)
    return UINT64_MAX;
  const op *o = &s->ops.at[at];
  if (o->code == OP_NOT)
    return ~truth_of(s, t, o->arg[0]);
  if (o->code == OP_AND)
    return truth_of(s, t, o->arg[0]) & truth_of(s, t, o->arg[1]);
  if (o->code == OP_OR)
    return truth_of(s, t, o->arg[0]) | truth_of(s, t, o->arg[1]);
  int atom = 0;
  while (atom < t->count && t->atoms[atom] != at)
    atom++;
  t->overflowed = atom == sizeof columns / sizeof *columns;
  if (t->overflowed)
    return 0;
  t->atoms[atom] = at;
  t->count += atom == t->count;
  return columns[atom];
}

/* Whether, on every path, the statement does to the cell at least what `access` does. */
static bool happens_anyway(const nest *n, const statement *s, const op *access) {
  truth_table t = {0};
  uint64_t covered = 0;
  EACH (o, s->ops)
    if (statement_same_access(n, s, access, o) && (o->code == OP_STORE || access->code == OP_LOAD))
      covered |= truth_of(s, &t, o->guard);
  return covered == UINT64_MAX && !t.overflowed;
}

static bool is_ordering(const op *o) { return o->code == OP_LESS || o->code == OP_LESS_EQUAL; }

/* Whether a NaN in a value would raise its exception in any case. */
static bool is_compared_anyway(const statement *s, int value) {
  const op *own = &s->ops.at[value];
  EACH (o, s->ops)
    if (is_ordering(o) && o->guard == NO_OP && (o->arg[0] == value || o->arg[1] == value))
      return true;
  return own->code == OP_CONSTANT && !isnan(scalar_to_double(own->value));
}

static bool is_never(const statement *s, const op *o) {
  return o->guard != NO_OP && s->ops.at[o->guard].code == OP_CONSTANT;
}

/* Whether a guarded store can wait until after `o`. */
static bool passes(const nest *n, const statement *s, const op *store, const op *o) {
  if (!opcode_is_memory(o->code) || statement_ref(s, o)->array != statement_ref(s, store)->array)
    return true;
  truth_table t = {0};
  uint64_t together = truth_of(s, &t, store->guard);
  together &= truth_of(s, &t, o->guard);
  return (!together && !t.overflowed) ||
         memref_differs(n, statement_ref(s, store), store->type, statement_ref(s, o), o->type);
}

/* The next store to the same cell, if this one can wait for it; else NO_OP. */
static int next_store(const nest *n, const statement *s, const op *store) {
  if (store->code != OP_STORE || store->guard == NO_OP || store->arg[0] != NO_OP ||
      !happens_anyway(n, s, store))
    return NO_OP;
  for (const op *o = store + 1; o < s->ops.at + s->ops.count; o++) {
    if (o->code == OP_STORE && statement_same_access(n, s, store, o))
      return (int)(o - s->ops.at);
    if (!passes(n, s, store, o))
      break;
  }
  return NO_OP;
}

/* The branches of a choice that each store to one cell become one store of a chosen value. */
static const statement *merge_stores(nest *n, const statement *s) {
  for (int at = 0; at < s->ops.count; at++) {
    op first = s->ops.at[at];
    int next = next_store(n, s, &s->ops.at[at]);
    if (next == NO_OP)
      continue;
    statement *merged = statement_derive(n, s);
    merged->ops = (op_list){0};
    CLONE_LIST(n->arena, merged->refs);
    merged->refs.at[s->ops.at[next].value].conditions.count = 0;
    int *numbers = NEW_ARRAY(n->arena, int, s->ops.count);
    for (int i = 0; i < s->ops.count; i++) {
      op o = op_renumber(s->ops.at[i], numbers);
      if (i == next && o.guard != NO_OP) {
        o.arg[1] = statement_append(n, merged,
                                    op_make(OP_SELECT, o.type, o.guard, o.arg[1], first.arg[1]));
        o.guard = statement_append(n, merged, op_make(OP_OR, T_BOOL, first.guard, o.guard, NO_OP));
      }
      numbers[i] = i == at ? NO_OP : statement_append(n, merged, o);
    }
    s = merged;
    at--;
  }
  return s;
}

static bool is_always(const statement *s, const op *o) {
  truth_table t = {0};
  return truth_of(s, &t, o->guard) == UINT64_MAX && !t.overflowed;
}

/* Masked loads and stores are slow. One that happens on every path anyway needs no mask. */
static statement *remove_guards(nest *n, const statement *s) {
  statement *plain = statement_empty_like(n, s);
  plain->indices = s->indices;
  int *numbers = NEW_ARRAY(n->arena, int, s->ops.count);
  for (int at = 0; at < s->ops.count; at++) {
    const op *original = &s->ops.at[at];
    op o = op_renumber(*original, numbers);
    if (is_ordering(&o) && o.guard != NO_OP && is_compared_anyway(s, original->arg[0]) &&
        is_compared_anyway(s, original->arg[1]))
      o.guard = NO_OP;
    if (!opcode_is_memory(o.code) || is_never(s, original)) {
      numbers[at] =
          statement_append(n, plain, is_never(s, original) ? op_leaf(OP_CONSTANT, o.type, 0) : o);
      continue;
    }
    memref ref = *statement_ref(s, original);
    if (o.guard != NO_OP && o.arg[0] == NO_OP && happens_anyway(n, s, original)) {
      ref.conditions = (domain){0};
      if (o.code == OP_STORE && !is_always(s, original)) {
        int old = statement_append_access(n, plain, op_leaf(OP_LOAD, o.type, 0), ref);
        o.arg[1] = statement_append(n, plain, op_make(OP_SELECT, o.type, o.guard, o.arg[1], old));
      }
      o.guard = NO_OP;
    }
    numbers[at] = statement_append_access(n, plain, o, ref);
  }
  return statement_prune(n, plain);
}

static void fuse_products(nest *n, statement *s) {
  const int *readers = statement_readers(n, s);
  EACH (o, s->ops) {
    if ((o->code != OP_ADD && o->code != OP_SUBTRACT) || !scalar_is_float(o->type))
      continue;
    for (int side = 1; side >= 0 && o->code != OP_FMA; side--) {
      const op *product = &s->ops.at[o->arg[side]];
      if (product->code != OP_MULTIPLY || readers[o->arg[side]] != 1)
        continue;
      op fused = op_make(OP_FMA, o->type, product->arg[0], product->arg[1], o->arg[1 - side]);
      fused.guard = o->guard;
      if (o->code == OP_SUBTRACT)
        fused.value = side ? FMA_NEGATES_PRODUCT : FMA_NEGATES_ADDEND;
      *o = fused;
    }
  }
}

const statement *lift_refine(nest *n, const statement *s, float_rules rules) {
  statement *refined = statement_narrow(
      n, lift_straighten_updates(n, remove_guards(n, merge_stores(n, s)), rules.associate));
  if (rules.fuse) {
    fuse_products(n, refined);
    refined = statement_prune(n, refined);
  }
  lift_mark_reductions(n, refined, rules.associate);
  return refined;
}

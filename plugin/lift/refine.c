/* Decisions made once per statement, before any transformation, so that all kernels agree. */
#include "lift/lifter.h"

#include "nest/narrow.h"
#include "nest/statement.h"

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

static bool same_access(const nest *n, const statement *s, const op *a, const op *b) {
  return opcode_is_memory(b->code) && a->type == b->type && a->arg[0] == b->arg[0] &&
         memref_same_cell(n, statement_ref(s, a), statement_ref(s, b));
}

/* Whether, on every path, the statement does to the cell at least what `access` does. */
static bool happens_anyway(const nest *n, const statement *s, const op *access) {
  truth_table t = {0};
  uint64_t covered = 0;
  EACH (o, s->ops)
    if (same_access(n, s, access, o) && (o->code == OP_STORE || access->code == OP_LOAD))
      covered |= truth_of(s, &t, o->guard);
  return covered == UINT64_MAX && !t.overflowed;
}

static bool is_never(const statement *s, const op *o) {
  return o->guard != NO_OP && s->ops.at[o->guard].code == OP_CONSTANT;
}

/* Masked loads and stores are slow. One that happens on every path anyway needs no mask. */
static statement *remove_guards(nest *n, const statement *s) {
  statement *plain = statement_empty_like(n, s);
  plain->indices = s->indices;
  int *numbers = NEW_ARRAY(n->arena, int, s->ops.count);
  for (int at = 0; at < s->ops.count; at++) {
    const op *original = &s->ops.at[at];
    op o = op_renumber(*original, numbers);
    if (!opcode_is_memory(o.code) || is_never(s, original)) {
      numbers[at] =
          statement_append(n, plain, is_never(s, original) ? op_leaf(OP_CONSTANT, o.type, 0) : o);
      continue;
    }
    memref ref = *statement_ref(s, original);
    if (o.guard != NO_OP && o.arg[0] == NO_OP && happens_anyway(n, s, original)) {
      ref.conditions = (domain){0};
      if (o.code == OP_STORE) {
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

/* The kind of commuting update that `o` makes to its argument number `which`, or OP_CONSTANT. */
static opcode update_kind(const op *o, int which, bool associate) {
  if (scalar_is_float(o->type) && !associate)
    return OP_CONSTANT;
  switch (o->code) {
  case OP_FMA:
    return which == 2 && o->value != FMA_NEGATES_ADDEND ? OP_ADD : OP_CONSTANT;
  case OP_SUBTRACT:
    return which == 0 ? OP_ADD : OP_CONSTANT;
  case OP_MIN:
  case OP_MAX:
    return scalar_is_float(o->type) ? OP_CONSTANT : o->code;
  case OP_ADD:
  case OP_AND:
  case OP_OR:
  case OP_XOR:
    return o->code;
  default:
    return OP_CONSTANT;
  }
}

typedef struct {
  const nest *nest;
  const statement *statement;
  const int *readers;
  const op *store;
  bool associate;
} update;

/* Follows a chain of updates of one kind, which nothing else reads, back to a load of the cell. */
static int find_accumulator(const update *u, int at, opcode *kind) {
  const op *o = &u->statement->ops.at[at];
  if (u->readers[at] != 1)
    return NO_OP;
  if (o->code == OP_LOAD)
    return same_access(u->nest, u->statement, u->store, o) ? at : NO_OP;
  bool changes_sign = o->code == OP_CONVERT && scalar_is_integer(o->type) &&
                      scalar_is_integer(u->statement->ops.at[o->arg[0]].type) &&
                      scalar_bytes(u->statement->ops.at[o->arg[0]].type) == scalar_bytes(o->type);
  if (changes_sign)
    return find_accumulator(u, o->arg[0], kind);
  for (int which = 0; which < OP_ARGUMENTS && o->arg[which] != NO_OP; which++) {
    opcode own = update_kind(o, which, u->associate);
    if (own == OP_CONSTANT || (*kind != OP_CONSTANT && own != *kind) ||
        ((own == OP_MIN || own == OP_MAX) && o->type != u->store->type) ||
        (o->guard != NO_OP && o->guard != u->store->guard))
      continue;
    int load = find_accumulator(u, o->arg[which], &own);
    if (load != NO_OP) {
      *kind = own;
      return load;
    }
  }
  return NO_OP;
}

static bool stores_between(const statement *s, int from, const op *to) {
  for (const op *o = &s->ops.at[from]; o < to; o++)
    if (o->code == OP_STORE && statement_ref(s, o)->array == statement_ref(s, to)->array)
      return true;
  return false;
}

static void mark_reductions(nest *n, statement *s, bool associate) {
  const int *readers = statement_readers(n, s);
  EACH (o, s->ops) {
    if (o->code != OP_STORE)
      continue;
    opcode kind = OP_CONSTANT;
    int load = find_accumulator(&(update){n, s, readers, o, associate}, o->arg[1], &kind);
    if (load == NO_OP || kind == OP_CONSTANT || stores_between(s, load, o))
      continue;
    memref *ends[] = {&s->refs.at[s->ops.at[load].value], &s->refs.at[o->value]};
    for (int i = 0; i < 2; i++) {
      ends[i]->reduces = true;
      ends[i]->reduction = kind;
    }
  }
}

const statement *lift_refine(nest *n, const statement *s, float_rules rules) {
  statement *refined = statement_narrow(n, remove_guards(n, s));
  if (rules.fuse) {
    fuse_products(n, refined);
    refined = statement_prune(n, refined);
  }
  mark_reductions(n, refined, rules.associate);
  return refined;
}

/* Updates of a cell that commute with each other, such as integer sums. */
#include "lift/lifter.h"

#include "nest/statement.h"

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

static bool changes_sign(const statement *s, const op *o) {
  return o->code == OP_CONVERT && scalar_is_integer(o->type) &&
         scalar_is_integer(s->ops.at[o->arg[0]].type) &&
         scalar_bytes(s->ops.at[o->arg[0]].type) == scalar_bytes(o->type);
}

/* Follows a chain of updates of one kind, which nothing else reads, back to a load of the cell. */
static int find_accumulator(const update *u, int at, opcode *kind) {
  const op *o = &u->statement->ops.at[at];
  if (u->readers[at] != 1)
    return NO_OP;
  if (o->code == OP_LOAD)
    return statement_same_access(u->nest, u->statement, u->store, o) ? at : NO_OP;
  if (changes_sign(u->statement, o))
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

void lift_mark_reductions(nest *n, statement *s, bool associate) {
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

/* A choice between updates of one cell, on its way to becoming an update by a chosen amount. */
typedef struct {
  nest *nest;
  const statement *from;
  statement *to;
  const int *numbers; /* in `to`, of the operations of `from` */
  const op *store;
  bool associate;
  bool *follows; /* from a load of the cell */
  int load, steps;
  opcode kind;
} choice;

/* The argument through which an operation updates the cell, or -1. */
static int updated_argument(const choice *c, const op *o) {
  int which = o->arg[1] != NO_OP && c->follows[o->arg[1]];
  return o->arg[1] != NO_OP && o->arg[2] == NO_OP && !c->follows[o->arg[!which]] ? which : -1;
}

static bool only_updates(choice *c, int at) {
  enum { MOST_STEPS = 40 };
  const op *o = &c->from->ops.at[at];
  if (!c->follows[at] || ++c->steps > MOST_STEPS)
    return false;
  if (o->code == OP_LOAD) {
    c->load = c->load == NO_OP ? at : c->load;
    return at == c->load && o->guard == NO_OP &&
           statement_same_access(c->nest, c->from, c->store, o);
  }
  if (changes_sign(c->from, o))
    return only_updates(c, o->arg[0]);
  if (o->code == OP_SELECT)
    return !c->follows[o->arg[0]] && only_updates(c, o->arg[1]) && only_updates(c, o->arg[2]);
  int which = updated_argument(c, o);
  opcode own = which < 0 ? OP_CONSTANT : update_kind(o, which, c->associate);
  if (own == OP_CONSTANT || (c->kind != OP_CONSTANT && own != c->kind) ||
      ((own == OP_MIN || own == OP_MAX) && o->type != c->store->type))
    return false;
  c->kind = own;
  return only_updates(c, o->arg[which]);
}

static int append(const choice *c, opcode code, int a, int b, int third) {
  return statement_append(c->nest, c->to, op_make(code, c->store->type, a, b, third));
}

static bool is_neutral(const choice *c, int amount) {
  const op *o = &c->to->ops.at[amount];
  return o->code == OP_CONSTANT && o->value == opcode_neutral(c->kind, o->type);
}

static int append_logic(const choice *c, opcode code, int a, int b) {
  return statement_append(c->nest, c->to, op_make(code, T_BOOL, a, b, NO_OP));
}

/* Choices between one amount and none make a single test, which vectors apply as a mask. */
static int choose_amount(const choice *c, int test, int yes, int no) {
  if (is_neutral(c, yes) && !is_neutral(c, no))
    return choose_amount(c, append_logic(c, OP_NOT, test, NO_OP), no, yes);
  op inner = c->to->ops.at[yes];
  if (is_neutral(c, no) && inner.code == OP_SELECT && is_neutral(c, inner.arg[2]))
    return append(c, OP_SELECT, append_logic(c, OP_AND, test, inner.arg[0]), inner.arg[1], no);
  return append(c, OP_SELECT, test, yes, no);
}

/* What operation `at` has done to the cell's value, as the second operand of one update. */
static int amount_of(const choice *c, int at) {
  const op *o = &c->from->ops.at[at];
  scalar type = c->store->type;
  if (o->code == OP_LOAD)
    return statement_append(c->nest, c->to,
                            op_leaf(OP_CONSTANT, type, opcode_neutral(c->kind, type)));
  if (o->code == OP_CONVERT)
    return amount_of(c, o->arg[0]);
  if (o->code == OP_SELECT) {
    int yes = amount_of(c, o->arg[1]);
    return choose_amount(c, c->numbers[o->arg[0]], yes, amount_of(c, o->arg[2]));
  }
  int which = updated_argument(c, o);
  int own = c->numbers[o->arg[!which]];
  if (o->type != type)
    own = append(c, OP_CONVERT, own, NO_OP, NO_OP);
  if (o->code == OP_SUBTRACT)
    own = append(c, OP_NEGATE, own, NO_OP, NO_OP);
  if (o->arg[which] == c->load)
    return own;
  int both = append(c, c->kind, amount_of(c, o->arg[which]), own, NO_OP);
  c->to->ops.at[both].guard = o->guard == NO_OP ? NO_OP : c->numbers[o->guard];
  return both;
}

static int stored_value(choice c) {
  const statement *s = c.from;
  int value = c.store->arg[1];
  const op *top = &s->ops.at[value];
  if ((changes_sign(s, top) ? &s->ops.at[top->arg[0]] : top)->code != OP_SELECT ||
      c.store->guard != NO_OP)
    return c.numbers[value];
  c.follows = NEW_ARRAY(c.nest->arena, bool, value + 1);
  for (int at = 0; at <= value; at++) {
    const op *o = &s->ops.at[at];
    c.follows[at] = o->code == OP_LOAD && statement_same_access(c.nest, s, c.store, o);
    c.follows[at] |= op_reads_marked(o, c.follows);
  }
  if (!only_updates(&c, value) || c.kind == OP_CONSTANT)
    return c.numbers[value];
  return append(&c, c.kind, c.numbers[c.load], amount_of(&c, value), NO_OP);
}

statement *lift_straighten_updates(nest *n, const statement *s, bool associate) {
  statement *straight = statement_derive(n, s);
  straight->ops = (op_list){0};
  int *numbers = NEW_ARRAY(n->arena, int, s->ops.count);
  for (int at = 0; at < s->ops.count; at++) {
    op o = op_renumber(s->ops.at[at], numbers);
    if (o.code == OP_STORE)
      o.arg[1] = stored_value((choice){n, s, straight, numbers, &s->ops.at[at], associate, NULL,
                                       NO_OP, 0, OP_CONSTANT});
    numbers[at] = statement_append(n, straight, o);
  }
  return statement_prune(n, straight);
}

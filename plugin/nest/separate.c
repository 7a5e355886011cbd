/* Cuts a statement in two, and passes the values that cross in locals. */
#include "nest/statement.h"

scalar local_type(scalar type) { return type == T_BOOL ? T_I32 : type; }

typedef struct {
  nest *nest;
  const statement *whole;
  const variable_list *counters;
  statement *first, *second;
  int *in_first, *in_second;
} separation;

/* Whether the second part can compute a value again, at no risk and little cost. */
static bool is_repeatable(const separation *p, int at, int depth) {
  const op *o = &p->whole->ops.at[at];
  if (o->code == OP_LOAD ? p->nest->arrays.at[statement_ref(p->whole, o)->array].written
                         : o->code == OP_CALL || scalar_is_float(o->type))
    return o->code == OP_CONSTANT || o->code == OP_INVARIANT;
  for (int i = 0; i < OP_OPERANDS; i++)
    if (op_operand(o, i) != NO_OP && (!depth || !is_repeatable(p, op_operand(o, i), depth - 1)))
      return false;
  return true;
}

static int pass_in_local(separation *p, int at) {
  nest *n = p->nest;
  scalar type = p->whole->ops.at[at].type;
  scalar stored = local_type(type);
  int local = nest_add_local(n, "temporary", stored, p->counters->count);
  memref cell = memref_private(n, local, p->counters, p->whole->line);
  int value = p->in_first[at];
  if (stored != type)
    value = statement_append(n, p->first, op_make(OP_CONVERT, stored, value, NO_OP, NO_OP));
  statement_append_access(n, p->first, op_make(OP_STORE, stored, NO_OP, value, NO_OP), cell);
  value = statement_append_access(n, p->second, op_leaf(OP_LOAD, stored, 0), cell);
  if (stored == type)
    return value;
  int zero = statement_append(n, p->second, op_leaf(OP_CONSTANT, stored, 0));
  return statement_append(n, p->second, op_make(OP_NOT_EQUAL, T_BOOL, value, zero, NO_OP));
}

static void bring_operands(separation *p, int at) {
  enum { REPEATED_DEPTH = 4 };
  for (int i = 0; i < OP_OPERANDS; i++) {
    int operand = op_operand(&p->whole->ops.at[at], i);
    if (operand == NO_OP || p->in_second[operand] != NO_OP)
      continue;
    if (p->whole->ops.at[operand].code == OP_PAIR || is_repeatable(p, operand, REPEATED_DEPTH))
      bring_operands(p, operand);
    else
      p->in_second[operand] = pass_in_local(p, operand);
  }
  statement_transplant(p->nest, p->second, p->whole, at, p->in_second);
}

void statement_separate(nest *n, const statement *s, const bool *later,
                        const variable_list *counters, const statement **first,
                        const statement **second) {
  separation p = {n,
                  s,
                  counters,
                  statement_empty_like(n, s),
                  statement_empty_like(n, s),
                  NEW_ARRAY(n->arena, int, s->ops.count),
                  NEW_ARRAY(n->arena, int, s->ops.count)};
  for (int at = 0; at < s->ops.count; at++) {
    p.in_second[at] = NO_OP;
    if (later[at])
      bring_operands(&p, at);
    else
      statement_transplant(n, p.first, s, at, p.in_first);
  }
  *first = statement_prune(n, p.first);
  *second = p.second;
}

/* Which operations of a statement change with a counter, and how vectors compute them. */
#include "nest/statement.h"

unsigned *statement_variance(nest *n, const statement *s, const variable_list *counters) {
  unsigned *bits = NEW_ARRAY(n->arena, unsigned, s->ops.count);
  for (int at = 0; at < s->ops.count; at++) {
    const op *o = &s->ops.at[at];
    for (int i = 0; i < OP_OPERANDS; i++)
      if (op_operand(o, i) != NO_OP)
        bits[at] |= bits[op_operand(o, i)];
    for (int c = 0; c < counters->count; c++)
      if (o->code == OP_INDEX
              ? nest_uses(n, &s->indices.at[o->value], counters->at[c])
              : opcode_is_memory(o->code) && memref_uses(n, statement_ref(s, o), counters->at[c]))
        bits[at] |= 1U << c;
  }
  return bits;
}

bool statement_offset_varies(nest *n, const statement *s, const op *access, int counter) {
  return access->arg[0] != NO_OP &&
         statement_variance(n, s, &(variable_list){&counter, 1, 1})[access->arg[0]];
}

bool statement_address_varies(nest *n, const statement *s, const op *access, int counter) {
  return memref_uses(n, statement_ref(s, access), counter) ||
         statement_offset_varies(n, s, access, counter);
}

bool statement_is_address_step(const nest *n, const statement *s, int at) {
  const op *o = &s->ops.at[at];
  if (o->guard != NO_OP)
    return false;
  if (o->code == OP_LOAD)
    return !n->arrays.at[statement_ref(s, o)->array].written;
  return o->code == OP_INDEX || (o->type >= T_I64 && o->type <= T_U64 &&
                                 (o->code == OP_ADD || o->code == OP_MULTIPLY ||
                                  (o->code == OP_CONVERT && s->ops.at[o->arg[0]].type != T_BOOL)));
}

bool *statement_vector_ops(nest *n, const statement *s, int counter) {
  const unsigned *varies = statement_variance(n, s, &(variable_list){&counter, 1, 1});
  bool *as_vector = NEW_ARRAY(n->arena, bool, s->ops.count);
  bool *in_address = NEW_ARRAY(n->arena, bool, s->ops.count);
  for (int at = s->ops.count - 1; at >= 0; at--) {
    const op *o = &s->ops.at[at];
    as_vector[at] |=
        o->code == OP_STORE || (in_address[at] && !statement_is_address_step(n, s, at));
    for (int i = 0; i < OP_OPERANDS; i++) {
      int operand = op_operand(o, i);
      if (operand == NO_OP)
        continue;
      bool is_address = i == 0 && opcode_is_memory(o->code);
      as_vector[operand] |= as_vector[at] && !is_address;
      in_address[operand] |=
          (as_vector[at] && is_address) || (in_address[at] && statement_is_address_step(n, s, at));
    }
    as_vector[at] &= varies[at] != 0;
  }
  return as_vector;
}

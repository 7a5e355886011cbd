#include "nest/narrow.h"

#include "base/number.h"
#include "nest/statement.h"

#include <limits.h>

static const value_range unknown = {LONG_MIN, LONG_MAX};
static const long moderate = 1L << 31;

static bool is_moderate(value_range r) { return r.low >= -moderate && r.high <= moderate; }

static bool fits(value_range r, scalar type) {
  return r.low >= scalar_lowest(type) && r.high <= scalar_highest(type);
}

static value_range hull(value_range a, value_range b) {
  return (value_range){lesser(a.low, b.low), greater(a.high, b.high)};
}

static value_range scaled(value_range a, long factor) {
  return (value_range){lesser(a.low * factor, a.high * factor),
                       greater(a.low * factor, a.high * factor)};
}

static value_range bitwise_range(const op *o, value_range a, value_range b) {
  if (o->code == OP_AND && (a.low >= 0 || b.low >= 0))
    return (value_range){0, lesser(a.low >= 0 ? a.high : LONG_MAX, b.low >= 0 ? b.high : LONG_MAX)};
  if (a.low < 0 || b.low < 0 || !is_moderate(hull(a, b)))
    return unknown;
  return (value_range){0, (2L << (63 - __builtin_clzl(a.high | b.high | 1))) - 1};
}

/* As if the operation did not wrap. */
static value_range arithmetic_range(const op *o, value_range a, value_range b) {
  bool by_constant = b.low == b.high && b.low > 0;
  switch (o->code) {
  case OP_ADD:
    return (value_range){a.low + b.low, a.high + b.high};
  case OP_SUBTRACT:
    return (value_range){a.low - b.high, a.high - b.low};
  case OP_MULTIPLY:
    return hull(scaled(a, b.low), scaled(a, b.high));
  case OP_NEGATE:
    return scaled(a, -1);
  case OP_ABS:
    return (value_range){0, greater(-a.low, a.high)};
  case OP_DIVIDE:
    return by_constant ? (value_range){a.low / b.low, a.high / b.low} : unknown;
  case OP_REMAINDER:
    return by_constant ? (value_range){a.low < 0 ? 1 - b.low : 0, b.low - 1} : unknown;
  case OP_SHIFT_LEFT:
    return by_constant && b.low < 31 ? scaled(a, 1L << b.low) : unknown;
  case OP_SHIFT_RIGHT:
    return by_constant && b.low < 64 ? (value_range){a.low >> b.low, a.high >> b.low} : unknown;
  default:
    return unknown;
  }
}

static value_range range_of(const op *o, const value_range *known) {
  value_range a = o->arg[0] == NO_OP ? unknown : known[o->arg[0]];
  value_range b = o->arg[1] == NO_OP ? (value_range){0, 0} : known[o->arg[1]];
  switch (o->code) {
  case OP_CONSTANT:
    return (value_range){o->value, o->value};
  case OP_CONVERT:
    return a;
  case OP_SELECT:
    return hull(b, known[o->arg[2]]);
  case OP_MIN:
    return (value_range){lesser(a.low, b.low), lesser(a.high, b.high)};
  case OP_MAX:
    return (value_range){greater(a.low, b.low), greater(a.high, b.high)};
  case OP_AND:
  case OP_OR:
  case OP_XOR:
    return bitwise_range(o, a, b);
  default:
    return opcode_is_arithmetic(o->code) && is_moderate(hull(a, b)) ? arithmetic_range(o, a, b)
                                                                    : unknown;
  }
}

value_range *statement_ranges(nest *n, const statement *s) {
  value_range *ranges = NEW_ARRAY(n->arena, value_range, s->ops.count);
  for (int at = 0; at < s->ops.count; at++) {
    const op *o = &s->ops.at[at];
    ranges[at] = scalar_is_float(o->type) ? unknown : range_of(o, ranges);
    if (!scalar_is_float(o->type) && !fits(ranges[at], o->type))
      ranges[at] = o->type == T_U64
                       ? unknown
                       : (value_range){scalar_lowest(o->type), scalar_highest(o->type)};
  }
  return ranges;
}

/* Whether the low bits of the result follow from the low bits of the arguments. */
static bool is_modular(const statement *s, const op *o) {
  switch (o->code) {
  case OP_CONVERT:
    return scalar_is_integer(s->ops.at[o->arg[0]].type);
  case OP_ADD:
  case OP_SUBTRACT:
  case OP_MULTIPLY:
  case OP_NEGATE:
  case OP_NOT:
  case OP_AND:
  case OP_OR:
  case OP_XOR:
  case OP_SELECT:
    return true;
  default:
    return false;
  }
}

/* Whether only the low 16 bits of each operation are ever looked at. */
static bool *low_half_suffices(nest *n, const statement *s) {
  bool *suffices = NEW_ARRAY(n->arena, bool, s->ops.count);
  for (int at = 0; at < s->ops.count; at++)
    suffices[at] = true;
  for (int at = s->ops.count - 1; at >= 0; at--) {
    const op *o = &s->ops.at[at];
    bool passes = scalar_is_integer(o->type) && is_modular(s, o) &&
                  (suffices[at] || scalar_bytes(o->type) <= 2);
    for (int i = 0; i < OP_OPERANDS; i++)
      if (op_operand(o, i) != NO_OP)
        suffices[op_operand(o, i)] &= passes;
  }
  return suffices;
}

/* The 16-bit type in which `o` gives what its readers need, or T_BOOL. */
static scalar narrow_type(const statement *s, int at, const value_range *ranges, bool low_half) {
  const op *o = &s->ops.at[at];
  if (!opcode_is_arithmetic(o->code) || o->guard != NO_OP || o->code == OP_BITCAST)
    return T_BOOL;
  scalar computed = opcode_is_comparison(o->code) ? s->ops.at[o->arg[0]].type : o->type;
  if (!scalar_is_integer(computed) || scalar_bytes(computed) != sizeof(int) ||
      (o->code == OP_CONVERT && !is_modular(s, o)))
    return T_BOOL;
  value_range all = ranges[at];
  for (int i = 0; !is_modular(s, o) && i < OP_ARGUMENTS && o->arg[i] != NO_OP; i++)
    all = hull(all, ranges[o->arg[i]]);
  if ((o->code == OP_SHIFT_LEFT || o->code == OP_SHIFT_RIGHT) &&
      (ranges[o->arg[1]].low < 0 || ranges[o->arg[1]].high >= 16))
    return T_BOOL;
  if (fits(all, T_I16))
    return T_I16;
  return fits(all, T_U16) || (low_half && is_modular(s, o)) ? T_U16 : T_BOOL;
}

/* Converts, skipping a widening of the value that is not needed to get there. */
static int resized(op_graph *g, scalar type, int at) {
  const op *o = &g->ops.at[at];
  if (o->code == OP_CONVERT && scalar_is_integer(o->type) && scalar_is_integer(type)) {
    scalar from = g->ops.at[o->arg[0]].type;
    if (scalar_is_integer(from) && scalar_bytes(type) <= scalar_bytes(o->type))
      return resized(g, type, o->arg[0]);
  }
  return graph_convert(g, type, at);
}

/* Narrowing only pays if no wide value is left in the data. Addresses do not count. */
static bool has_wide_values(nest *n, const statement *s) {
  bool *is_data = NEW_ARRAY(n->arena, bool, s->ops.count);
  for (int at = s->ops.count - 1; at >= 0; at--) {
    const op *o = &s->ops.at[at];
    is_data[at] |= o->code == OP_STORE;
    if (is_data[at] && scalar_bytes(o->type) > 2 && o->code != OP_CONSTANT &&
        o->code != OP_INVARIANT)
      return true;
    for (int i = opcode_is_memory(o->code); is_data[at] && i < OP_OPERANDS; i++)
      if (op_operand(o, i) != NO_OP)
        is_data[op_operand(o, i)] = true;
  }
  return false;
}

/* Whether an operation is needed for an address, whose arithmetic is best left as it is. */
static bool *address_parts(nest *n, const statement *s) {
  bool *marks = NEW_ARRAY(n->arena, bool, s->ops.count);
  EACH (o, s->ops)
    if (opcode_is_memory(o->code) && o->arg[0] != NO_OP)
      marks[o->arg[0]] = true;
  statement_mark_operands(s, marks);
  return marks;
}

statement *statement_narrow(nest *n, const statement *s) {
  const value_range *ranges = statement_ranges(n, s);
  const bool *low_half = low_half_suffices(n, s);
  const bool *in_address = address_parts(n, s);
  int *numbers = NEW_ARRAY(n->arena, int, s->ops.count);
  op_graph g = {.arena = n->arena};
  for (int at = 0; at < s->ops.count; at++) {
    op o = op_renumber(s->ops.at[at], numbers);
    scalar wide = o.type;
    scalar narrow = in_address[at] ? T_BOOL : narrow_type(s, at, ranges, low_half[at]);
    for (int i = o.code == OP_SELECT; narrow != T_BOOL && i < OP_ARGUMENTS && o.arg[i] != NO_OP;
         i++)
      o.arg[i] = resized(&g, narrow, o.arg[i]);
    if (narrow != T_BOOL && wide != T_BOOL)
      o.type = narrow;
    int value = o.code == OP_CONVERT ? resized(&g, o.type, o.arg[0]) : graph_add(&g, o);
    numbers[at] = graph_convert(&g, wide, value);
  }
  statement *narrowed = statement_derive(n, s);
  narrowed->ops = g.ops;
  narrowed = statement_prune(n, narrowed);
  return has_wide_values(n, narrowed) ? statement_prune(n, s) : narrowed;
}

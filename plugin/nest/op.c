#include "nest/op.h"

#include <limits.h>
#include <string.h>

static const struct {
  const char *name;
  int bytes;
} scalars[SCALAR_COUNT] = {{"bool", 1}, {"i8", 1},  {"u8", 1},  {"i16", 2}, {"u16", 2}, {"i32", 4},
                           {"u32", 4},  {"i64", 8}, {"u64", 8}, {"f32", 4}, {"f64", 8}, {"ptr", 8}};

static const char *const opcode_names[OPCODE_COUNT] = {
    "constant", "input",    "invariant", "index",     "load",     "store", "carry",
    "exit",     "call",     "convert",   "bitcast",   "negate",   "not",   "abs",
    "sqrt",     "floor",    "ceil",      "trunc",     "rint",     "round", "add",
    "subtract", "multiply", "divide",    "remainder", "min",      "max",   "and",
    "or",       "xor",      "shl",       "shr",       "copysign", "less",  "lessequal",
    "equal",    "notequal", "pair",      "recover",   "fma",      "select"};

const char *scalar_name(scalar type) { return scalars[type].name; }
int scalar_bytes(scalar type) { return scalars[type].bytes; }
bool scalar_is_float(scalar type) { return type == T_F32 || type == T_F64; }
bool scalar_is_integer(scalar type) { return type >= T_I8 && type <= T_U64; }
bool scalar_is_signed(scalar type) { return scalar_is_integer(type) && (type - T_I8) % 2 == 0; }

scalar scalar_integer(int bytes, bool is_signed) {
  return (scalar)(T_I8 + 2 * __builtin_ctz(bytes) + !is_signed);
}

long scalar_highest(scalar type) {
  int bits = type == T_BOOL ? 1 : CHAR_BIT * scalar_bytes(type) - scalar_is_signed(type);
  return bits >= 63 ? LONG_MAX : (1L << bits) - 1;
}

long scalar_lowest(scalar type) { return scalar_is_signed(type) ? -scalar_highest(type) - 1 : 0; }

long scalar_wrap(scalar type, long value) {
  if (type == T_BOOL)
    return value & 1;
  int spare = 64 - CHAR_BIT * scalar_bytes(type);
  unsigned long high = (unsigned long)value << spare;
  return scalar_is_signed(type) ? (long)high >> spare : (long)(high >> spare);
}

long scalar_from_double(double value) {
  long bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

double scalar_to_double(long bits) {
  double value = 0;
  memcpy(&value, &bits, sizeof value);
  return value;
}

op op_make(opcode code, scalar type, int a, int b, int c) {
  return (op){.code = code, .type = type, .arg = {a, b, c}, .guard = NO_OP};
}

op op_leaf(opcode code, scalar type, long value) {
  op o = op_make(code, type, NO_OP, NO_OP, NO_OP);
  o.value = value;
  return o;
}

bool op_is_zero(const op *o) { return o->code == OP_CONSTANT && !o->value; }

const char *opcode_name(opcode code) { return opcode_names[code]; }
bool opcode_is_comparison(opcode code) { return code >= OP_LESS && code <= OP_NOT_EQUAL; }
bool opcode_is_memory(opcode code) { return code == OP_LOAD || code == OP_STORE; }
bool opcode_is_arithmetic(opcode code) { return code >= OP_CONVERT && code < OPCODE_COUNT; }

int op_operand(const op *o, int which) { return which < OP_ARGUMENTS ? o->arg[which] : o->guard; }

bool op_reads_marked(const op *o, const bool *marks) {
  for (int i = 0; i < OP_OPERANDS; i++)
    if (op_operand(o, i) != NO_OP && marks[op_operand(o, i)])
      return true;
  return false;
}

op op_renumber(op o, const int *numbers) {
  for (int i = 0; i < OP_ARGUMENTS; i++)
    o.arg[i] = o.arg[i] == NO_OP ? NO_OP : numbers[o.arg[i]];
  o.guard = o.guard == NO_OP ? NO_OP : numbers[o.guard];
  return o;
}

static bool is_constant(const op *o, long value) {
  return o && o->code == OP_CONSTANT && o->value == scalar_wrap(o->type, value);
}

bool op_can_trap(const op *o, const op *const arguments[OP_ARGUMENTS]) {
  switch (o->code) {
  case OP_LOAD:
  case OP_STORE:
  case OP_CALL:
    return true;
  case OP_NEGATE:
  case OP_ABS:
  case OP_COPYSIGN:
  case OP_BITCAST:
  case OP_SELECT:
  case OP_PAIR:
  case OP_RECOVER:
    return false;
  case OP_DIVIDE:
  case OP_REMAINDER:
    return scalar_is_float(o->type) || arguments[1]->code != OP_CONSTANT ||
           arguments[1]->value <= 0;
  default:
    return opcode_is_arithmetic(o->code) &&
           (scalar_is_float(o->type) || scalar_is_float(arguments[0]->type));
  }
}

long opcode_neutral(opcode code, scalar type) {
  if (scalar_is_float(type))
    return scalar_from_double(-0.0);
  if (code == OP_AND || (code == OP_MIN && type == T_U64))
    return scalar_wrap(type, -1);
  return code == OP_MIN ? scalar_highest(type) : code == OP_MAX ? scalar_lowest(type) : 0;
}

/* Computes an operation on integer constants of type `from`, where it is defined. */
static bool evaluate(opcode code, scalar from, long a, long b, long *result) {
  unsigned long x = a;
  unsigned long y = b;
  bool less = scalar_is_signed(from) ? a < b : x < y;
  bool divisible = b > 0 && (a >= 0 || scalar_is_signed(from));
  bool shiftable = y < (unsigned long)CHAR_BIT * scalar_bytes(from);
  switch (code) {
    // clang-format off
  case OP_CONVERT:     *result = a; return true;
  case OP_NEGATE:      *result = (long)-x; return true;
  case OP_NOT:         *result = ~a; return true;
  case OP_ADD:         *result = (long)(x + y); return true;
  case OP_SUBTRACT:    *result = (long)(x - y); return true;
  case OP_MULTIPLY:    *result = (long)(x * y); return true;
  case OP_DIVIDE:      *result = divisible ? a / b : 0; return divisible;
  case OP_REMAINDER:   *result = divisible ? a % b : 0; return divisible;
  case OP_MIN:         *result = less ? a : b; return true;
  case OP_MAX:         *result = less ? b : a; return true;
  case OP_AND:         *result = a & b; return true;
  case OP_OR:          *result = a | b; return true;
  case OP_XOR:         *result = a ^ b; return true;
  case OP_SHIFT_LEFT:  *result = shiftable ? (long)(x << y) : 0; return shiftable;
  case OP_SHIFT_RIGHT: *result = divisible && shiftable ? a >> y : 0; return divisible && shiftable;
  case OP_LESS:        *result = less; return true;
  case OP_LESS_EQUAL:  *result = less || a == b; return true;
  case OP_EQUAL:       *result = a == b; return true;
  case OP_NOT_EQUAL:   *result = a != b; return true;
  default:             return false;
    // clang-format on
  }
}

/* The argument that a commutative operation returns, given its neutral and absorbing values. */
static int commutative_identity(const op *o, const op *const arguments[], long neutral,
                                const long *absorbing) {
  for (int i = 0; i < 2; i++) {
    if (is_constant(arguments[i], neutral))
      return o->arg[1 - i];
    if (absorbing && is_constant(arguments[i], *absorbing))
      return o->arg[i];
  }
  return NO_OP;
}

static int integer_identity(const op *o, const op *const arguments[]) {
  static const long zero = 0;
  static const long ones = -1;
  bool same = o->arg[0] == o->arg[1];
  switch (o->code) {
  case OP_ADD:
  case OP_XOR:
    return commutative_identity(o, arguments, 0, NULL);
  case OP_MULTIPLY:
    return commutative_identity(o, arguments, 1, &zero);
  case OP_AND:
    return same ? o->arg[0] : commutative_identity(o, arguments, -1, &zero);
  case OP_OR:
    return same ? o->arg[0] : commutative_identity(o, arguments, 0, &ones);
  case OP_MIN:
  case OP_MAX:
    return same ? o->arg[0] : NO_OP;
  case OP_SUBTRACT:
  case OP_SHIFT_LEFT:
  case OP_SHIFT_RIGHT:
    return is_constant(arguments[1], 0) ? o->arg[0] : NO_OP;
  case OP_DIVIDE:
    return is_constant(arguments[1], 1) ? o->arg[0] : NO_OP;
  case OP_NOT:
    return arguments[0]->code == OP_NOT ? arguments[0]->arg[0] : NO_OP;
  default:
    return NO_OP;
  }
}

static bool is_discrete(scalar type) { return type == T_BOOL || scalar_is_integer(type); }

int op_simplify(op *o, const op *const arguments[OP_ARGUMENTS]) {
  if (!opcode_is_arithmetic(o->code))
    return NO_OP;
  const op *a = arguments[0];
  const op *b = arguments[1];
  if (o->code == OP_SELECT && (a->code == OP_CONSTANT || o->arg[1] == o->arg[2]))
    return o->arg[is_constant(a, 0) ? 2 : 1];
  if (o->code == OP_SELECT && scalar_is_integer(o->type) &&
      (a->code == OP_LESS || a->code == OP_LESS_EQUAL))
    for (int first = 0; first < 2; first++)
      if (o->arg[1] == a->arg[first] && o->arg[2] == a->arg[!first]) {
        *o = op_make(first ? OP_MAX : OP_MIN, o->type, o->arg[1], o->arg[2], NO_OP);
        return NO_OP;
      }
  if ((o->code == OP_CONVERT || o->code == OP_BITCAST) && a->type == o->type)
    return o->arg[0];
  if (!is_discrete(o->type) || !is_discrete(a->type))
    return NO_OP;
  long result = 0;
  if (a->code == OP_CONSTANT && (!b || b->code == OP_CONSTANT) &&
      evaluate(o->code, a->type, a->value, b ? b->value : 0, &result)) {
    *o = op_leaf(OP_CONSTANT, o->type, scalar_wrap(o->type, result));
    return NO_OP;
  }
  return integer_identity(o, arguments);
}

void ops_arguments(const op *ops, const op *o, const op *arguments[OP_ARGUMENTS]) {
  for (int i = 0; i < OP_ARGUMENTS; i++)
    arguments[i] = o->arg[i] == NO_OP ? NULL : &ops[o->arg[i]];
}

int graph_add(op_graph *g, op o) {
  const op *arguments[OP_ARGUMENTS];
  ops_arguments(g->ops.at, &o, arguments);
  int same = op_simplify(&o, arguments);
  if (same != NO_OP)
    return same;
  if (o.guard != NO_OP && (is_constant(&g->ops.at[o.guard], 1) || !op_can_trap(&o, arguments)))
    o.guard = NO_OP;
  table_value *known = table_slot(g->arena, &g->known, &o, sizeof o);
  if (!known->number) {
    PUSH(g->arena, g->ops, o);
    known->number = g->ops.count;
  }
  return (int)known->number - 1;
}

int graph_apply(op_graph *g, opcode code, scalar type, int a, int b) {
  return graph_add(g, op_make(code, type, a, b, NO_OP));
}

int graph_constant(op_graph *g, scalar type, long value) {
  return graph_add(g, op_leaf(OP_CONSTANT, type, value));
}

int graph_convert(op_graph *g, scalar type, int a) {
  return graph_apply(g, OP_CONVERT, type, a, NO_OP);
}

/* Scalar types and operations, shared by the lifted source, the nest and the kernel. */
#ifndef CMIC_NEST_OP_H
#define CMIC_NEST_OP_H

#include "base/table.h"

#include <stdbool.h>

typedef enum {
  T_BOOL,
  T_I8,
  T_U8,
  T_I16,
  T_U16,
  T_I32,
  T_U32,
  T_I64,
  T_U64,
  T_F32,
  T_F64,
  T_POINTER, /* in kernels only: nests compute addresses as integers */
  SCALAR_COUNT
} scalar;

const char *scalar_name(scalar type);
int scalar_bytes(scalar type);
bool scalar_is_float(scalar type);
bool scalar_is_integer(scalar type);
bool scalar_is_signed(scalar type);
scalar scalar_integer(int bytes, bool is_signed);

/* The range of an integer type, with that of T_U64 cut to what a long holds. */
long scalar_lowest(scalar type);
long scalar_highest(scalar type);

/* Constants are kept in a long: integers extended by their sign, floats as a double's bits. */
long scalar_wrap(scalar type, long value);
long scalar_from_double(double value);
double scalar_to_double(long bits);

/* Integer operations wrap. A comparison's type is T_BOOL. */
typedef enum {
  OP_CONSTANT,  /* value */
  OP_INPUT,     /* the host function's value number `value` */
  OP_INVARIANT, /* the nest's invariant number `value` */
  OP_INDEX,     /* the statement's affine expression number `value` */
  OP_LOAD,      /* arg[0] is the address, or in a statement its part that is not affine */
  OP_STORE,     /* likewise, and arg[1] is stored */
  OP_CARRY,     /* source only: arg[0] in a loop's first iteration, then the previous arg[1] */
  OP_EXIT,      /* source only: what arg[0] was when its loop ended */
  OP_CALL,      /* the nest's math function number `value` */
  OP_CONVERT,
  OP_BITCAST,
  OP_NEGATE,
  OP_NOT,
  OP_ABS,
  OP_SQRT, /* if `value` is not zero, math function `value - 1` is asked to set errno */
  OP_FLOOR,
  OP_CEIL,
  OP_TRUNC,
  OP_RINT,
  OP_ROUND,
  OP_ADD,
  OP_SUBTRACT,
  OP_MULTIPLY,
  OP_DIVIDE,
  OP_REMAINDER,
  OP_MIN,
  OP_MAX,
  OP_AND,
  OP_OR,
  OP_XOR,
  OP_SHIFT_LEFT,
  OP_SHIFT_RIGHT,
  OP_COPYSIGN,
  OP_LESS,
  OP_LESS_EQUAL,
  OP_EQUAL,
  OP_NOT_EQUAL,
  OP_PAIR,    /* no value, but two for OP_RECOVER to read */
  OP_RECOVER, /* part `value` of the pair arg[0], or if it is two NaNs of C's complex arg[1] *
                 arg[2] */
  OP_FMA,     /* with the negation that `value` names */
  OP_SELECT,
  OPCODE_COUNT
} opcode;

enum { NO_OP = -1, OP_ARGUMENTS = 3 };
enum { FMA_NEGATES_PRODUCT = 1, FMA_NEGATES_ADDEND };

/* Arguments are the numbers of earlier operations. An operation whose `guard` is false touches no
   memory and raises no exception, and its value is not used. */
typedef struct {
  long value;
  opcode code;
  scalar type;
  int arg[OP_ARGUMENTS], guard;
} op;

typedef LIST(op) op_list;

op op_make(opcode code, scalar type, int a, int b, int c);
op op_leaf(opcode code, scalar type, long value);

bool op_is_zero(const op *o);

const char *opcode_name(opcode code);
bool opcode_is_comparison(opcode code);
bool opcode_is_memory(opcode code);

/* The constant that leaves a value as it is under a commuting operation. */
long opcode_neutral(opcode code, scalar type);

/* Whether the result depends on the arguments alone. */
bool opcode_is_arithmetic(opcode code);

/* The arguments, then the guard, for walking over everything an operation reads. */
enum { OP_OPERANDS = OP_ARGUMENTS + 1 };
int op_operand(const op *o, int which);
bool op_reads_marked(const op *o, const bool *marks);
op op_renumber(op o, const int *numbers);

/* Whether `o` can fault or raise a floating-point exception; `arguments` are its arguments. */
bool op_can_trap(const op *o, const op *const arguments[OP_ARGUMENTS]);

/* Applies integer and boolean identities to `o`, whose absent `arguments` are NULL. Returns the
   argument that equals it, or NO_OP; `o` itself may have become a constant. */
int op_simplify(op *o, const op *const arguments[OP_ARGUMENTS]);

/* Operations in the making, with constants folded and equal arithmetic shared. */
typedef struct {
  arena *arena;
  op_list ops;
  table known;
} op_graph;

int graph_add(op_graph *g, op o);
int graph_apply(op_graph *g, opcode code, scalar type, int a, int b);
int graph_constant(op_graph *g, scalar type, long value);
int graph_convert(op_graph *g, scalar type, int a);
void ops_arguments(const op *ops, const op *o, const op *arguments[OP_ARGUMENTS]);

#endif

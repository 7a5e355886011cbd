/* The math library, by name: what has an exact form in lanes, and what may be called from a kernel.
 */
#include "lift/source.h"

#include <string.h>

enum { SETS_EITHER = SETS_EDOM | SETS_ERANGE };

static const struct {
  const char *name;
  opcode code;
  int sets_errno;
} functions[] = {{"fabs", OP_ABS, 0},
                 {"copysign", OP_COPYSIGN, 0},
                 {"fmin", OP_MIN, 0},
                 {"fmax", OP_MAX, 0},
                 {"floor", OP_FLOOR, 0},
                 {"ifloor", OP_FLOOR, 0},
                 {"lfloor", OP_FLOOR, 0},
                 {"llfloor", OP_FLOOR, 0},
                 {"ceil", OP_CEIL, 0},
                 {"iceil", OP_CEIL, 0},
                 {"lceil", OP_CEIL, 0},
                 {"llceil", OP_CEIL, 0},
                 {"trunc", OP_TRUNC, 0},
                 {"rint", OP_RINT, 0},
                 {"round", OP_ROUND, 0},
                 {"iround", OP_ROUND, 0},
                 {"lround", OP_ROUND, 0},
                 {"llround", OP_ROUND, 0},
                 {"sqrt", OP_SQRT, SETS_EDOM},
                 {"atan", OP_CALL, 0},
                 {"tanh", OP_CALL, 0},
                 {"cbrt", OP_CALL, 0},
                 {"erf", OP_CALL, 0},
                 {"asinh", OP_CALL, 0},
                 {"powi", OP_CALL, 0},
                 {"sin", OP_CALL, SETS_EDOM},
                 {"cos", OP_CALL, SETS_EDOM},
                 {"tan", OP_CALL, SETS_EDOM},
                 {"asin", OP_CALL, SETS_EDOM},
                 {"acos", OP_CALL, SETS_EDOM},
                 {"acosh", OP_CALL, SETS_EDOM},
                 {"fmod", OP_CALL, SETS_EDOM},
                 {"exp", OP_CALL, SETS_ERANGE},
                 {"exp2", OP_CALL, SETS_ERANGE},
                 {"expm1", OP_CALL, SETS_ERANGE},
                 {"sinh", OP_CALL, SETS_ERANGE},
                 {"cosh", OP_CALL, SETS_ERANGE},
                 {"erfc", OP_CALL, SETS_ERANGE},
                 {"hypot", OP_CALL, SETS_ERANGE},
                 {"atan2", OP_CALL, SETS_ERANGE},
                 {"log", OP_CALL, SETS_EITHER},
                 {"log2", OP_CALL, SETS_EITHER},
                 {"log10", OP_CALL, SETS_EITHER},
                 {"log1p", OP_CALL, SETS_EITHER},
                 {"pow", OP_CALL, SETS_EITHER},
                 {"atanh", OP_CALL, SETS_EITHER}};

static int find_function(const char *name) {
  for (int i = 0; i < (int)(sizeof functions / sizeof *functions); i++) {
    size_t length = strlen(functions[i].name);
    if (strncmp(name, functions[i].name, length) == 0 &&
        (!name[length] || strcmp(name + length, "f") == 0))
      return i;
  }
  return -1;
}

bool source_knows_math(const char *name) { return find_function(name) >= 0; }

/* fmin and fmax prefer a number to a NaN, and raise no exception for one. */
static int extreme(source *s, opcode code, int a, int b) {
  int x = source_select(s, source_apply(s, OP_NOT_EQUAL, T_BOOL, a, a), b, a);
  int y = source_select(s, source_apply(s, OP_NOT_EQUAL, T_BOOL, b, b), a, b);
  int outer = s->guard;
  s->guard = source_both(s, outer, source_apply(s, OP_EQUAL, T_BOOL, x, x));
  int first = source_apply(s, OP_LESS, T_BOOL, code == OP_MAX ? y : x, code == OP_MAX ? x : y);
  s->guard = outer;
  return source_select(s, first, x, y);
}

static bool is_square(const source *s, const char *name, int exponent) {
  const op *o = exponent == NO_OP ? NULL : &s->ops.at[exponent].op;
  return strcmp(name, "pow") == 0 && o->code == OP_CONSTANT && scalar_to_double(o->value) == 2;
}

int source_math(source *s, math_function function, scalar result, int a, int b) {
  int row = find_function(function.name);
  opcode code = functions[row].code;
  scalar type = s->ops.at[a].op.type;
  /* GCC does the same, but later. */
  if (is_square(s, functions[row].name, b))
    return source_apply(s, OP_MULTIPLY, type, a, a);
  if (code == OP_MIN || code == OP_MAX)
    return extreme(s, code, a, b);
  int sets_errno = function.sets_errno ? functions[row].sets_errno : 0;
  op o = op_make(code, type, a, b, NO_OP);
  if (code == OP_CALL || sets_errno)
    o.value = source_function(s, function, sets_errno) + (code == OP_SQRT);
  else if (code >= OP_SQRT && code <= OP_ROUND && result == type)
    source_function(s, function, false); /* for the step libcall */
  int value = source_add(s, o);
  s->ops.at[value].sets_errno = sets_errno;
  return source_apply(s, OP_CONVERT, result, value, NO_OP);
}

int source_count_bits(source *s, int value) {
  enum { BYTE = 8, LARGEST_COUNT = 127 };
  scalar type = s->ops.at[value].op.type;
  for (int width = 1; width < BYTE * scalar_bytes(type); width *= 2) {
    int high = source_apply(s, OP_SHIFT_RIGHT, type, value, source_constant(s, type, width));
    if (width < BYTE) {
      int mask = source_constant(s, type, (long)(~0UL / ((1UL << width) + 1)));
      value = source_apply(s, OP_AND, type, value, mask);
      high = source_apply(s, OP_AND, type, high, mask);
    }
    value = source_apply(s, OP_ADD, type, value, high);
  }
  return source_apply(s, OP_AND, type, value, source_constant(s, type, LARGEST_COUNT));
}

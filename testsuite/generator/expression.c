#include "expression.h"

#include "access.h"

/* Signed values carry a bound on their magnitude, and are cut down before they could overflow. */
typedef struct {
  string text;
  double most;
} value;

static const double ROOM = 1 << 30;

static value expression(type t, int depth);

static bool wraps(type t) { return t == U32 || t == U64; }
static type part_type(type t) { return t == C32 ? F32 : F64; }

/* Narrow and signed integers are computed as int, or as whatever C promotes them to. */
static type computed_as(type t) { return t < U32 ? I32 : t; }

string choice(string test, string yes, string no) {
  return TEXT(SPELL("(%s ? %s : %s)", "merge(%2$s, %3$s, %1$s)"), test, yes, no);
}

string constant(type t) {
  if (is_complex(t))
    return cast(t, constant(part_type(t)));
  if (!is_real(t))
    return t == I32 ? TEXT("%d", 1 + below(9)) : cast(t, TEXT("%d", 1 + below(9)));
  string suffix = t == F32 ? SPELL("f", "") : t == F64 ? SPELL("", "d0") : SPELL("L", "_10");
  return TEXT("0.%d%s", 11 + below(80), suffix);
}

static value at_most(value v, double most) {
  if (v.most <= most)
    return v;
  if (chance(80))
    return (value){TEXT(SPELL("(%s & 255)", "iand(%s, 255)"), v.text), SMALL};
  return (value){TEXT(SPELL("(%s %% 101)", "mod(%s, 101)"), v.text), 100};
}

static string real_part(string z) {
  if (current.language == CXX)
    return TEXT(chance(50) ? "%s.real()" : "%s.imag()", z);
  return TEXT(chance(50) ? SPELL("(__real__ %s)", "real(%s)") : SPELL("(__imag__ %s)", "aimag(%s)"),
              z);
}

static value truncated(scalar x) {
  if (current.language == FORTRAN || chance(50))
    return (value){choice(TEXT("%s > %s", x.name, constant(x.type)), "3", "(-2)"), 3};
  return (value){TEXT("(%1$s > -2 && %1$s < 2 ? (int)(%1$s * 100) : 0)", x.name), 200};
}

static value as_signed(scalar x) {
  static const double most[] = {
      [I8] = 128, [I16] = 32768, [I32] = 0x1p31, [I64] = 0x1p31, [U8] = 255, [U16] = 65535};
  if (wraps(x.type))
    return (value){TEXT("((int)(%s >> 7 & 1023))", x.name), 1023};
  return (value){current.language == FORTRAN && x.type != I32 ? cast(I32, x.name) : x.name,
                 most[x.type]};
}

static value converted(scalar x, type t) {
  if (is_complex(x.type) && !is_complex(t))
    x = (scalar){real_part(x.name), part_type(x.type)};
  if (is_complex(t) && !is_complex(x.type))
    return (value){cast(t, converted(x, part_type(t)).text), 0};
  if (t < F32 && is_real(x.type))
    return t == I32 ? truncated(x) : (value){cast(t, truncated(x).text), 0};
  if (t == I32)
    return as_signed(x);
  if (is_real(t) && x.type < F32) /* Scaled, so that integers do not drown the other operands. */
    return (value){TEXT("(%s / 300)", cast(t, at_most(as_signed(x), 1023).text)), 0};
  return (value){x.type == t ? x.name : cast(t, x.name), 0};
}

static scalar operand(void) {
  if (current.visible.count > 0 && chance(35))
    return current.visible.at[below(current.visible.count)];
  if (chance(5))
    return (scalar){held("alpha"), F64};
  if (chance(4))
    return (scalar){cast(I16, any_counter()->name), I16};
  int array = chance(current.tangle)
                  ? below(current.outputs)
                  : current.outputs + below(current.inputs_end - current.outputs);
  return (scalar){other_cell(array), current.shape.arrays[array].type};
}

string index_condition(void) {
  string one = signed_name(any_counter()), other = signed_name(any_counter());
  switch (below(4)) {
  case 0:
    return TEXT("%s %s %s", one, SPELL("!=", "/="), one == other ? "2" : other);
  case 1:
    return TEXT("%s < %s + 1", one, one == other ? held("m") : other);
  case 2:
    return TEXT(SPELL("(%s + %s / 2) %% 2 == 0", "mod(int(%s + %s / 2), 2) == 0"), one, other);
  default:
    return TEXT("%s > %d", one, below(6));
  }
}

string condition(void) {
  if (chance(25))
    return index_condition();
  scalar x = operand();
  type t = is_complex(x.type) ? part_type(x.type) : computed_as(x.type);
  string other = is_real(t) && chance(50) ? constant(t) : converted(operand(), t).text;
  string test = TEXT("%s %s %s", converted(x, t).text, ONE_OF(string, "<", ">", "<=", ">="), other);
  if (chance(15))
    return TEXT("(%s %s %s)", test, chance(50) ? SPELL("&&", ".and.") : SPELL("||", ".or."),
                condition());
  return test;
}

static string binary(string x, string operator, string y) {
  return TEXT("(%s %s %s)", x, operator, y);
}

static string larger(string x, string y) {
  return choice(binary(x, ONE_OF(string, ">", "<"), y), x, y);
}

static string call(type t, string function, string arguments) {
  string suffix = current.language == FORTRAN ? "" : t == F32 ? "f" : t == F80 ? "l" : "";
  return TEXT("%s%s(%s)", function, suffix, arguments);
}

/* Left out, because plain GCC does not repeat their results either: fmin and max of two zeros or of
   a NaN, and Fortran's transcendental functions, which -O3 replaces by vector forms. */
static string real_function(type t, string x, string y) {
  switch (below(7)) {
  case 0:
    return call(t, "sqrt", call(t, SPELL("fabs", "abs"), x));
  case 1:
    return TEXT("(%1$s / (%2$s + %3$s * %3$s))", x, constant(t), y);
  case 2:
    return call(
        t,
        SPELL(ONE_OF(string, "floor", "ceil", "round", "trunc"), ONE_OF(string, "aint", "anint")),
        TEXT("%s * 3", x));
  case 3:
    return SPELL(call(t, ONE_OF(string, "fmin", "fmax"), TEXT("%s, %s", x, constant(t))),
                 TEXT("max(%s, %s)", cast(t, any_counter()->name), constant(t)));
  case 4:
    return SPELL(call(t, ONE_OF(string, "sin", "atan", "fabs"), x), TEXT("(-%s)", x));
  case 5:
    current.calls = true;
    return cast(t, TEXT("helper_%d(%s, %s)", current.shape.seed, cast(F64, x), cast(F64, y)));
  default:
    return larger(x, y);
  }
}

static string unsigned_operation(string x, string y) {
  switch (below(8)) {
  case 0:
    return binary(x, ONE_OF(string, "<<", ">>"), TEXT("%d", 1 + below(31)));
  case 1:
    return binary(x, ONE_OF(string, "/", "%"), binary(y, "|", "1"));
  case 2:
    return larger(x, y);
  default:
    return binary(x, ONE_OF(string, "+", "+", "-", "*", "*", "^", "&", "|"), y);
  }
}

static value signed_operation(value x, value y) {
  x = at_most(x, ROOM / 2);
  y = at_most(y, ROOM / 2);
  switch (below(12)) {
  case 0:
    return (value){TEXT(SPELL("labs(%s)", "abs(%s)"), x.text), x.most};
  case 1:
    return (value){SPELL(larger(x.text, y.text), TEXT("min(%s, %s)", x.text, y.text)),
                   x.most + y.most};
  case 2:
    return (value){
        TEXT(SPELL("(%1$s != 0 ? %2$s / %1$s : 1)", "(%2$s / ior(%1$s, 1))"), y.text, x.text),
        x.most + 1};
  case 3:
    return (value){TEXT(SPELL("(%s >> 2)", "shifta(%s, 2)"), x.text), x.most / 4 + 1};
  case 4 ... 7:
    if (x.most * y.most > ROOM) {
      x = at_most(x, SMALL);
      y = at_most(y, SMALL);
    }
    return (value){binary(x.text, "*", y.text), x.most * y.most};
  default:
    return (value){binary(x.text, ONE_OF(string, "+", "-"), y.text), x.most + y.most};
  }
}

static value operation(type t, value x, value y) {
  if (unusual())
    return (value){choice(condition(), x.text, y.text), x.most + y.most};
  if (t == I32)
    return signed_operation(x, y);
  if (wraps(t))
    return (value){unsigned_operation(x.text, y.text), 0};
  if (is_real(t) && chance(2 * current.irregular))
    return (value){real_function(t, x.text, y.text), 0};
  return (value){binary(x.text, ONE_OF(string, "+", "+", "-", "*", "*"), y.text), 0};
}

static value expression(type t, int depth) {
  if (depth == 0)
    return chance(12) ? (value){constant(t), 9} : converted(operand(), t);
  value x = expression(t, depth - 1);
  return operation(t, x, expression(t, below(depth)));
}

/* In C, narrow integers wrap when stored; in Fortran they must fit. */
static string storable(type t, value v) {
  if (t == I32 || t == I64)
    v = at_most(v, SMALL);
  else if (current.language == FORTRAN && t < I32)
    v.text = TEXT("mod(%s, 127)", v.text);
  return current.language == FORTRAN && t != computed_as(t) ? cast(t, v.text) : v.text;
}

string fresh_value(type t) {
  int depth = ONE_OF(int, 0, 1, 1, 1, 2, 2, 3);
  if (is_real(t) && chance(5))
    return cast(t, expression(ONE_OF(type, F32, F64), depth).text);
  return storable(t, expression(computed_as(t), depth));
}

string combined_value(type t, scalar first) {
  type c = computed_as(t);
  value x = converted(first, c);
  return storable(t, operation(c, x, expression(c, below(2))));
}

string update(scalar target) {
  type t = target.type;
  if (chance(15) || (current.language == FORTRAN && t < I32))
    return TEXT("%s = %s", target.name, combined_value(t, target));
  if (t >= F32 && chance(20))
    return TEXT("%1$s = %2$s * %1$s + %3$s", target.name, constant(t), fresh_value(t));
  return TEXT(SPELL("%s %c= %s", "%1$s = %1$s %2$c %3$s"), target.name, "++-"[below(3)],
              fresh_value(t));
}

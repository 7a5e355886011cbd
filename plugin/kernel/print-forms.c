#include "kernel/print.h"

#include <string.h>

/* Without a form for vectors, the scalar one goes lane by lane. SAME takes it as it is. Intrinsics
   are for floats: those of `x86` at any width, those of `avx` up to 32 bytes. */
typedef struct {
  const char *scalar, *vector, *x86, *avx;
} forms;

static const char SAME[] = "";

static const forms operations[OPCODE_COUNT] = {
    [OP_LOAD] = {"*(const $T_at *)($0 + $v)", SAME},
    [OP_STORE] = {"*($T_at *)($0 + $v) = $1", SAME},
    [OP_CONVERT] = {"($T)$0", "__builtin_convertvector($0, $T)"},
    [OP_BITCAST] = {"BITS($T, $0)", "($T)$0"},
    [OP_NEGATE] = {"-$0", SAME},
    [OP_NOT] = {"~$0", SAME},
    [OP_ABS] = {"$0 < 0 ? -$0 : $0", "BLEND($M, $0 < 0, -$0, $0)"},
    [OP_SQRT] = {"__builtin_sqrt$f($0)", .x86 = "$xsqrt$X($0)"},
    [OP_FLOOR] = {"__builtin_floor$f($0)", .avx = "$xround$X($0, _MM_FROUND_FLOOR)"},
    [OP_CEIL] = {"__builtin_ceil$f($0)", .avx = "$xround$X($0, _MM_FROUND_CEIL)"},
    [OP_TRUNC] = {"__builtin_trunc$f($0)", .avx = "$xround$X($0, _MM_FROUND_TRUNC)"},
    [OP_RINT] = {"__builtin_rint$f($0)", .avx = "$xround$X($0, _MM_FROUND_RINT)"},
    [OP_ADD] = {"$0 + $1", SAME},
    [OP_SUBTRACT] = {"$0 - $1", SAME},
    [OP_MULTIPLY] = {"$0 * $1", SAME},
    [OP_DIVIDE] = {"$0 / $1", SAME},
    [OP_REMAINDER] = {"$0 % $1", SAME},
    [OP_MIN] = {"$0 < $1 ? $0 : $1", "BLEND($M, $0 < $1, $0, $1)"},
    [OP_MAX] = {"$0 > $1 ? $0 : $1", "BLEND($M, $0 > $1, $0, $1)"},
    [OP_AND] = {"$0 & $1", SAME},
    [OP_OR] = {"$0 | $1", SAME},
    [OP_XOR] = {"$0 ^ $1", SAME},
    [OP_SHIFT_LEFT] = {"$0 << $1", "$0 << ($E)$1"},
    [OP_SHIFT_RIGHT] = {"$0 >> $1", "$0 >> ($E)$1"},
    [OP_COPYSIGN] = {"__builtin_copysign$f($0, $1)", "BLEND($M, -($T){0}, $1, $0)"},
    [OP_LESS] = {"$0 < $1", "($T)($0 < $1)"},
    [OP_LESS_EQUAL] = {"$0 <= $1", "($T)($0 <= $1)"},
    [OP_EQUAL] = {"$0 == $1", "($T)($0 == $1)"},
    [OP_NOT_EQUAL] = {"$0 != $1", "($T)($0 != $1)"},
    [OP_SELECT] = {"$0 ? $1 : $2", "BLEND($M, $0, $1, $2)"},
};

static const forms products[] = {
    {"__builtin_fma$f($0, $1, $2)", .x86 = "$xfmadd$X($0, $1, $2)"},
    [FMA_NEGATES_PRODUCT] = {"__builtin_fma$f(-$0, $1, $2)", .x86 = "$xfnmadd$X($0, $1, $2)"},
    [FMA_NEGATES_ADDEND] = {"__builtin_fma$f($0, $1, -$2)", .x86 = "$xfmsub$X($0, $1, $2)"},
};

static const forms kinds[K_RETURN + 1] = {
    [K_GET] = {"v$v", SAME},
    [K_SET] = {"v$v = $0", SAME},
    [K_HIDDEN] = {"HIDDEN($0)"},
    [K_STATIC] = {"(char *)&kept_$s"},
    [K_SYMBOL] = {"({ extern char $s[]; $s; })"},
    [K_OFFSET] = {"$0 + $1"},
    [K_SPLAT] = {NULL, "($T){$i}"},
    [K_BUILD] = {NULL, "($T){$i}"},
    [K_EXTRACT] = {"$0[$v]", "((const $T_at *)&$0)[$v]"},
    [K_SHUFFLE] = {NULL, "__builtin_shuffle($0, $1, ($M){$p})"},
    [K_PRODUCT] = {"PRODUCT($v, $i)"},
    [K_RESIZE] = {NULL, "__builtin_convertvector($0, $T)"},
    [K_ANY] = {"ANY($0)"},
    [K_PREFETCH] = {"__builtin_prefetch($0 + $v)"},
    [K_EXCHANGE] = {"__atomic_exchange_n((i64 *)$0, $1, __ATOMIC_ACQ_REL)"},
    [K_LIBRARY] = {"($T)$s($i)"},
    [K_VERSION] = {"version_$v(inputs, ticket)"},
    [K_RETURN] = {"return $0"},
};

static bool has_vector(const kernel *k, const instruction *i, int which) {
  return kernel_lanes(k, i->op.arg[which]) > 1;
}

static forms operation_forms(const kernel *k, const instruction *i) {
  const op *o = &i->op;
  switch (o->code) {
  case OP_INPUT:
    return (forms){.scalar = o->value == k->nest->inputs.count ? "ticket"
                                                               : "*(const $T_at *)&inputs[$v]"};
  case OP_CALL:
    return (forms){.scalar = arena_printf(k->arena, "__builtin_%s(%s)",
                                          k->nest->functions.at[o->value].name,
                                          o->arg[1] == NO_OP ? "$0" : "$0, $1")};
  case OP_FMA:
    return products[o->value];
  case OP_LOAD:
    return o->guard == NO_OP ? operations[o->code]
                             : (forms){.scalar = "$g ? ((const $E_at *)($0 + $v))[lane] : 0",
                                       .avx = "$xmaskload$X(($E *)($0 + $v), (__m$wi)$g)"};
  case OP_STORE:
    return o->guard == NO_OP ? operations[o->code]
                             : (forms){.scalar = "if ($g) (($E_at *)($0 + $v))[lane] = $1",
                                       .avx = "$xmaskstore$X(($E *)($0 + $v), (__m$wi)$g, $1)"};
  case OP_NOT:
    return o->type == T_BOOL ? (forms){"!$0", .vector = "~$0"} : operations[o->code];
  case OP_ABS:
    return scalar_is_float(o->type)
               ? (forms){"__builtin_fabs$f($0)", .vector = "($T)(($M)$0 & ~($M)(-($T){0}))"}
               : operations[o->code];
  case OP_SELECT:
    return has_vector(k, i, 0) ? operations[o->code]
                               : (forms){operations[o->code].scalar, .vector = SAME};
  case OP_SHIFT_LEFT:
  case OP_SHIFT_RIGHT:
    return has_vector(k, i, 1) ? (forms){.scalar = operations[o->code].scalar}
                               : operations[o->code];
  default:
    return operations[o->code];
  }
}

print_form print_form_of(const kernel *k, const instruction *i) {
  enum { NARROWEST_INTRINSIC = 16, AVX_BYTES = 32 };
  forms own = i->kind == K_OP ? operation_forms(k, i) : kinds[i->kind];
  if (i->kind == K_BUILD && i->items.count < i->lanes)
    own.vector = "((union { __typeof__($0) halves[2]; $T whole; }){{$i}}).whole";
  int bytes = i->lanes * scalar_bytes(i->op.type);
  if (i->lanes == 1 || own.vector == SAME)
    return (print_form){own.scalar, false};
  const char *intrinsic =
      k->machine->masked_bytes && bytes <= AVX_BYTES ? own.avx ?: own.x86 : own.x86;
  if (intrinsic && scalar_is_float(i->op.type) && strcmp(k->machine->name, "neon") != 0 &&
      bytes >= NARROWEST_INTRINSIC && bytes <= k->machine->vector_bytes)
    return (print_form){intrinsic, false};
  return own.vector ? (print_form){own.vector, false} : (print_form){own.scalar, true};
}

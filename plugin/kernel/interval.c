/* Bounds on an index that is wrapped or clamped, from those of the counters. */
#include "kernel/guard.h"

#include "base/number.h"

/* Past any memory, yet small enough to be added up. Half of it already counts as unknown. */
static const long far = 1L << 57;

static span between(kernel *k, long low, long high) {
  return (span){kernel_long(k, low), kernel_long(k, high), kernel_true(k)};
}

static span span_if(kernel *k, int condition, span yes, span no) {
  return (span){kernel_select(k, condition, yes.low, no.low),
                kernel_select(k, condition, yes.high, no.high), yes.live};
}

/* What may have wrapped around can be any value of its type. */
static span settled(kernel *k, span s, int is_exact, scalar type) {
  long low = greater(scalar_lowest(type), -far / 2);
  long high = lesser(scalar_highest(type), far / 2);
  bool wide = scalar_bytes(type) == sizeof(long);
  return span_if(k, kernel_and(k, is_exact, guard_is_within(k, s, low, high)), s,
                 wide ? between(k, -far, far) : between(k, low, high));
}

static span hull_of(kernel *k, span a, span b) {
  return (span){kernel_binary(k, OP_MIN, a.low, b.low), kernel_binary(k, OP_MAX, a.high, b.high),
                a.live};
}

static span product_of(kernel *k, span a, span b, scalar type) {
  const long most = 1L << 31;
  int small = kernel_and(k, guard_is_within(k, a, -most, most), guard_is_within(k, b, -most, most));
  return settled(k, hull_of(k, guard_scaled(k, a, b.low), guard_scaled(k, a, b.high)), small, type);
}

static span remainder_of(kernel *k, span a, span b, scalar type) {
  int most = kernel_add_constant(k, b.high, -1);
  int zero = kernel_long(k, 0);
  int rises = scalar_is_signed(type) ? kernel_at_most(k, zero, a.low) : kernel_true(k);
  span s = {kernel_select(k, rises, zero, kernel_subtract(k, zero, most)), most, a.live};
  return settled(k, s, kernel_at_most(k, zero, b.low), type);
}

/* A negative bound stands for a large number in the widest unsigned type. */
static int are_ordered(kernel *k, span a, span b, scalar type) {
  return type == T_U64
             ? kernel_at_most(k, kernel_long(k, 0), kernel_binary(k, OP_MIN, a.low, b.low))
             : kernel_true(k);
}

static span combined(kernel *k, const op *o, span a, span b) {
  int exact = kernel_true(k);
  switch (o->code) {
  case OP_MULTIPLY:
    return product_of(k, a, b, o->type);
  case OP_REMAINDER:
    return remainder_of(k, a, b, o->type);
  case OP_SUBTRACT:
    b = (span){b.high, b.low, b.live};
    break;
  case OP_AND:
    return settled(k, (span){kernel_long(k, 0), b.high, b.live},
                   kernel_at_most(k, kernel_long(k, 0), b.low), o->type);
  case OP_MIN:
  case OP_MAX:
    exact = are_ordered(k, a, b, o->type);
    break;
  default:
    break;
  }
  span s = {kernel_binary(k, o->code, a.low, b.low), kernel_binary(k, o->code, a.high, b.high),
            a.live};
  return settled(k, s, exact, o->type);
}

/* An arm of a choice that is also a side of its comparison is bounded by the other side. */
static span arm_of(lowering *l, const domain *where, const statement *s, const op *choice,
                   bool holds) {
  kernel *k = l->k;
  int arm = choice->arg[2 - holds];
  span own = guard_interval(l, where, s, arm);
  const op *test = footprint_bounding_test(s, choice, arm, &holds);
  if (!test)
    return own;
  span other = guard_interval(l, where, s, test->arg[arm == test->arg[0]]);
  long gap = (test->code == OP_LESS) == holds;
  span bounded = own;
  if ((arm == test->arg[0]) == holds)
    bounded.high = kernel_binary(k, OP_MIN, own.high, kernel_add_constant(k, other.high, -gap));
  else
    bounded.low = kernel_binary(k, OP_MAX, own.low, kernel_add_constant(k, other.low, gap));
  return settled(k, bounded, are_ordered(k, own, other, choice->type), choice->type);
}

span guard_interval(lowering *l, const domain *where, const statement *s, int at) {
  kernel *k = l->k;
  const op *o = &s->ops.at[at];
  if (o->code == OP_SELECT) {
    span yes = arm_of(l, where, s, o, true);
    return hull_of(k, yes, arm_of(l, where, s, o, false));
  }
  if (o->code == OP_ADD && s->ops.at[o->arg[1]].code == OP_CONSTANT) {
    /* Unsigned types subtract by adding a large number. */
    long amount =
        scalar_wrap(scalar_integer(scalar_bytes(o->type), true), s->ops.at[o->arg[1]].value);
    return combined(k, o, guard_interval(l, where, s, o->arg[0]),
                    settled(k, between(k, amount, amount), kernel_true(k), T_I64));
  }
  if (o->arg[1] != NO_OP) {
    bool swaps = o->code == OP_AND && s->ops.at[o->arg[0]].code == OP_INVARIANT;
    span a = guard_interval(l, where, s, o->arg[swaps]);
    return combined(k, o, a, guard_interval(l, where, s, o->arg[!swaps]));
  }
  span own = between(k, o->value, o->value);
  if (o->code == OP_INVARIANT)
    own.low = own.high = kernel_unary(k, OP_CONVERT, T_I64, lower_invariant(l, (int)o->value));
  else if (o->code == OP_INDEX)
    own = lower_range(l, where, s->indices.at[o->value], &(variable_list){0});
  else if (o->code == OP_CONVERT)
    own = guard_interval(l, where, s, o->arg[0]);
  return settled(k, own, kernel_true(k), o->type);
}

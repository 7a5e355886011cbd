/* Values that come round again, as those that choose the buffers of a time loop do. */
#include "lift/lifter.h"

enum { LONGEST_PERIOD = 4, DEEPEST = 6 };

static affine remainder_of(nest *n, affine e, long divisor) {
  return affine_add(e, -divisor, nest_floor(n, e, divisor));
}

/* One of two invariants, by a bit. Both are given from the same one, whichever comes first, so that
   two buffers become the two planes of one array. */
static poly chosen_by(lifter *l, affine bit, int if_clear, int if_set) {
  nest *n = l->nest;
  int from = lift_invariant(l, if_clear);
  int to = lift_invariant(l, if_set);
  if (from == NO_OP || to == NO_OP)
    return poly_broken();
  if (from > to)
    return chosen_by(l, affine_subtract(affine_constant(1), bit), if_set, if_clear);
  poly start = lift_poly(l, if_clear);
  poly gap = poly_add(l->arena, lift_poly(l, if_set), -1, start);
  if (start.base != NO_ATOM || !poly_is_constant(&gap, &(long){0})) {
    op_graph *g = &n->invariants;
    gap = poly_atom(
        n, nest_parameter(n, graph_apply(g, OP_SUBTRACT, T_I64, graph_convert(g, T_I64, to),
                                         graph_convert(g, T_I64, from))));
  }
  return poly_add(l->arena, start, 1, poly_multiply(l->arena, gap, poly_from_affine(n, bit)));
}

/* An operation's value if the carry's is `given`; a constant if that decides it. */
static op value_given(const lifter *l, int at, int carry, op given, int depth) {
  op o = at == carry ? given : lift_op(l, at)->op;
  op values[OP_ARGUMENTS];
  const op *arguments[OP_ARGUMENTS] = {0};
  if (!depth || !opcode_is_arithmetic(o.code))
    return o;
  for (int i = 0; i < OP_ARGUMENTS && o.arg[i] != NO_OP; i++) {
    values[i] = value_given(l, o.arg[i], carry, given, depth - 1);
    arguments[i] = &values[i];
    if (values[i].code != OP_CONSTANT)
      return o;
  }
  int same = op_simplify(&o, arguments);
  for (int i = 0; same != NO_OP && i < OP_ARGUMENTS; i++)
    if (o.arg[i] == same)
      return values[i];
  return o;
}

/* As `now = 1 - now` and `now = (now + 1) % 3` do. */
static affine cycle_of_constants(lifter *l, int carry, affine iteration) {
  const op *o = &lift_op(l, carry)->op;
  op value = lift_op(l, o->arg[0])->op;
  long seen[LONGEST_PERIOD];
  int period = 0;
  while (value.code == OP_CONSTANT && value.value >= 0 && value.value <= LONGEST_PERIOD &&
         period < LONGEST_PERIOD && (!period || value.value != seen[0])) {
    seen[period++] = value.value;
    value = value_given(l, o->arg[1], carry, value, DEEPEST);
  }
  if (period < 2 || value.code != OP_CONSTANT || value.value != seen[0])
    return (affine){.broken = true};
  if (period == 2)
    return affine_add(affine_constant(seen[0]), seen[1] - seen[0],
                      remainder_of(l->nest, iteration, 2));
  affine counted = remainder_of(l->nest, affine_offset(iteration, seen[0]), period);
  for (int turn = 0; turn < period; turn++)
    counted.broken |= seen[turn] != (seen[0] + turn) % period;
  return counted;
}

poly lift_periodic_carry(lifter *l, int carry, affine iteration) {
  const op *o = &lift_op(l, carry)->op;
  const op *partner = &lift_op(l, o->arg[1])->op;
  if (partner->code == OP_CARRY && partner->arg[1] == carry && partner != o)
    return chosen_by(l, remainder_of(l->nest, iteration, 2), o->arg[0], partner->arg[0]);
  return poly_from_affine(l->nest, cycle_of_constants(l, carry, iteration));
}

/* Whether it is the remainder of a varying number by two, or one less that. */
static bool is_bit(nest *n, const poly *p) {
  affine e = poly_to_affine(n, p);
  for (int i = 0; i < e.count && !e.broken; i++) {
    nest_variable v = n->variables.at[e.variable[i]];
    if (v.kind != VARIABLE_FLOOR || nest_is_invariant(n, &v.numerator))
      continue;
    return solver_implies(n, &(domain){0}, e) &&
           solver_implies(n, &(domain){0}, affine_subtract(affine_constant(1), e));
  }
  return false;
}

static poly flipped(lifter *l, poly bit) {
  return poly_add(l->arena, poly_constant(l->arena, 1), -1, bit);
}

/* A test of such a bit, or the bit flipped, as 0 or 1. */
static poly bit_of(lifter *l, int at) {
  const op *o = &lift_op(l, at)->op;
  if (o->code == OP_NOT && o->type == T_BOOL)
    return flipped(l, bit_of(l, o->arg[0]));
  if (o->code != OP_EQUAL && o->code != OP_NOT_EQUAL && o->code != OP_XOR)
    return poly_broken();
  const op *other = &lift_op(l, o->arg[1])->op;
  if (other->code != OP_CONSTANT || !scalar_is_integer(other->type) || other->value & ~1L)
    return poly_broken();
  poly bit = lift_poly(l, o->arg[0]);
  if (!is_bit(l->nest, &bit))
    return poly_broken();
  return (o->code == OP_EQUAL) == other->value ? bit : flipped(l, bit);
}

poly lift_by_parity(lifter *l, int at) {
  const op *o = &lift_op(l, at)->op;
  poly bit = bit_of(l, o->code == OP_XOR ? at : o->arg[0]);
  if (bit.broken || o->code != OP_SELECT) {
    bit.exact = true;
    return bit;
  }
  return poly_needing(l->arena, chosen_by(l, poly_to_affine(l->nest, &bit), o->arg[2], o->arg[1]),
                      &bit);
}

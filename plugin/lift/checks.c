/* Tests that lead to an error or to a call which was left out. The guard finds beforehand that none
   will, and does so before it makes any load that they protect. */
#include "lift/lifter.h"

#include <limits.h>

bool lift_assume_invariant(nest *n, int condition, bool truth) {
  op known = n->invariants.ops.at[condition];
  if (known.code == OP_CONSTANT && (known.value != 0) == truth)
    return true;
  assumption holds = {.low = truth ? 1 : LONG_MIN, .high = truth ? LONG_MAX : 0};
  PUSH(n->arena, holds.terms,
       (range_term){graph_convert(&n->invariants, T_I64, condition), affine_constant(1)});
  PUSH(n->arena, n->assumptions, holds);
  return known.code != OP_CONSTANT;
}

static bool require_comparison(lifter *l, int mark, const op *o, bool truth) {
  bool is_equation = o->code == (truth ? OP_EQUAL : OP_NOT_EQUAL);
  if ((!is_equation && o->code != OP_LESS && o->code != OP_LESS_EQUAL) ||
      !scalar_is_integer(lift_op(l, o->arg[0])->op.type))
    return false;
  bool is_strict = !is_equation && (o->code == OP_LESS) == truth;
  lift_loops_around(l, mark);
  poly low = lift_exact_poly(l, o->arg[!truth]);
  poly gap = poly_add(l->arena, lift_exact_poly(l, o->arg[truth]), -1, low);
  gap = poly_add(l->arena, gap, -1, poly_constant(l->arena, is_strict));
  if (gap.broken || poly_has_data(&gap))
    return false;
  lift_require(l, mark, gap, is_equation ? 0 : LONG_MAX);
  return true;
}

static bool require(lifter *l, int mark, int at, bool truth) {
  const op *o = &lift_op(l, at)->op;
  if (o->code == OP_NOT)
    return require(l, mark, o->arg[0], !truth);
  if (o->code == (truth ? OP_AND : OP_OR))
    return require(l, mark, o->arg[0], truth) && require(l, mark, o->arg[1], truth);
  int invariant = lift_invariant(l, at);
  return invariant != NO_OP ? lift_assume_invariant(l->nest, invariant, truth)
                            : require_comparison(l, mark, o, truth);
}

static void check(lifter *l, int mark) {
  const source_op *o = lift_op(l, mark);
  if (!require(l, mark, o->op.code == OP_CONSTANT ? mark : o->op.arg[0], true))
    lift_refuse(l, o->line,
                "a test that cannot be made before the nest leads to an error, or to a call that "
                "cmic cannot see into; move it out of the nest");
  l->nest->guessed |= o->op.guard != NO_OP;
  l->checks = l->nest->assumptions.count;
}

bool lift_checks(lifter *l, int end) {
  if (l->checking)
    return end <= l->unchecked;
  l->checking = true;
  for (; l->unchecked < end && !l->refusal.text; l->unchecked++)
    if (lift_op(l, l->unchecked)->assumed)
      check(l, l->unchecked);
  l->checking = false;
  return true;
}

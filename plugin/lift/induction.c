/* Carried integers and pointers whose value follows from the loop's counter. */
#include "lift/lifter.h"

typedef struct {
  lifter *lifter;
  int carry;
  bool literal;
} search;

static poly distance_from_carry(const search *s, int at);

/* How far a carry advances in the whole of its loop, if that is the same each time. */
static poly advance_of_loop(lifter *l, int carry) {
  const loop_facts *loop = lift_loop(l, lift_op(l, carry)->loop);
  poly step = lift_step(l, carry, false);
  poly trips = poly_from_affine(l->nest, affine_subtract(loop->exit, loop->first));
  poly advance = poly_multiply(l->arena, step, trips);
  if (loop->progress != DONE || !poly_is_invariant(&advance))
    return poly_broken();
  lift_assume(l, &loop->entered, affine_subtract(loop->exit, loop->first));
  advance.exact = step.exact;
  return advance;
}

static poly plus(const search *s, int chain, long sign, poly added, bool no_wrap) {
  if (!poly_is_invariant(&added))
    return poly_broken();
  poly before = distance_from_carry(s, chain);
  poly sum = poly_add(s->lifter->arena, before, sign, added);
  sum.exact = before.exact && added.exact && no_wrap;
  return sum;
}

/* Whether a chain of additions and conversions leads from `at` back to the carry. */
static bool leads_to_carry(const search *s, int at, int depth) {
  const op *o = &lift_op(s->lifter, at)->op;
  if (at <= s->carry || !depth)
    return at == s->carry;
  if (o->code == OP_ADD && leads_to_carry(s, o->arg[1], depth - 1))
    return true;
  return (o->code == OP_ADD || o->code == OP_SUBTRACT || o->code == OP_CONVERT ||
          o->code == OP_EXIT || o->code == OP_CARRY) &&
         leads_to_carry(s, o->arg[0], depth - 1);
}

static poly distance_from_carry(const search *s, int at) {
  enum { LONGEST_CHAIN = 16 };
  lifter *l = s->lifter;
  const source_op *o = lift_op(l, at);
  if (at == s->carry)
    return poly_constant(l->arena, 0);
  if (!scalar_is_integer(o->op.type) || !leads_to_carry(s, at, LONGEST_CHAIN) ||
      scalar_bytes(o->op.type) < scalar_bytes(lift_op(l, s->carry)->op.type))
    return poly_broken();
  const int *arg = o->op.arg;
  if (o->op.code == OP_ADD || o->op.code == OP_SUBTRACT) {
    int chain = leads_to_carry(s, arg[0], LONGEST_CHAIN) ? 0 : 1;
    if (leads_to_carry(s, arg[1 - chain], LONGEST_CHAIN) ||
        (s->literal && lift_op(l, arg[1 - chain])->op.code != OP_CONSTANT))
      return poly_broken();
    return plus(s, arg[chain], o->op.code == OP_ADD ? 1 : -1, lift_poly(l, arg[1 - chain]),
                o->no_wrap);
  }
  if (o->op.code == OP_CONVERT)
    return plus(s, arg[0], 1, poly_constant(l->arena, 0), false);
  if (o->op.code != OP_EXIT || s->literal)
    return poly_broken();
  const source_op *inner = lift_op(l, arg[0]);
  if (inner->op.code != OP_CARRY)
    return poly_broken();
  return plus(s, inner->op.arg[0], 1, advance_of_loop(l, arg[0]), true);
}

poly lift_step(lifter *l, int carry, bool literal) {
  const op *o = &lift_op(l, carry)->op;
  if (!scalar_is_integer(o->type))
    return poly_broken();
  poly step = distance_from_carry(&(search){l, carry, literal}, o->arg[1]);
  step.base = NO_ATOM;
  return step;
}

poly lift_carry_poly(lifter *l, int carry) {
  const source_op *o = lift_op(l, carry);
  const loop_facts *loop = lift_loop(l, o->loop);
  affine counter = affine_variable(loop->counter);
  affine iteration = affine_subtract(counter, loop->first);
  poly step = lift_step(l, carry, false);
  if (step.broken)
    return lift_periodic_carry(l, carry, iteration);
  bool is_signed = scalar_is_signed(o->op.type);
  if (carry == loop->control) {
    poly p = poly_from_affine(l->nest, affine_scale(counter, loop->sign));
    p.exact = is_signed && step.exact;
    return poly_needing(l->arena, p, &step);
  }
  poly start = lift_poly(l, o->op.arg[0]);
  poly p = poly_add(l->arena, start, 1,
                    poly_multiply(l->arena, step, poly_from_affine(l->nest, iteration)));
  p.exact = start.exact && step.exact;
  return p;
}

poly lift_exit_poly(lifter *l, int at) {
  int inside = lift_op(l, at)->op.arg[0];
  int ended = lift_op(l, inside)->loop;
  const loop_facts *loop = lift_loop(l, ended);
  poly p = lift_poly(l, inside);
  poly last = poly_needing(l->arena, poly_constant(l->arena, 0), &p);
  EACH (m, p.terms) {
    monomial fixed = *m;
    fixed.moving = NO_ATOM;
    poly moving = poly_constant(l->arena, 1);
    if (m->moving >= DATA_ATOM) {
      moving = poly_atom(l->nest, m->moving);
      moving.broken = source_encloses(l->source, ended, lift_op(l, m->moving - DATA_ATOM)->loop);
    } else if (m->moving != NO_ATOM) {
      moving = poly_from_affine(
          l->nest, nest_substitute(l->nest, affine_variable(m->moving), loop->counter, loop->exit));
    }
    last = poly_add(l->arena, last, 1, poly_multiply(l->arena, poly_term(l->arena, fixed), moving));
  }
  affine trips = affine_subtract(loop->exit, loop->first);
  if (loop->progress != DONE || trips.broken || last.broken)
    return poly_broken();
  lift_assume(l, &loop->entered, trips);
  last.exact = p.exact;
  last.base = p.base;
  return last;
}

bool lift_has_formula(lifter *l, int at) {
  if (!scalar_is_integer(lift_op(l, at)->op.type))
    return false;
  poly p = lift_poly(l, at);
  EACH (m, p.terms)
    if (m->moving == DATA_ATOM + at)
      return false;
  return true;
}

affine lift_delayed(lifter *l, int at) {
  const source_op *o = lift_op(l, at);
  if (o->op.code != OP_CARRY || !scalar_is_integer(o->op.type) || lift_has_formula(l, at))
    return (affine){.broken = true};
  const loop_facts *loop = lift_loop(l, o->loop);
  poly next = lift_poly(l, o->op.arg[1]);
  affine later = nest_substitute(l->nest, poly_to_affine(l->nest, &next), loop->counter,
                                 affine_offset(affine_variable(loop->counter), -1));
  later.broken |= loop->first.broken || o->pointer || !nest_uses(l->nest, &later, loop->counter);
  if (!later.broken)
    lift_rely_on(l, &next);
  return later;
}

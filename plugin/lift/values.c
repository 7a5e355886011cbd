/* Integer values as polynomials, and the assumptions against wrap-around that this takes. */
#include "lift/lifter.h"

#include "base/number.h"

#include <limits.h>

/* Larger factors in narrow arithmetic belong to hashes, which are meant to wrap. */
static const long largest_narrow_factor = 1L << 24;

poly lift_data_atom(lifter *l, int at) {
  poly p = poly_atom(l->nest, DATA_ATOM + at);
  p.base = lift_op(l, at)->pointer ? DATA_ATOM + at : NO_ATOM;
  return p;
}

static poly needing(lifter *l, poly p, int at, poly value, long low, long high) {
  PUSH(l->arena, l->needs, (need){.at = at, .value = value, .low = low, .high = high});
  poly own = {0};
  PUSH(l->arena, own.needs, l->needs.count - 1);
  return poly_needing(l->arena, poly_needing(l->arena, p, &value), &own);
}

static void name_parameter(lifter *l, int variable, const char *name) {
  while (l->parameter_names.count <= variable)
    PUSH(l->arena, l->parameter_names, NULL);
  if (name)
    l->parameter_names.at[variable] = name;
}

/* The operation as a whole: a parameter if it is invariant, and data if not. */
static poly opaque(lifter *l, int at) {
  const source_op *o = lift_op(l, at);
  int invariant = lift_invariant(l, at);
  if (invariant == NO_OP)
    return lift_data_atom(l, at);
  int variable = nest_parameter(l->nest, invariant);
  name_parameter(l, variable, o->name);
  poly p = poly_atom(l->nest, variable);
  p.base = o->pointer ? variable : NO_ATOM;
  p.exact = o->op.type != T_U64;
  if (o->expected)
    return needing(l, poly_constant(l->arena, o->expected), at, p, o->expected, o->expected);
  return p;
}

poly lift_exact_poly(lifter *l, int at) {
  const op *o = &lift_op(l, at)->op;
  poly p = lift_poly(l, at);
  if (p.exact)
    return p;
  if (o->code == OP_CONSTANT && o->value >= 0)
    return poly_constant(l->arena, o->value);
  if (poly_has_data(&p) || o->code == OP_CONSTANT)
    return lift_data_atom(l, at);
  bool wide = scalar_bytes(o->type) == sizeof(long);
  if (o->type != T_I64)
    p = needing(l, p, at, p, scalar_lowest(o->type), wide ? LONG_MAX : scalar_highest(o->type));
  p.exact = true;
  return p;
}

static poly constant(lifter *l, const op *o) {
  long nearest = o->type == T_BOOL
                     ? o->value
                     : scalar_wrap(scalar_integer(scalar_bytes(o->type), true), o->value);
  poly p = poly_constant(l->arena, nearest);
  p.exact = nearest >= 0 || scalar_is_signed(o->type);
  return p;
}

static poly conversion(lifter *l, int at) {
  const op *o = &lift_op(l, at)->op;
  scalar from = lift_op(l, o->arg[0])->op.type;
  if (!scalar_is_integer(from))
    return lift_by_parity(l, at);
  if (scalar_bytes(o->type) > scalar_bytes(from)) {
    poly p = lift_exact_poly(l, o->arg[0]);
    p.exact = scalar_is_signed(o->type) || !scalar_is_signed(from);
    return p;
  }
  poly p = lift_poly(l, o->arg[0]);
  p.exact = false;
  return scalar_bytes(o->type) < (int)sizeof(int) && poly_is_invariant(&p) ? opaque(l, at) : p;
}

static poly arithmetic(lifter *l, int at) {
  const source_op *s = lift_op(l, at);
  const op *o = &s->op;
  arena *a = l->arena;
  poly x = lift_poly(l, o->arg[0]);
  if (o->code == OP_SUBTRACT && poly_has_data(&x) && lift_invariant(l, at) != NO_OP)
    return opaque(l, at);
  poly y =
      o->arg[1] == NO_OP ? poly_constant(a, o->code == OP_NOT ? -1 : 0) : lift_poly(l, o->arg[1]);
  poly p = o->code == OP_MULTIPLY   ? poly_multiply(a, x, y)
           : o->code == OP_ADD      ? poly_add(a, x, 1, y)
           : o->code == OP_SUBTRACT ? poly_add(a, x, -1, y)
                                    : poly_add(a, y, -1, x);
  p.exact = (s->no_wrap || (o->code == OP_NOT && scalar_is_signed(o->type))) && x.exact && y.exact;
  EACH (m, p.terms)
    p.broken |= !p.exact && scalar_bytes(o->type) < (int)sizeof(long) &&
                (m->degree || m->moving != NO_ATOM) && labs(m->factor) > largest_narrow_factor;
  return p;
}

static poly floor_of(lifter *l, poly p, long divisor) {
  poly quotient =
      poly_from_affine(l->nest, nest_floor(l->nest, poly_to_affine(l->nest, &p), divisor));
  return poly_needing(l->arena, quotient, &p);
}

static poly modulo(lifter *l, poly p, long divisor) {
  poly rest = poly_add(l->arena, p, -divisor, floor_of(l, p, divisor));
  rest.exact = true;
  rest.base = NO_ATOM;
  return rest;
}

/* Shifts, masks, quotients and remainders by a positive constant. */
static poly by_constant(lifter *l, int at, long by) {
  enum { LONGEST_SHIFT = 32 };
  const op *o = &lift_op(l, at)->op;
  bool shifts = o->code == OP_SHIFT_LEFT || o->code == OP_SHIFT_RIGHT;
  if (by <= 0 || by > (shifts ? LONGEST_SHIFT : INT_MAX) || (o->code == OP_AND && (by & (by + 1))))
    return opaque(l, at);
  if (o->code == OP_SHIFT_LEFT)
    return poly_scale(l->arena, lift_poly(l, o->arg[0]), 1L << by);
  long divisor = shifts ? 1L << by : by + (o->code == OP_AND);
  poly x = o->code == OP_AND ? lift_poly(l, o->arg[0]) : lift_exact_poly(l, o->arg[0]);
  bool divides = o->code == OP_DIVIDE || o->code == OP_SHIFT_RIGHT;
  if (divides && poly_divide(l->arena, &x, divisor))
    return x;
  if (poly_is_invariant(&x))
    return opaque(l, at);
  if (!shifts && o->code != OP_AND && scalar_is_signed(o->type))
    x = needing(l, x, at, x, 0, LONG_MAX);
  return divides ? floor_of(l, x, divisor) : modulo(l, x, divisor);
}

/* GCC copies a computation into both arms of a branch when it threads jumps. */
static poly same_either_way(lifter *l, int at) {
  const op *o = &lift_op(l, at)->op;
  poly yes = lift_poly(l, o->arg[1]);
  poly no = lift_poly(l, o->arg[2]);
  poly gap = poly_add(l->arena, yes, -1, no);
  if (gap.broken || gap.terms.count || yes.exact != no.exact || poly_has_data(&yes))
    return lift_by_parity(l, at);
  return poly_needing(l->arena, yes, &no);
}

static poly find_poly(lifter *l, int at) {
  const source_op *s = lift_op(l, at);
  const op *o = &s->op;
  if (o->code == OP_CONSTANT)
    return constant(l, o);
  if (o->type == T_BOOL || s->expected || (s->member_array && lift_invariant(l, at) != NO_OP))
    return opaque(l, at);
  switch (o->code) {
  case OP_CARRY:
    return lift_carry_poly(l, at);
  case OP_EXIT:
    return lift_exit_poly(l, at);
  case OP_CONVERT:
    return conversion(l, at);
  case OP_SELECT:
    return same_either_way(l, at);
  case OP_XOR:
    return lift_by_parity(l, at);
  case OP_ADD:
  case OP_SUBTRACT:
  case OP_MULTIPLY:
  case OP_NEGATE:
  case OP_NOT:
    return arithmetic(l, at);
  case OP_DIVIDE:
  case OP_REMAINDER:
  case OP_AND:
  case OP_SHIFT_LEFT:
  case OP_SHIFT_RIGHT: {
    const op *by = &lift_op(l, o->arg[1])->op;
    return by_constant(l, at, by->code == OP_CONSTANT ? by->value : 0);
  }
  default:
    return opaque(l, at);
  }
}

poly lift_poly(lifter *l, int at) {
  op_facts *facts = &l->ops[at];
  if (lift_op(l, at)->op.code == OP_CARRY) /* whose test may need this very polynomial */
    lift_loop(l, lift_op(l, at)->loop);
  if (facts->poly_progress == STARTED)
    return lift_data_atom(l, at);
  if (facts->poly_progress == UNSEEN) {
    facts->poly_progress = STARTED;
    poly p = find_poly(l, at);
    facts->poly = p.broken ? opaque(l, at) : p;
    facts->poly_progress = DONE;
  }
  return facts->poly;
}

void lift_rely_on(lifter *l, const poly *p) {
  EACH (number, p->needs)
    l->needs.at[*number].relied_on = true;
}

void lift_assume(lifter *l, const domain *where, affine nonnegative) {
  if (solver_implies(l->nest, where, nonnegative))
    return;
  assumption a = {.where = *where, .low = 0, .high = LONG_MAX};
  PUSH(l->arena, a.terms, (range_term){NO_OP, nonnegative});
  PUSH(l->arena, l->nest->assumptions, a);
}

static void add_term(lifter *l, assumption *a, int invariant, affine value) {
  EACH (term, a->terms)
    if (term->invariant == invariant) {
      term->value = affine_add(term->value, 1, value);
      return;
    }
  PUSH(l->arena, a->terms, (range_term){invariant, value});
}

/* Records a need over `where`, with `value` in the place of `counter`. */
static void record(lifter *l, const need *wanted, const domain *where, int counter, affine value) {
  nest *n = l->nest;
  assumption a = {.where = *where, .low = wanted->low, .high = wanted->high};
  EACH (m, wanted->value.terms) {
    bool scaled = m->moving != NO_ATOM && m->degree;
    monomial linear = *m;
    linear.degree = scaled ? 0 : m->degree;
    poly alone = poly_term(l->arena, linear);
    affine e = poly_to_affine(n, &alone);
    add_term(l, &a, scaled ? monomial_product(n, m) : NO_OP,
             counter == NO_VARIABLE ? e : nest_substitute(n, e, counter, value));
  }
  EACH (term, a.terms)
    if (term->value.broken)
      lift_refuse(l, lift_op(l, wanted->at)->line, "an index here may wrap around");
  PUSH(l->arena, n->assumptions, a);
}

bool lift_is_on_entry(lifter *l, int at, const poly *p) {
  const source_op *o = lift_op(l, at);
  const source_loop *loop = &l->source->loops.at[o->loop];
  const loop_facts *facts = &l->loops[o->loop];
  EACH (m, p->terms)
    if (facts->progress != UNSEEN && m->moving != NO_ATOM && m->moving < DATA_ATOM &&
        nest_uses(l->nest, (affine[]){affine_variable(m->moving)}, facts->counter))
      return false;
  return at < loop->test_end && o->op.guard == loop->guard;
}

/* A loop's test also runs once more than its body: at the first value, and after each iteration. */
static void record_need(lifter *l, need wanted) {
  const source_op *o = lift_op(l, wanted.at);
  const source_loop *loop = o->loop == TOP_LEVEL ? NULL : &l->source->loops.at[o->loop];
  bool exactly = false;
  bool is_in_test = loop && !loop->tests_last && wanted.at < loop->test_end;
  if (!loop || lift_is_on_entry(l, wanted.at, &wanted.value) ||
      (!is_in_test && poly_is_invariant(&wanted.value))) {
    domain where = lift_op_domain(l, wanted.at, &exactly);
    record(l, &wanted, &where, NO_VARIABLE, affine_constant(0));
    return;
  }
  const loop_facts *facts = lift_loop(l, o->loop);
  affine counter = affine_variable(facts->counter);
  domain where = domain_meet(l->arena, lift_loop_domain(l, o->loop), &(domain){0});
  if (!is_in_test) {
    if (o->op.guard != NO_OP)
      lift_conditions(l, o->op.guard, true, &where);
    record(l, &wanted, &where, NO_VARIABLE, counter);
    return;
  }
  record(l, &wanted, &where, facts->counter, affine_offset(counter, 1));
  if (!facts->first.broken || wanted.at != facts->control) /* else it is one of exact values */
    record(l, &wanted, &facts->entered, facts->counter, facts->first);
}

static bool record_once(lifter *l, int number) {
  if (l->needs.at[number].recorded)
    return false;
  l->needs.at[number].relied_on = l->needs.at[number].recorded = true;
  record_need(l, l->needs.at[number]);
  return true;
}

void lift_require(lifter *l, int at, poly value, long high) {
  poly all = needing(l, value, at, value, 0, high);
  EACH (number, all.needs)
    record_once(l, *number);
}

void lift_record_needs(lifter *l) {
  for (bool more = true; more;) {
    more = false;
    for (int i = 0; i < l->needs.count; i++)
      more |= l->needs.at[i].relied_on && record_once(l, i);
  }
}

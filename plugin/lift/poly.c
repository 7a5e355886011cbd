#include "lift/poly.h"

#include <string.h>

static const long largest_factor = 1L << 50;

static poly zero(void) { return (poly){.base = NO_ATOM, .exact = true}; }

poly poly_term(arena *a, monomial m) {
  poly p = zero();
  p.broken = m.factor > largest_factor || m.factor < -largest_factor;
  if (m.factor)
    PUSH(a, p.terms, m);
  return p;
}

poly poly_constant(arena *a, long value) {
  return poly_term(a, (monomial){.factor = value, .moving = NO_ATOM});
}

poly poly_broken(void) { return (poly){.broken = true, .base = NO_ATOM}; }

poly poly_atom(nest *n, int atom) {
  monomial m = {.factor = 1, .moving = atom};
  if (atom < DATA_ATOM && n->variables.at[atom].kind == VARIABLE_PARAMETER)
    m = (monomial){.factor = 1, .moving = NO_ATOM, .degree = 1, .parameters = {atom}};
  return poly_term(n->arena, m);
}

poly poly_from_affine(nest *n, affine e) {
  poly p = poly_constant(n->arena, e.constant);
  for (int i = 0; i < e.count; i++)
    p = poly_add(n->arena, p, e.factor[i], poly_atom(n, e.variable[i]));
  p.broken |= e.broken;
  p.exact = true;
  return p;
}

static int compare(const monomial *a, const monomial *b) {
  if (a->degree != b->degree)
    return b->degree - a->degree;
  for (int i = 0; i < a->degree; i++)
    if (a->parameters[i] != b->parameters[i])
      return b->parameters[i] - a->parameters[i];
  return b->moving - a->moving;
}

poly poly_needing(arena *a, poly p, const poly *other) {
  p.needs.room = p.needs.count;
  EACH (need, other->needs) {
    bool listed = false;
    EACH (known, p.needs)
      listed |= *known == *need;
    if (!listed)
      PUSH(a, p.needs, *need);
  }
  return p;
}

poly poly_add(arena *a, poly p, long factor, poly q) {
  poly sum = poly_needing(a, p, &q);
  sum.terms = zero().terms;
  sum.exact = false;
  sum.broken |= q.broken;
  if (q.base != NO_ATOM)
    sum.base = p.base == NO_ATOM && factor == 1 ? q.base : NO_ATOM;
  for (int i = 0, j = 0; i < p.terms.count || j < q.terms.count;) {
    int order = i == p.terms.count   ? 1
                : j == q.terms.count ? -1
                                     : compare(&p.terms.at[i], &q.terms.at[j]);
    monomial m = order <= 0 ? p.terms.at[i] : q.terms.at[j];
    __int128 total = (order <= 0 ? p.terms.at[i++].factor : 0) +
                     (order >= 0 ? (__int128)factor * q.terms.at[j++].factor : 0);
    m.factor = (long)total;
    if (total > largest_factor || total < -largest_factor || sum.terms.count == POLY_TERMS)
      sum.broken = true;
    else if (total)
      PUSH(a, sum.terms, m);
  }
  return sum;
}

poly poly_scale(arena *a, poly p, long factor) { return poly_add(a, zero(), factor, p); }

static bool multiply_atoms(monomial *m, const monomial *by) {
  if ((m->moving != NO_ATOM && by->moving != NO_ATOM) || m->degree + by->degree > POLY_DEGREE)
    return false;
  if (by->moving != NO_ATOM)
    m->moving = by->moving;
  for (int i = 0; i < by->degree; i++) {
    int at = m->degree++;
    for (; at > 0 && m->parameters[at - 1] < by->parameters[i]; at--)
      m->parameters[at] = m->parameters[at - 1];
    m->parameters[at] = by->parameters[i];
  }
  return true;
}

poly poly_multiply(arena *a, poly p, poly q) {
  poly product = poly_needing(a, poly_needing(a, zero(), &p), &q);
  product.broken = p.broken || q.broken;
  product.exact = false;
  EACH (left, p.terms)
    EACH (right, q.terms) {
      monomial m = *left;
      product.broken |= !multiply_atoms(&m, right);
      if (!product.broken)
        product = poly_add(a, product, right->factor, poly_term(a, m));
    }
  return product;
}

bool poly_divide(arena *a, poly *p, long divisor) {
  EACH (m, p->terms)
    if (m->factor % divisor)
      return false;
  CLONE_LIST(a, p->terms);
  EACH (m, p->terms)
    m->factor /= divisor;
  p->base = NO_ATOM;
  return true;
}

poly poly_coefficient(arena *a, const poly *p, int atom) {
  poly coefficient = zero();
  EACH (m, p->terms)
    if (m->moving == atom) {
      PUSH(a, coefficient.terms, *m);
      coefficient.terms.at[coefficient.terms.count - 1].moving = NO_ATOM;
    }
  return coefficient;
}

bool poly_has_data(const poly *p) {
  EACH (m, p->terms)
    if (m->moving >= DATA_ATOM)
      return true;
  return false;
}

bool poly_is_invariant(const poly *p) {
  EACH (m, p->terms)
    if (m->moving != NO_ATOM)
      return false;
  return !p->broken;
}

bool poly_is_constant(const poly *p, long *value) {
  *value = p->terms.count ? p->terms.at[0].factor : 0;
  return poly_is_invariant(p) && (!p->terms.count || p->terms.at[0].degree == 0);
}

int monomial_product(nest *n, const monomial *m) {
  int product = NO_OP;
  for (int i = 0; i < m->degree; i++) {
    int factor = graph_convert(&n->invariants, T_I64, n->variables.at[m->parameters[i]].invariant);
    product = i ? graph_apply(&n->invariants, OP_MULTIPLY, T_I64, product, factor) : factor;
  }
  return product;
}

int poly_invariant(nest *n, const poly *p) {
  op_graph *g = &n->invariants;
  int sum = graph_constant(g, T_I64, 0);
  EACH (m, p->terms) {
    int term = graph_constant(g, T_I64, m->factor);
    if (m->degree)
      term = graph_apply(g, OP_MULTIPLY, T_I64, monomial_product(n, m), term);
    sum = graph_apply(g, OP_ADD, T_I64, sum, term);
  }
  return sum;
}

affine poly_to_affine(nest *n, const poly *p) {
  affine e = {.broken = p->broken};
  EACH (m, p->terms) {
    affine term = affine_constant(1);
    if (m->moving >= DATA_ATOM || (m->moving != NO_ATOM && m->degree))
      term.broken = true;
    else if (m->moving != NO_ATOM)
      term = affine_variable(m->moving);
    else if (m->degree)
      term = affine_variable(m->degree == 1 ? m->parameters[0]
                                            : nest_parameter(n, monomial_product(n, m)));
    e = affine_add(e, m->factor, term);
  }
  return e;
}

bool monomial_cancel(monomial *m, const monomial *divisor) {
  monomial rest = {.factor = m->factor, .moving = m->moving};
  int matched = 0;
  for (int i = 0; i < m->degree; i++)
    if (matched < divisor->degree && m->parameters[i] == divisor->parameters[matched])
      matched++;
    else
      rest.parameters[rest.degree++] = m->parameters[i];
  if (matched == divisor->degree)
    *m = rest;
  return matched == divisor->degree;
}

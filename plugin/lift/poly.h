/* Integer values as polynomials in the parameters that are linear in whatever else they contain. */
#ifndef CMIC_LIFT_POLY_H
#define CMIC_LIFT_POLY_H

#include "nest/nest.h"

enum { POLY_DEGREE = 5, POLY_TERMS = 64 };

/* An atom is a variable of the nest or, from DATA_ATOM on, the value of a source operation. */
enum { NO_ATOM = -1, DATA_ATOM = 1 << 20 };

/* factor * parameters * moving, where `moving` is an atom that changes inside the nest. */
typedef struct {
  long factor;
  int moving, degree;
  int parameters[POLY_DEGREE];
} monomial;

/* Terms are sorted, highest degree first. Lists are never changed in place. */
typedef struct {
  LIST(monomial) terms;
  bool broken; /* too large, or not linear */
  int base;    /* the atom that a pointer is derived from, or NO_ATOM */

  /* Unless it is exact, it equals its operation only modulo the width of the operation's type. */
  bool exact;
  LIST(int) needs; /* the lifter's conditions under which all this holds */
} poly;

poly poly_broken(void);
poly poly_constant(arena *a, long value);
poly poly_term(arena *a, monomial m);
poly poly_atom(nest *n, int atom);
poly poly_from_affine(nest *n, affine e);

/* p + factor * q, and p * q; the results are not exact, and need what both need. */
poly poly_add(arena *a, poly p, long factor, poly q);
poly poly_multiply(arena *a, poly p, poly q);
poly poly_scale(arena *a, poly p, long factor);

/* `p` with the needs of `other` too. */
poly poly_needing(arena *a, poly p, const poly *other);

/* Divides every factor, if they are all divisible. */
bool poly_divide(arena *a, poly *p, long divisor);

/* What `atom` is multiplied by. */
poly poly_coefficient(arena *a, const poly *p, int atom);

bool poly_has_data(const poly *p);
bool poly_is_invariant(const poly *p);
bool poly_is_constant(const poly *p, long *value);

/* Products of parameters become parameters. Broken if `p` has data, or a product with a counter. */
affine poly_to_affine(nest *n, const poly *p);

/* The invariant that holds a monomial's product of parameters, or NO_OP for the empty product. */
int monomial_product(nest *n, const monomial *m);

/* The invariant that holds an invariant polynomial. */
int poly_invariant(nest *n, const poly *p);

/* Takes the parameters of `divisor` out of `m`, if they are all there. */
bool monomial_cancel(monomial *m, const monomial *divisor);

#endif

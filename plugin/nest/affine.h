/* Affine expressions over a nest's variables, and conjunctions of inequalities between them. */
#ifndef CMIC_NEST_AFFINE_H
#define CMIC_NEST_AFFINE_H

#include "base/arena.h"

#include <stdbool.h>

enum { AFFINE_TERMS = 14 };

/* Terms are sorted by variable and have no zero factor. A result with too many terms, or too large
   a number, is `broken`, and so is everything computed from it. */
typedef struct {
  long constant;
  long factor[AFFINE_TERMS];
  short variable[AFFINE_TERMS];
  short count;
  bool broken;
} affine;

affine affine_constant(long value);
affine affine_variable(int variable);

/* a + factor * b */
affine affine_add(affine a, long factor, affine b);
affine affine_subtract(affine a, affine b);
affine affine_scale(affine a, long factor);
affine affine_offset(affine a, long constant);
affine affine_substitute(affine a, int variable, affine value);
affine affine_without(affine a, int variable);

long affine_factor(const affine *a, int variable);
bool affine_same_terms(const affine *a, const affine *b);
bool affine_equal(const affine *a, const affine *b);

/* The condition that holds exactly where `a >= 0` does not. */
affine affine_complement(affine a);

/* The integer points at which every expression is at least zero. */
typedef LIST(affine) domain;

/* Adds `condition >= 0` in lowest terms, keeping only the tighter of two parallel conditions. */
void domain_require(arena *a, domain *d, affine condition);
void domain_require_zero(arena *a, domain *d, affine value);
void domain_require_all(arena *a, domain *d, const domain *conditions);

/* Copies, with further conditions. */
domain domain_with(arena *a, const domain *d, affine condition);
domain domain_meet(arena *a, const domain *d, const domain *other);

bool domain_lists(const domain *d, const affine *condition);

/* Whether one has a condition that contradicts one of the other's outright. */
bool domain_excludes(const domain *d, const domain *other);
bool domain_equal(const domain *d, const domain *other);

/* A string of words that identifies its expressions, for use as the key of a table. */
typedef LIST(long) affine_key;
void affine_key_add(arena *a, affine_key *key, const affine *expressions, int count);

#endif

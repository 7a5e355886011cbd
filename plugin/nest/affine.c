#include "nest/affine.h"

#include "base/number.h"

#include <string.h>

/* Leaves room to add a few such numbers without overflow. */
static const long largest = 1L << 60;

affine affine_constant(long value) {
  return (affine){.constant = value, .broken = value > largest || value < -largest};
}

affine affine_variable(int variable) {
  return (affine){.factor = {1}, .variable = {(short)variable}, .count = 1};
}

static long combine(long a, long factor, long b, bool *broken) {
  __int128 sum = a + (__int128)factor * b;
  if (sum <= largest && sum >= -largest)
    return (long)sum;
  *broken = true;
  return 0;
}

affine affine_add(affine a, long factor, affine b) {
  affine sum = {.broken = a.broken || b.broken};
  sum.constant = combine(a.constant, factor, b.constant, &sum.broken);
  for (int i = 0, j = 0; i < a.count || j < b.count;) {
    bool from_a = i < a.count && (j == b.count || a.variable[i] <= b.variable[j]);
    bool from_b = j < b.count && (i == a.count || b.variable[j] <= a.variable[i]);
    long term = combine(from_a ? a.factor[i] : 0, factor, from_b ? b.factor[j] : 0, &sum.broken);
    if (term && sum.count == AFFINE_TERMS) {
      sum.broken = true;
    } else if (term) {
      sum.variable[sum.count] = (short)(from_a ? a.variable[i] : b.variable[j]);
      sum.factor[sum.count++] = term;
    }
    i += from_a;
    j += from_b;
  }
  return sum;
}

affine affine_subtract(affine a, affine b) { return affine_add(a, -1, b); }
affine affine_scale(affine a, long factor) { return affine_add(affine_constant(0), factor, a); }

affine affine_offset(affine a, long constant) {
  a.constant = combine(a.constant, 1, constant, &a.broken);
  return a;
}

affine affine_without(affine a, int variable) {
  return affine_add(a, -affine_factor(&a, variable), affine_variable(variable));
}

affine affine_substitute(affine a, int variable, affine value) {
  long factor = affine_factor(&a, variable);
  return factor ? affine_add(affine_without(a, variable), factor, value) : a;
}

long affine_factor(const affine *a, int variable) {
  for (int i = 0; i < a->count; i++)
    if (a->variable[i] == variable)
      return a->factor[i];
  return 0;
}

bool affine_same_terms(const affine *a, const affine *b) {
  return a->count == b->count && !a->broken && !b->broken &&
         memcmp(a->variable, b->variable, a->count * sizeof *a->variable) == 0 &&
         memcmp(a->factor, b->factor, a->count * sizeof *a->factor) == 0;
}

bool affine_equal(const affine *a, const affine *b) {
  return a->constant == b->constant && affine_same_terms(a, b);
}

affine affine_complement(affine a) { return affine_add(affine_constant(-1), -1, a); }

static affine lowest_terms(affine condition) {
  long divisor = 0;
  for (int i = 0; i < condition.count; i++)
    divisor = common_divisor(divisor, condition.factor[i]);
  if (divisor <= 1)
    return condition;
  for (int i = 0; i < condition.count; i++)
    condition.factor[i] /= divisor;
  condition.constant = floor_divide(condition.constant, divisor);
  return condition;
}

void domain_require(arena *a, domain *d, affine condition) {
  if (!condition.broken && !condition.count && condition.constant >= 0)
    return;
  condition = lowest_terms(condition);
  EACH (known, *d)
    if (affine_same_terms(known, &condition)) {
      known->constant = lesser(known->constant, condition.constant);
      return;
    }
  PUSH(a, *d, condition);
}

void domain_require_zero(arena *a, domain *d, affine value) {
  domain_require(a, d, value);
  domain_require(a, d, affine_scale(value, -1));
}

void domain_require_all(arena *a, domain *d, const domain *conditions) {
  EACH (condition, *conditions)
    domain_require(a, d, *condition);
}

static domain copy_with_room(arena *a, const domain *d, int extra) {
  domain copy = {NEW_ARRAY(a, affine, d->count + extra), d->count, d->count + extra};
  if (d->count)
    memcpy(copy.at, d->at, d->count * sizeof *d->at);
  return copy;
}

domain domain_with(arena *a, const domain *d, affine condition) {
  domain copy = copy_with_room(a, d, 1);
  domain_require(a, &copy, condition);
  return copy;
}

domain domain_meet(arena *a, const domain *d, const domain *other) {
  domain copy = copy_with_room(a, d, other->count);
  domain_require_all(a, &copy, other);
  return copy;
}

bool domain_lists(const domain *d, const affine *condition) {
  EACH (known, *d)
    if (known->constant <= condition->constant && affine_same_terms(known, condition))
      return true;
  return false;
}

bool domain_excludes(const domain *d, const domain *other) {
  EACH (condition, *other) {
    affine opposite = affine_complement(*condition);
    if ((!condition->count && !condition->broken) || domain_lists(d, &opposite))
      return true;
  }
  return false;
}

static bool lists_all(const domain *d, const domain *conditions) {
  EACH (condition, *conditions)
    if (!domain_lists(d, condition))
      return false;
  return true;
}

bool domain_equal(const domain *d, const domain *other) {
  return d->count == other->count && lists_all(d, other) && lists_all(other, d);
}

void affine_key_add(arena *a, affine_key *key, const affine *expressions, int count) {
  PUSH(a, *key, count);
  for (const affine *e = expressions; count-- > 0; e++) {
    PUSH(a, *key, e->broken ? -1 : e->count);
    PUSH(a, *key, e->constant);
    for (int i = 0; i < e->count; i++) {
      PUSH(a, *key, e->variable[i]);
      PUSH(a, *key, e->factor[i]);
    }
  }
}

/* Recovers an array's dimensions from its flat byte offsets.

   Any split gives the same addresses. Dependence tests take different subscripts for different
   cells, which the guard checks at run time; so a poor guess costs speed, never correctness. */
#include "lift/lifter.h"

#include "base/number.h"
#include "nest/shape.h"

#include <math.h>
#include <string.h>

/* A constant factor starts a new dimension when it is this many times the one before it. */
enum { DIMENSION_RATIO = 8, USUAL_SIZE = 100 };

typedef struct {
  lifter *lifter;
  const address_list *group;
  LIST(poly)
  strides; /* those that have parameters: highest degree first, then as the source has them */
} splitter;

static poly affine_part(arena *a, const poly *p) {
  poly part = poly_constant(a, 0);
  EACH (m, p->terms)
    if (m->moving < DATA_ATOM)
      PUSH(a, part.terms, *m);
  return part;
}

static int moving_terms(const address *a) {
  int count = 0;
  for (int i = 0; i < a->offset.terms.count; i++) {
    int moving = a->offset.terms.at[i].moving;
    bool repeated = moving == NO_ATOM;
    for (int j = 0; j < i; j++)
      repeated |= a->offset.terms.at[j].moving == moving;
    count += !repeated;
  }
  return count;
}

static int most_moving_terms(const address_list *group) {
  long most = 0;
  EACH (a, *group)
    most = greater(most, moving_terms(*a));
  return (int)most;
}

/* Takes out of `p` the multiple of `stride` that leaves a linear subscript, and returns that. */
static poly take_multiple(arena *a, poly *p, const poly *stride, bool exact_match) {
  const monomial *lead = &stride->terms.at[0];
  poly quotient = poly_constant(a, 0);
  for (int i = 0; i < p->terms.count && !p->broken; i++) {
    monomial m = p->terms.at[i];
    if (m.factor % lead->factor || !monomial_cancel(&m, lead) ||
        (m.degree && (exact_match || m.moving != NO_ATOM)))
      continue;
    m.factor /= lead->factor;
    quotient = poly_add(a, quotient, 1, poly_term(a, m));
    *p = poly_add(a, *p, -1, poly_multiply(a, poly_term(a, m), *stride));
    i = -1;
  }
  return quotient;
}

static long common_factor(const splitter *s, const monomial *lead) {
  long factor = lead->factor;
  EACH (a, *s->group)
    EACH (term, (*a)->offset.terms) {
      monomial m = *term;
      if (m.moving < DATA_ATOM && monomial_cancel(&m, lead))
        factor = common_divisor(factor, m.factor);
    }
  return labs(factor);
}

static void add_stride(splitter *s, poly coefficient) {
  arena *a = s->lifter->arena;
  EACH (stride, s->strides)
    take_multiple(a, &coefficient, stride, true);
  if (!coefficient.terms.count || !coefficient.terms.at[0].degree)
    return;
  monomial lead = coefficient.terms.at[0];
  long factor = common_factor(s, &lead);
  if (!poly_divide(a, &coefficient, lead.factor / factor)) {
    lead.factor = factor;
    coefficient = poly_term(a, lead);
  }
  PUSH(a, s->strides, coefficient);
  for (poly *at = &s->strides.at[s->strides.count - 1];
       at > s->strides.at && at[-1].terms.at[0].degree <= lead.degree; at--) {
    at[0] = at[-1];
    at[-1] = coefficient;
  }
}

/* What a counter adds together with a remainder of it, as in red-black sweeps, is no stride. */
static poly stride_of(const splitter *s, const address *a, int moving) {
  const nest *n = s->lifter->nest;
  poly coefficient = poly_coefficient(s->lifter->arena, &a->offset, moving);
  EACH (m, a->offset.terms)
    if (m->moving != NO_ATOM && m->moving < DATA_ATOM && !m->degree &&
        nest_uses_in_floor(n, (affine[]){affine_variable(m->moving)}, moving) &&
        !coefficient.terms.at[coefficient.terms.count - 1].degree)
      coefficient.terms.count--;
  return coefficient;
}

static bool is_fixed(const splitter *s, int moving) {
  return nest_is_invariant(s->lifter->nest, (affine[]){affine_variable(moving)});
}

/* References with the most counters go first: a diagonal's stride is a sum of the true ones. So may
   be the factor of a quotient that is `fixed` during the nest. */
static void find_variable_strides(splitter *s, bool fixed) {
  enum { ROUNDS = 3 };
  for (int terms = most_moving_terms(s->group); terms > 0; terms--)
    EACH (a, *s->group)
      EACH (m, (*a)->offset.terms)
        for (int round = 0; round < ROUNDS; round++)
          if (m->moving != NO_ATOM && m->moving < DATA_ATOM && m->degree &&
              is_fixed(s, m->moving) == fixed && moving_terms(*a) == terms &&
              s->strides.count < MAX_RANK / 2)
            add_stride(s, stride_of(s, *a, m->moving));
}

/* The value of `e` in the middle of the loops, if every parameter in their bounds is `size`. */
static double usual_value(lifter *l, const address *a, const affine *e, double size) {
  const nest *n = l->nest;
  const domain *where = lift_loop_domain(l, lift_op(l, a->at)->loop);
  double *parameters = NEW_ARRAY(l->arena, double, n->variables.count);
  for (int loop = 0; loop < l->source->loops.count; loop++)
    EACH (condition, l->loops[loop].domain)
      for (int i = 0; i < condition->count; i++)
        parameters[condition->variable[i]] = size;
  shape middle = shape_of_domain(n, where, parameters);
  return shape_value(n, &middle, e);
}

/* The end of a row, a[i*n + n-1], divides as (i+1, -1); this makes it (i, n-1) again. */
static void borrow(const splitter *s, const address *a, affine *subscripts, int d) {
  lifter *l = s->lifter;
  int count = s->strides.count;
  poly outer = s->strides.at[count - 1 - d];
  poly length = d ? take_multiple(l->arena, &outer, &s->strides.at[count - d], false) : outer;
  affine row = poly_to_affine(l->nest, &length);
  if ((d && outer.terms.count) || row.broken)
    return;
  for (int i = 0; i < subscripts[d].count; i++)
    if (l->nest->variables.at[subscripts[d].variable[i]].kind == VARIABLE_PARAMETER)
      return;
  if (usual_value(l, a, &row, USUAL_SIZE) < USUAL_SIZE / 2.0 ||
      usual_value(l, a, &subscripts[d], USUAL_SIZE) >=
          (subscripts[d].count ? -USUAL_SIZE / 4.0 : 0))
    return;
  subscripts[d] = affine_add(subscripts[d], 1, row);
  subscripts[d + 1] = affine_offset(subscripts[d + 1], -1);
}

/* Dimension 0 gets what is left in bytes, and the strides follow from the lowest degree up. */
static affine *split_by_variable_strides(const splitter *s, const address *a) {
  lifter *l = s->lifter;
  int count = s->strides.count;
  affine *subscripts = NEW_ARRAY(l->arena, affine, count + 1);
  poly rest = affine_part(l->arena, &a->offset);
  for (int i = 0; i < count; i++) {
    poly multiple = take_multiple(l->arena, &rest, &s->strides.at[i], false);
    subscripts[count - i] = poly_to_affine(l->nest, &multiple);
  }
  subscripts[0] = poly_to_affine(l->nest, &rest);
  for (int d = 0; d < count; d++)
    borrow(s, a, subscripts, d);
  return subscripts;
}

/* The least number of bytes above `floor` that a counter moves dimension 0 by, or zero. A buffer
   that is chosen by a remainder moves it too, though not on average. */
static long next_factor(const splitter *s, long floor, int least_terms) {
  const nest *n = s->lifter->nest;
  long next = 0;
  EACH (a, *s->group) {
    const affine *e = &(*a)->ref.subscripts[0];
    for (int i = 0; moving_terms(*a) >= least_terms && i < e->count; i++) {
      long factor = labs(lround(nest_pace(n, e, e->variable[i])));
      factor = factor ? factor : labs(e->factor[i]);
      if (n->variables.at[e->variable[i]].kind == VARIABLE_COUNTER && factor > floor &&
          (!next || factor < next))
        next = factor;
    }
  }
  return next;
}

static int find_constant_strides(const splitter *s, long *strides, int room) {
  int count = 0;
  int most = most_moving_terms(s->group);
  for (long last = next_factor(s, 0, 0), next = 0; last && count < room; last = next) {
    next = next_factor(s, last, 0);
    long preferred = next_factor(s, last, most);
    if (next >= DIMENSION_RATIO * last)
      strides[count++] = preferred && preferred < 2 * next ? preferred : next;
  }
  return count;
}

static affine take_rows(lifter *l, const address *a, affine *bytes, long stride, long inner) {
  affine rows = affine_constant(0);
  for (int i = 0; i < bytes->count; i++) {
    long factor = bytes->factor[i];
    long whole = 4 * labs(factor) < 3 * stride ? 0 : floor_divide(factor + stride / 2, stride);
    rows = affine_add(rows, whole, affine_variable(bytes->variable[i]));
  }
  affine rest = affine_add(*bytes, -stride, rows);
  double usual = usual_value(l, a, &rest, (double)stride / (double)inner / 3);
  rows = affine_offset(rows, lround(floor(usual / (double)stride)));
  *bytes = affine_add(*bytes, -stride, rows);
  return rows;
}

void lift_subscripts(lifter *l, const address_list *group, nest_array *array) {
  splitter s = {.lifter = l, .group = group};
  find_variable_strides(&s, false);
  find_variable_strides(&s, true);
  EACH (a, *group)
    (*a)->ref.subscripts = split_by_variable_strides(&s, *a);

  long constants[MAX_RANK];
  int count = find_constant_strides(&s, constants, MAX_RANK / 2 - 1);
  long element = next_factor(&s, 0, 0);
  array->strides[array->rank++] = (array_stride){1, NO_OP};
  for (int d = 0; d < count; d++)
    array->strides[array->rank++] = (array_stride){constants[d], NO_OP};
  for (int i = s.strides.count - 1; i >= 0; i--)
    array->strides[array->rank++] = (array_stride){1, poly_invariant(l->nest, &s.strides.at[i])};

  EACH (a, *group) {
    affine *subscripts = NEW_ARRAY(l->arena, affine, array->rank);
    subscripts[0] = (*a)->ref.subscripts[0];
    memcpy(subscripts + 1 + count, (*a)->ref.subscripts + 1, s.strides.count * sizeof *subscripts);
    for (int d = count; d > 0; d--)
      subscripts[d] =
          take_rows(l, *a, &subscripts[0], constants[d - 1], d > 1 ? constants[d - 2] : element);
    (*a)->ref.subscripts = subscripts;
    for (int d = 0; d < array->rank; d++)
      if (subscripts[d].broken)
        lift_refuse(l, (*a)->ref.line, "a subscript here has too many terms");
  }
}

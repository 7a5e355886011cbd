#include "nest/nest.h"

#include "base/number.h"
#include "nest/solver.h"

nest *nest_new(arena *a) {
  nest *n = NEW(a, nest);
  n->arena = n->invariants.arena = a;
  n->lasting = arena_new();
  n->scratch = arena_new();
  arena_alloc(n->scratch, 1);
  n->solver = solver_new();
  n->probe = nest_add_counter(n);
  return n;
}

void nest_release(nest *n) {
  if (!n)
    return;
  solver_release(n->solver);
  arena_free(n->scratch);
  arena_free(n->lasting);
}

nest_trial nest_begin_trial(const nest *n) {
  return (nest_trial){n->arrays.count, n->arrays.room, n->arrays.at, arena_save(n->arena)};
}

void nest_end_trial(nest *n, const nest_trial *trial) {
  n->arrays.at = trial->arrays;
  n->arrays.count = trial->array_count;
  n->arrays.room = trial->array_room;
  arena_restore(n->arena, trial->mark);
}

static int add_variable(nest *n, nest_variable v) {
  PUSH(n->lasting, n->variables, v);
  return n->variables.count - 1;
}

static int intern_variable(nest *n, nest_variable wanted) {
  EACH (v, n->variables)
    if (v->kind == wanted.kind && v->invariant == wanted.invariant &&
        v->divisor == wanted.divisor && affine_equal(&v->numerator, &wanted.numerator))
      return (int)(v - n->variables.at);
  return add_variable(n, wanted);
}

int nest_add_counter(nest *n) { return add_variable(n, (nest_variable){.kind = VARIABLE_COUNTER}); }

int nest_parameter(nest *n, int invariant) {
  return intern_variable(n, (nest_variable){.kind = VARIABLE_PARAMETER, .invariant = invariant});
}

int nest_tile_counter(nest *n, affine offset, long size) {
  return intern_variable(
      n, (nest_variable){.kind = VARIABLE_COUNTER, .numerator = offset, .divisor = size});
}

/* Multiples of the divisor move out of the floor, so that equal remainders share a variable. */
affine nest_floor(nest *n, affine numerator, long divisor) {
  affine whole = affine_constant(floor_divide(numerator.constant, divisor));
  for (int i = 0; i < numerator.count; i++)
    if (numerator.factor[i] % divisor == 0)
      whole =
          affine_add(whole, numerator.factor[i] / divisor, affine_variable(numerator.variable[i]));
  affine rest = affine_add(numerator, -divisor, whole);
  whole.broken |= rest.broken;
  if (!rest.count || whole.broken)
    return whole;
  nest_variable v = {.kind = VARIABLE_FLOOR, .numerator = rest, .divisor = divisor};
  return affine_add(whole, 1, affine_variable(intern_variable(n, v)));
}

int nest_add_local(nest *n, const char *name, scalar type, int rank) {
  nest_array local = {.name = name,
                      .kind = ARRAY_LOCAL,
                      .base = NO_OP,
                      .rank = rank,
                      .type = type,
                      .written = true};
  PUSH(n->arena, n->arrays, local);
  return n->arrays.count - 1;
}

bool nest_uses_in_floor(const nest *n, const affine *e, int variable) {
  for (int i = 0; i < e->count; i++) {
    const nest_variable *v = &n->variables.at[e->variable[i]];
    if (v->kind == VARIABLE_FLOOR && nest_uses(n, &v->numerator, variable))
      return true;
  }
  return false;
}

bool nest_uses(const nest *n, const affine *e, int variable) {
  return affine_factor(e, variable) || nest_uses_in_floor(n, e, variable);
}

bool nest_is_invariant(const nest *n, const affine *e) {
  for (int i = 0; i < e->count; i++) {
    const nest_variable *v = &n->variables.at[e->variable[i]];
    if (v->kind == VARIABLE_COUNTER ||
        (v->kind == VARIABLE_FLOOR && !nest_is_invariant(n, &v->numerator)))
      return false;
  }
  return true;
}

double nest_pace(const nest *n, const affine *e, int counter) {
  double pace = (double)affine_factor(e, counter);
  for (int i = 0; i < e->count; i++) {
    const nest_variable *v = &n->variables.at[e->variable[i]];
    if (v->kind == VARIABLE_FLOOR)
      pace += (double)e->factor[i] * nest_pace(n, &v->numerator, counter) / (double)v->divisor;
  }
  return pace;
}

affine nest_substitute(nest *n, affine e, int variable, affine value) {
  affine result = affine_substitute(e, variable, value);
  for (int i = 0; i < e.count; i++) {
    const nest_variable *v = &n->variables.at[e.variable[i]];
    if (v->kind != VARIABLE_FLOOR || !nest_uses(n, &v->numerator, variable))
      continue;
    long divisor = v->divisor;
    affine moved = nest_floor(n, nest_substitute(n, v->numerator, variable, value), divisor);
    result =
        affine_add(result, e.factor[i], affine_subtract(moved, affine_variable(e.variable[i])));
  }
  return result;
}

static bool differ(int a, int b) { return a && b && a != b; }

bool facts_keep_apart(const alias_facts *a, const alias_facts *b) {
  return differ(a->type_class, b->type_class) || differ(a->restrict_base, b->restrict_base) ||
         differ(a->object, b->object);
}

domain nest_substitute_domain(nest *n, const domain *d, int variable, affine value) {
  domain result = {0};
  EACH (condition, *d)
    domain_require(n->arena, &result, nest_substitute(n, *condition, variable, value));
  return result;
}

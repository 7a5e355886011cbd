/* Sweeps over every other cell, written with a test of a remainder or with a start that depends on
   one. Either way the counter comes to count the cells, and no remainder is left. */
#include "lift/lifter.h"

#include "nest/statement.h"

#include <stdlib.h>

/* A condition of `d` that holds with equality, and pins a remainder of `counter`; or NULL. */
static const affine *find_pin(const nest *n, const domain *d, int counter) {
  EACH (condition, *d) {
    affine opposite = affine_scale(*condition, -1);
    if (affine_factor(condition, counter) == 1 && nest_uses_in_floor(n, condition, counter) &&
        domain_lists(d, &opposite))
      return condition;
  }
  return NULL;
}

static bool only_stores_under(lifter *l, const source_loop *loop, int guard) {
  for (int at = loop->first_op; at < loop->end_op; at++) {
    const source_op *o = lift_op(l, at);
    if (o->sets_errno || (o->op.code == OP_CARRY && !lift_has_formula(l, at)) ||
        (o->op.code == OP_STORE && !source_implies(l->source, o->op.guard, guard)))
      return false;
  }
  return true;
}

static int find_test(lifter *l, int loop, int guard, domain *where) {
  const op *o = guard == NO_OP ? NULL : &lift_op(l, guard)->op;
  if (!o || lift_op(l, guard)->loop != loop)
    return NO_OP;
  if (o->code == OP_AND) {
    int first = find_test(l, loop, o->arg[0], where);
    return first != NO_OP ? first : find_test(l, loop, o->arg[1], where);
  }
  const loop_facts *facts = lift_loop(l, loop);
  domain found = domain_meet(l->arena, &facts->domain, &(domain){0});
  if (!only_stores_under(l, &l->source->loops.at[loop], guard) ||
      !lift_exact_conditions(l, guard, true, &found) || !find_pin(l->nest, &found, facts->counter))
    return NO_OP;
  *where = found;
  return guard;
}

int lift_remainder_test(lifter *l, int loop, domain *where) {
  const source_loop *own = &l->source->loops.at[loop];
  int at = own->first_op;
  while (at < own->end_op && lift_op(l, at)->op.code != OP_STORE)
    at++;
  if (at == own->end_op || own->tests_last || own->first_segment != own->last_segment)
    return NO_OP;
  return find_test(l, loop, lift_op(l, at)->op.guard, where);
}

/* x + floor(e/m) >= 0 is m*x + e >= 0, and x - floor(e/m) >= 0 is m*x + m-1 - e >= 0. */
static affine without_quotient(const nest *n, affine condition) {
  for (int i = 0; i < condition.count; i++) {
    const nest_variable *v = &n->variables.at[condition.variable[i]];
    long sign = condition.factor[i];
    if (v->kind != VARIABLE_FLOOR || labs(sign) != 1 || nest_is_invariant(n, &v->numerator))
      continue;
    affine rest = affine_scale(affine_without(condition, condition.variable[i]), v->divisor);
    return affine_offset(affine_add(rest, sign, v->numerator), sign < 0 ? v->divisor - 1 : 0);
  }
  return condition;
}

/* The value of the counter at which its quotient in `pin` is the counter itself. */
static affine solve_pin(const nest *n, const affine *pin, int counter) {
  affine value = affine_scale(affine_without(*pin, counter), -1);
  for (int i = 0; i < pin->count; i++)
    if (nest_uses_in_floor(n, (affine[]){affine_variable(pin->variable[i])}, counter)) {
      const nest_variable *v = &n->variables.at[pin->variable[i]];
      value = affine_substitute(value, pin->variable[i], affine_variable(counter));
      value.broken |= affine_factor(&v->numerator, counter) != 1 || pin->factor[i] != -v->divisor;
    }
  value.broken |= nest_uses_in_floor(n, &value, counter);
  return value;
}

/* The counter less a quotient of outer counters that goes with it in a store's subscript. */
static affine absorb_quotient(const nest *n, const statement *s, int counter) {
  const affine *bytes = statement_ref(s, &s->ops.at[s->ops.count - 1])->subscripts;
  long step =
      n->arrays.at[statement_ref(s, &s->ops.at[s->ops.count - 1])->array].kind == ARRAY_LOCAL
          ? 0
          : affine_factor(bytes, counter);
  for (int i = 0; step && i < bytes->count; i++) {
    const nest_variable *v = &n->variables.at[bytes->variable[i]];
    affine quotient = affine_variable(bytes->variable[i]);
    if (v->kind == VARIABLE_FLOOR && !nest_is_invariant(n, &quotient) &&
        !nest_uses(n, &quotient, counter) && labs(bytes->factor[i]) == labs(step))
      return affine_add(affine_variable(counter), -bytes->factor[i] / step, quotient);
  }
  return (affine){.broken = true};
}

void lift_strides(nest *n, node *loop) {
  const statement *s = loop->body.count == 1 ? loop->body.at[0]->statement : NULL;
  if (!s)
    return;
  const affine *pin = find_pin(n, &s->domain, loop->counter);
  affine value = pin ? solve_pin(n, pin, loop->counter) : absorb_quotient(n, s, loop->counter);
  if (value.broken)
    return;
  statement *counted = statement_substitute(n, s, loop->counter, value);
  domain conditions = counted->domain;
  counted->domain = (domain){0};
  EACH (condition, conditions)
    domain_require(n->arena, &counted->domain, without_quotient(n, *condition));
  loop->body.at[0]->statement = counted;
}

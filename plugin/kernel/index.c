/* Invariants, counters and affine expressions as kernel values. */
#include "kernel/lowering.h"

#include "base/number.h"

#include <limits.h>
#include <stdlib.h>

static const long far = 1L << 61;

lowering lower_begin(nest *n, const machine *m) {
  kernel *k = kernel_new(n->arena, n, m);
  return (lowering){.arena = n->arena,
                    .nest = n,
                    .k = k,
                    .product_room = kernel_effect(
                        k, K_SLOT, op_leaf(OP_CONSTANT, T_POINTER, 4L * m->vector_bytes), NULL),
                    .invariants = NEW_ARRAY(n->arena, int, n->invariants.ops.count),
                    .scratch = NO_OP,
                    .sink = NO_OP};
}

void lower_fail(lowering *l, const char *why) {
  if (!l->failure)
    l->failure = why;
}

/* The source may guard a division that is done here in any case. */
static int harmless_divisor(kernel *k, const op *o) {
  int zero = kernel_constant(k, o->type, 0);
  int traps = kernel_binary(k, OP_EQUAL, o->arg[1], zero);
  if (scalar_is_signed(o->type))
    traps = kernel_or(
        k, traps,
        kernel_and(k, kernel_binary(k, OP_EQUAL, o->arg[1], kernel_constant(k, o->type, -1)),
                   kernel_binary(k, OP_EQUAL, o->arg[0],
                                 kernel_constant(k, o->type, scalar_lowest(o->type)))));
  return kernel_select(k, traps, kernel_constant(k, o->type, 1), o->arg[1]);
}

int lower_invariant(lowering *l, int invariant) {
  kernel *k = l->k;
  int known = l->invariants[invariant] - 1;
  if (known != NO_OP && k->is_open.at[kernel_at(k, known)->block])
    return known;
  op o = l->nest->invariants.ops.at[invariant];
  for (int i = 0; i < OP_ARGUMENTS && o.arg[i] != NO_OP; i++)
    o.arg[i] = lower_invariant(l, o.arg[i]);
  if (o.code == OP_DIVIDE || o.code == OP_REMAINDER)
    o.arg[1] = harmless_divisor(k, &o);
  int value = o.code == OP_LOAD
                  ? kernel_load(k, o.type, 1, kernel_unary(k, OP_CONVERT, T_POINTER, o.arg[0]), 0,
                                NO_OP, true)
                  : kernel_op(k, o);
  l->invariants[invariant] = value + 1;
  return value;
}

level *lower_level(const lowering *l, int counter) {
  EACH (open, l->levels)
    if (open->counter == counter)
      return open;
  return NULL;
}

level *lower_lane_level(const lowering *l) {
  EACH (open, l->levels)
    if (open->lanes > 1)
      return open;
  return NULL;
}

void lower_open(lowering *l, const node *loop, int value, int copies, int lanes) {
  PUSH(l->arena, l->levels, (level){loop, loop->counter, value, value, copies, lanes, 0});
}

void lower_close(lowering *l) { l->levels.count--; }

bool lower_next_copy(lowering *l) {
  l->copy++;
  for (int i = l->levels.count - 1; i >= 0; i--) {
    level *open = &l->levels.at[i];
    open->offset += open->lanes;
    if (open->offset < open->copies * open->lanes)
      return true;
    open->offset = 0;
  }
  l->copy = 0;
  return false;
}

affine lower_shifted(lowering *l, affine e) {
  EACH (open, l->levels)
    if (open->offset)
      e = nest_substitute(l->nest, e, open->counter,
                          affine_offset(affine_variable(open->counter), open->offset));
  return e;
}

static int variable_value(lowering *l, int variable) {
  kernel *k = l->k;
  const nest_variable *v = &l->nest->variables.at[variable];
  if (v->kind == VARIABLE_PARAMETER)
    return kernel_unary(k, OP_CONVERT, T_I64, lower_invariant(l, v->invariant));
  if (v->kind == VARIABLE_FLOOR)
    return kernel_floor_divide(k, lower_affine(l, v->numerator), v->divisor);
  const level *open = lower_level(l, variable);
  if (open)
    return open->value;
  lower_fail(l, "a loop's bounds depend on a loop inside it");
  return kernel_long(k, 0);
}

/* What changes least is added first, so that partial sums can leave the inner loops. */
int lower_affine(lowering *l, affine e) {
  kernel *k = l->k;
  if (e.broken)
    lower_fail(l, "its bounds are over the budget for their complexity");
  int terms[AFFINE_TERMS] = {0};
  for (int i = 0; i < e.count; i++)
    terms[i] = variable_value(l, e.variable[i]);
  int sum = kernel_long(k, 0);
  for (int done = 0; done < e.count; done++) {
    int oldest = 0;
    for (int i = 1; i < e.count; i++)
      if (terms[i] < terms[oldest])
        oldest = i;
    sum = kernel_add(k, sum, kernel_scale(k, terms[oldest], e.factor[oldest]));
    terms[oldest] = INT_MAX;
  }
  return kernel_add_constant(k, sum, e.constant);
}

static affine at_corner(const lowering *l, affine condition, quantifier q) {
  EACH (open, l->levels) {
    long reach = affine_factor(&condition, open->counter) * (open->copies * open->lanes - 1);
    condition = affine_offset(condition, q == FOR_ALL ? lesser(0, reach) : greater(0, reach));
  }
  return condition;
}

static int tighter(kernel *k, opcode code, int bound, int other) {
  return bound == NO_OP ? other : kernel_binary(k, code, bound, other);
}

static span tightened(lowering *l, span s, const domain *d, int counter, quantifier q) {
  kernel *k = l->k;
  EACH (condition, *d) {
    long factor = affine_factor(condition, counter);
    affine rest = at_corner(l, factor ? affine_without(*condition, counter) : *condition, q);
    if (factor > 0) {
      int needed = lower_affine(l, affine_offset(affine_scale(rest, -1), factor - 1));
      s.low = tighter(k, OP_MAX, s.low, kernel_floor_divide(k, needed, factor));
    } else if (factor < 0) {
      s.high = tighter(k, OP_MIN, s.high, kernel_floor_divide(k, lower_affine(l, rest), -factor));
    } else {
      s.live = kernel_and(k, s.live, kernel_at_most(k, kernel_long(k, 0), lower_affine(l, rest)));
    }
  }
  if (s.low != NO_OP && s.high != NO_OP)
    s.live = kernel_and(k, s.live, kernel_at_most(k, s.low, s.high));
  return s;
}

span lower_span_within(lowering *l, const domain *d, int counter, span outer) {
  return tightened(l, outer, d, counter, FOR_ALL);
}

span lower_span(lowering *l, const domain *d, int counter, quantifier q) {
  span s = tightened(l, (span){NO_OP, NO_OP, kernel_true(l->k)}, d, counter, q);
  long live = 1;
  if (counter == NO_VARIABLE || (s.low != NO_OP && s.high != NO_OP))
    return s;
  if (!kernel_is_constant(l->k, s.live, &live) || live)
    lower_fail(l, "a loop has no bound");
  return lower_no_span(l);
}

/* A shadow takes no account of fractions, so 8*i < n would seem to let 8*i reach n - 1. */
static domain in_whole_steps(nest *n, const domain *d) {
  domain rounded = {0};
  EACH (condition, *d) {
    affine tight = *condition;
    for (int i = 0; i < condition->count; i++) {
      affine rest = affine_without(*condition, condition->variable[i]);
      long factor = condition->factor[i];
      if (labs(factor) > 1 && !nest_is_invariant(n, condition) && nest_is_invariant(n, &rest))
        tight = affine_add(nest_floor(n, rest, labs(factor)), factor / labs(factor),
                           affine_variable(condition->variable[i]));
    }
    domain_require(n->arena, &rounded, tight);
  }
  return rounded;
}

span lower_range(lowering *l, const domain *d, affine e, const variable_list *fixed) {
  long constant = e.constant;
  domain whole = in_whole_steps(l->nest, d);
  domain bounds = solver_bounds(l->nest, &whole, affine_offset(e, -constant), fixed);
  span s = lower_span(l, &bounds, l->nest->probe, FOR_ANY);
  return (span){kernel_add_constant(l->k, s.low, constant),
                kernel_add_constant(l->k, s.high, constant), s.live};
}

span lower_no_span(lowering *l) {
  return (span){kernel_long(l->k, far), kernel_long(l->k, -far),
                kernel_not(l->k, kernel_true(l->k))};
}

span lower_hull(lowering *l, span a, span b) {
  kernel *k = l->k;
  span none = lower_no_span(l);
  if (a.live == none.live)
    return b;
  if (a.live != b.live) {
    a = (span){kernel_select(k, a.live, a.low, none.low),
               kernel_select(k, a.live, a.high, none.high), a.live};
    b = (span){kernel_select(k, b.live, b.low, none.low),
               kernel_select(k, b.live, b.high, none.high), b.live};
  }
  return (span){kernel_binary(k, OP_MIN, a.low, b.low), kernel_binary(k, OP_MAX, a.high, b.high),
                kernel_or(k, a.live, b.live)};
}

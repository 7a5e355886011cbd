#include "kernel/guard.h"

#include <limits.h>

guard guard_begin(lowering *l) {
  return (guard){l, kernel_variable(l->k, kernel_constant(l->k, T_I32, WRONG_CPU)), 0};
}

void guard_require(guard *g, int condition, outcome otherwise) {
  kernel *k = g->lowering->k;
  long always = 0;
  if (kernel_is_constant(k, condition, &always) && always)
    return;
  kernel_if_rarely(k, kernel_not(k, condition));
  kernel_set(k, g->result, kernel_constant(k, T_I32, otherwise));
  kernel_else(k);
  g->depth++;
}

int guard_end(guard *g) {
  for (; g->depth; g->depth--)
    kernel_end_if(g->lowering->k);
  return kernel_get(g->lowering->k, g->result);
}

static int is_inhabited(lowering *l, const domain *d) {
  domain shadow = solver_project(l->nest, d, &(variable_list){0});
  return lower_span(l, &shadow, NO_VARIABLE, FOR_ANY).live;
}

int guard_size(lowering *l, const size_test *sizes) {
  kernel *k = l->k;
  int passes = kernel_true(k);
  EACH (condition, *sizes) {
    int least = kernel_long(k, condition->least);
    int product = kernel_long(k, 1);
    EACH (counter, condition->counters) {
      domain bounds =
          solver_bounds(l->nest, &condition->where, affine_variable(*counter), &(variable_list){0});
      span s = lower_span(l, &bounds, l->nest->probe, FOR_ANY);
      product =
          kernel_multiply(k, product, kernel_add_constant(k, kernel_subtract(k, s.high, s.low), 1));
    }
    passes = kernel_and(k, passes, kernel_at_most(k, least, product));
  }
  return passes;
}

span guard_scaled(kernel *k, span s, int factor) {
  int low = kernel_multiply(k, s.low, factor);
  int high = kernel_multiply(k, s.high, factor);
  long known = 0;
  if (kernel_is_constant(k, factor, &known))
    return known < 0 ? (span){high, low, s.live} : (span){low, high, s.live};
  return (span){kernel_binary(k, OP_MIN, low, high), kernel_binary(k, OP_MAX, low, high), s.live};
}

int guard_is_within(kernel *k, span s, long low, long high) {
  int within = kernel_true(k);
  if (low != LONG_MIN)
    within = kernel_at_most(k, kernel_long(k, low), s.low);
  if (high != LONG_MAX)
    within = kernel_and(k, within, kernel_at_most(k, s.high, kernel_long(k, high)));
  return within;
}

static int assumption_holds(lowering *l, const assumption *a) {
  kernel *k = l->k;
  span sum = {kernel_long(k, 0), kernel_long(k, 0), is_inhabited(l, &a->where)};
  EACH (term, a->terms) {
    span part = lower_range(l, &a->where, term->value, &(variable_list){0});
    if (term->invariant != NO_OP)
      part = guard_scaled(k, part, lower_invariant(l, term->invariant));
    sum.low = kernel_add(k, sum.low, part.low);
    sum.high = kernel_add(k, sum.high, part.high);
  }
  return kernel_or(k, kernel_not(k, sum.live), guard_is_within(k, sum, a->low, a->high));
}

/* Those from number `*next` up to `end`. */
static int assumptions_hold(lowering *l, int *next, int end) {
  int all = kernel_true(l->k);
  for (; *next < end; ++*next)
    all = kernel_and(l->k, all, assumption_holds(l, &l->nest->assumptions.at[*next]));
  return all;
}

void guard_load_invariants(guard *g) {
  lowering *l = g->lowering;
  int checked = 0;
  EACH (load, l->nest->hoisted) {
    guard_require(g, assumptions_hold(l, &checked, load->awaits), ASSUMPTION_FAILED);
    if (!load->safe)
      guard_require(g, is_inhabited(l, &load->where), TOO_SMALL);
    lower_invariant(l, load->invariant);
  }
}

void guard_load_without_branches(lowering *l) {
  kernel *k = l->k;
  int checked = 0;
  int holds = kernel_true(k);
  EACH (load, l->nest->hoisted) {
    if (load->safe || (!load->where.count && !load->awaits))
      continue;
    holds = kernel_and(k, holds, assumptions_hold(l, &checked, load->awaits));
    const op *o = &l->nest->invariants.ops.at[load->invariant];
    int harmless = kernel_effect(k, K_TEXT, op_leaf(OP_CONSTANT, T_POINTER, 0), "unused.");
    int address = kernel_select(
        k, kernel_and(k, holds, is_inhabited(l, &load->where)),
        kernel_unary(k, OP_CONVERT, T_POINTER, lower_invariant(l, o->arg[0])), harmless);
    l->invariants[load->invariant] = kernel_load(k, o->type, 1, address, 0, NO_OP, true) + 1;
  }
}

static void mark_parameters(const nest *n, const affine *e, bool *marks) {
  for (int i = 0; i < e->count; i++) {
    marks[e->variable[i]] = true;
    if (n->variables.at[e->variable[i]].kind == VARIABLE_FLOOR)
      mark_parameters(n, &n->variables.at[e->variable[i]].numerator, marks);
  }
}

static int parameters_are_moderate(lowering *l) {
  nest *n = l->nest;
  kernel *k = l->k;
  int count = n->variables.count;
  bool *bounding = NEW_ARRAY(l->arena, bool, count);
  reference_list references = depend_list(n, n->root, NO_OP);
  EACH (r, references) {
    EACH (condition, r->leaf->statement->domain)
      mark_parameters(n, condition, bounding);
    EACH (condition, reference_memref(*r)->conditions)
      mark_parameters(n, condition, bounding);
  }
  int moderate = kernel_true(k);
  for (int variable = 0; variable < count; variable++) {
    const nest_variable *v = &n->variables.at[variable];
    if (!bounding[variable] || v->kind != VARIABLE_PARAMETER ||
        scalar_bytes(n->invariants.ops.at[v->invariant].type) < (int)sizeof(long))
      continue;
    int value = lower_affine(l, affine_variable(variable));
    moderate = kernel_and(
        k, moderate,
        guard_is_within(k, (span){value, value, 0}, -LARGEST_PARAMETER, LARGEST_PARAMETER));
  }
  return moderate;
}

void guard_assumptions(guard *g) {
  lowering *l = g->lowering;
  int checked = 0;
  EACH (load, l->nest->hoisted)
    checked = load->awaits > checked ? load->awaits : checked;
  int moderate = parameters_are_moderate(l);
  int rest = assumptions_hold(l, &checked, l->nest->assumptions.count);
  guard_require(g, kernel_and(l->k, moderate, rest), ASSUMPTION_FAILED);
}

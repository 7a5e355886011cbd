/* Loop tests and branch conditions as affine inequalities. */
#include "lift/lifter.h"

#include "base/number.h"

#include <ctype.h>
#include <limits.h>

typedef struct {
  lifter *lifter;
  domain *domain;
  bool required; /* a loop's test: worth any assumption, and its inequality may be `!=` */
  loop_facts *loop;
} conditions;

/* Whether the values that `p` must not wrap in are, for ordinary sizes, far from doing so. */
static bool is_harmless(const conditions *c, const poly *p) {
  lifter *l = c->lifter;
  EACH (number, p->needs) {
    const need *wanted = &l->needs.at[*number];
    if (wanted->relied_on || poly_is_invariant(&wanted->value))
      continue;
    affine e = poly_to_affine(l->nest, &wanted->value);
    domain usual = *c->domain;
    for (int v = 0; v < l->nest->variables.count; v++)
      if (l->nest->variables.at[v].kind == VARIABLE_PARAMETER && affine_factor(&e, v))
        usual = domain_with(l->arena, &usual, affine_variable(v));
    if (wanted->high < INT_MAX || (wanted->low == 0 && !solver_implies(l->nest, &usual, e)))
      return false;
  }
  return true;
}

static affine difference(const conditions *c, poly a, poly b) {
  lifter *l = c->lifter;
  poly gap = poly_add(l->arena, b, -1, a);
  gap = c->required ? lift_even_rows(l, gap) : gap;
  affine e = poly_to_affine(l->nest, &gap);
  e.broken |= !c->required && !is_harmless(c, &gap);
  if (!e.broken)
    lift_rely_on(l, &gap);
  return e;
}

/* By how much a comparison holds: it does if this is not negative. */
static poly margin_of(lifter *l, int at, int guard) {
  const op *o = &lift_op(l, at)->op;
  arena *a = l->arena;
  if (o->code == OP_AND && source_implies(l->source, guard, o->arg[0]))
    return margin_of(l, o->arg[1], guard);
  if (o->code == OP_NOT && lift_op(l, o->arg[0])->op.code != OP_AND)
    return poly_add(a, poly_constant(a, -1), -1, margin_of(l, o->arg[0], guard));
  if ((o->code != OP_LESS && o->code != OP_LESS_EQUAL) ||
      !scalar_is_integer(lift_op(l, o->arg[0])->op.type))
    return poly_broken();
  poly gap = poly_add(a, lift_exact_poly(l, o->arg[1]), -1, lift_exact_poly(l, o->arg[0]));
  return poly_add(a, gap, -1, poly_constant(a, o->code == OP_LESS));
}

/* Whether a choice such as `i + w >= n ? n - 1 : i + w` gives the lesser value, or the greater. */
static bool chooses_extreme(lifter *l, const op *o, opcode code) {
  poly gain = poly_add(l->arena, lift_exact_poly(l, o->arg[code == OP_MIN ? 2 : 1]), -1,
                       lift_exact_poly(l, o->arg[code == OP_MIN ? 1 : 2]));
  poly excess = poly_add(l->arena, gain, -1, margin_of(l, o->arg[0], o->guard));
  long constant = 0;
  if (poly_has_data(&gain) || !poly_is_constant(&excess, &constant) || constant & ~1L)
    return false;
  lift_rely_on(l, &excess);
  l->nest->guessed |= !scalar_is_signed(o->type); /* the value that is not chosen may wrap */
  return true;
}

/* Only a loop's bound is worth the assumptions that it takes to see through a choice. */
typedef struct {
  opcode code;
  bool bounds_loop;
} extreme;

/* Looks through widenings and added constants for a varying minimum or maximum, and gives its two
   operands. */
static const int *find_extreme(lifter *l, int at, extreme kind, long *offset) {
  const source_op *s = lift_op(l, at);
  const op *o = &s->op;
  if (o->code == kind.code)
    return lift_invariant(l, at) == NO_OP ? o->arg : NULL;
  if (o->code == OP_SELECT && kind.bounds_loop)
    return lift_invariant(l, at) == NO_OP && chooses_extreme(l, o, kind.code) ? o->arg + 1 : NULL;
  const op *a = o->arg[0] == NO_OP ? NULL : &lift_op(l, o->arg[0])->op;
  if (o->code == OP_CONVERT && scalar_is_signed(o->type) && scalar_is_integer(a->type) &&
      scalar_bytes(a->type) < scalar_bytes(o->type))
    return find_extreme(l, o->arg[0], kind, offset);
  if (o->code != OP_ADD || !s->no_wrap || lift_op(l, o->arg[1])->op.code != OP_CONSTANT)
    return NULL;
  *offset += lift_op(l, o->arg[1])->op.value;
  return find_extreme(l, o->arg[0], kind, offset);
}

typedef LIST(poly) poly_list;

/* Polynomials whose minimum or maximum, by `kind`, is the operation plus `offset`. */
static void list_extremes(lifter *l, int at, extreme kind, long offset, poly_list *found) {
  long further = offset;
  const int *operands = find_extreme(l, at, kind, &further);
  if (!operands) {
    PUSH(l->arena, *found,
         poly_add(l->arena, lift_exact_poly(l, at), 1, poly_constant(l->arena, offset)));
    return;
  }
  list_extremes(l, operands[0], kind, further, found);
  list_extremes(l, operands[1], kind, further, found);
}

/* a + gap <= b */
static bool add_ordering(const conditions *c, int a, int b, long gap) {
  poly_list lows = {0};
  poly_list highs = {0};
  list_extremes(c->lifter, a, (extreme){OP_MAX, c->required}, gap, &lows);
  list_extremes(c->lifter, b, (extreme){OP_MIN, c->required}, 0, &highs);
  bool whole = true;
  EACH (low, lows)
    EACH (high, highs) {
      affine e = difference(c, *low, *high);
      whole &= !e.broken;
      if (!e.broken)
        domain_require(c->lifter->arena, c->domain, e);
    }
  return whole;
}

/* A loop that runs while two values differ must bring them together without stepping past. */
static bool add_approach(const conditions *c, affine gap) {
  lifter *l = c->lifter;
  const loop_facts *loop = c->loop;
  long step = affine_factor(&gap, loop->counter);
  if (!step || nest_uses_in_floor(l->nest, &gap, loop->counter))
    return false;
  affine left = affine_scale(gap, step < 0 ? 1 : -1);
  affine at_start = affine_substitute(left, loop->counter, loop->first);
  if (at_start.broken)
    return false;
  lift_assume(l, &loop->entered, at_start);
  lift_assume(l, &loop->entered,
              affine_add(affine_scale(at_start, -1), labs(step),
                         nest_floor(l->nest, at_start, labs(step))));
  domain_require(l->arena, c->domain, affine_offset(left, -1));
  return true;
}

static bool add_equality(const conditions *c, const op *o, bool equal) {
  lifter *l = c->lifter;
  bool wide = scalar_bytes(lift_op(l, o->arg[0])->op.type) == sizeof(long);
  poly (*value)(lifter *, int) = wide ? lift_poly : lift_exact_poly;
  affine gap = difference(c, value(l, o->arg[0]), value(l, o->arg[1]));
  if (gap.broken)
    return false;
  if (equal) {
    domain_require_zero(l->arena, c->domain, gap);
    return true;
  }
  if (c->required && !nest_is_invariant(l->nest, &gap))
    return add_approach(c, gap);
  for (long sign = -1; sign <= 1; sign += 2)
    if (solver_implies(l->nest, c->domain, affine_scale(gap, sign))) {
      domain_require(l->arena, c->domain, affine_offset(affine_scale(gap, sign), -1));
      return true;
    }
  return false;
}

static bool add_comparison(const conditions *c, const op *o, bool truth) {
  if (!opcode_is_comparison(o->code) || !scalar_is_integer(lift_op(c->lifter, o->arg[0])->op.type))
    return false;
  if (o->code == OP_EQUAL || o->code == OP_NOT_EQUAL)
    return add_equality(c, o, (o->code == OP_EQUAL) == truth);
  return add_ordering(c, o->arg[!truth], o->arg[truth], (o->code == OP_LESS) == truth);
}

static bool add_conditions(const conditions *c, int at, bool truth) {
  lifter *l = c->lifter;
  const op *o = &lift_op(l, at)->op;
  if (o->code == OP_CONSTANT) {
    domain_require(l->arena, c->domain, affine_constant((o->value != 0) == truth ? 0 : -1));
    return true;
  }
  if (o->code == OP_NOT)
    return add_conditions(c, o->arg[0], !truth);
  if (o->code == (truth ? OP_AND : OP_OR)) {
    bool first = add_conditions(c, o->arg[0], truth);
    return add_conditions(c, o->arg[1], truth) && first;
  }
  if (add_comparison(c, o, truth))
    return true;
  int invariant = lift_invariant(l, at);
  if (invariant == NO_OP)
    return false;
  affine holds = affine_offset(affine_variable(nest_parameter(l->nest, invariant)), -1);
  domain_require(l->arena, c->domain, truth ? holds : affine_complement(holds));
  return true;
}

static bool floors_move(const nest *n, const affine *e) {
  for (int i = 0; i < e->count; i++) {
    affine term = affine_variable(e->variable[i]);
    if (n->variables.at[e->variable[i]].kind == VARIABLE_FLOOR && !nest_is_invariant(n, &term))
      return true;
  }
  return false;
}

bool lift_exact_conditions(lifter *l, int at, bool truth, domain *d) {
  return add_conditions(&(conditions){l, d, false, NULL}, at, truth);
}

/* Conditions such as `i % 2 == 0` stay branches: they do not bound a loop. */
bool lift_conditions(lifter *l, int at, bool truth, domain *d) {
  domain found = domain_meet(l->arena, d, &(domain){0});
  bool whole = lift_exact_conditions(l, at, truth, &found);
  EACH (condition, found)
    if (!floors_move(l->nest, condition))
      domain_require(l->arena, d, *condition);
    else
      whole &= domain_lists(d, condition);
  return whole;
}

static bool reads(const lifter *l, int at, int carry, int depth) {
  const op *o = &lift_op(l, at)->op;
  if (at <= carry || !depth || !opcode_is_arithmetic(o->code))
    return at == carry;
  for (int i = 0; i < OP_ARGUMENTS; i++)
    if (o->arg[i] != NO_OP && reads(l, o->arg[i], carry, depth - 1))
      return true;
  return false;
}

/* Makes the counter equal to the carry, or its negative, so that subscripts keep their form. */
static bool start_at_carry(lifter *l, loop_facts *facts, int carry, long sign) {
  const op *o = &lift_op(l, carry)->op;
  extreme kind = {sign > 0 ? OP_MAX : OP_MIN, true};
  poly_list starts = {0};
  if (scalar_is_signed(o->type) || find_extreme(l, o->arg[0], kind, &(long){0}))
    list_extremes(l, o->arg[0], kind, 0, &starts);
  else
    PUSH(l->arena, starts, lift_poly(l, o->arg[0]));
  EACH (start, starts)
    if (poly_to_affine(l->nest, start).broken || start->base != NO_ATOM)
      return false;
  EACH (start, starts) {
    lift_rely_on(l, start);
    facts->first = affine_scale(poly_to_affine(l->nest, start), sign);
    domain_require(l->arena, &facts->domain,
                   affine_subtract(affine_variable(facts->counter), facts->first));
  }
  facts->first.broken = starts.count > 1;
  facts->control = carry;
  facts->sign = sign;
  return true;
}

static void choose_counter(lifter *l, int number) {
  enum { TEST_DEPTH = 6 };
  const source_loop *loop = &l->source->loops.at[number];
  loop_facts *facts = &l->loops[number];
  for (int at = loop->first_op; at < loop->test_end; at++) {
    const source_op *o = lift_op(l, at);
    if (o->op.code != OP_CARRY || o->loop != number)
      continue;
    poly step = lift_step(l, at, true);
    long by = 0;
    bool tested = reads(l, loop->test, at, TEST_DEPTH);
    if (!step.broken && o->name && isalpha(o->name[0]) && (tested || !facts->name))
      facts->name = o->name;
    if (tested && poly_is_constant(&step, &by) && labs(by) == 1 && start_at_carry(l, facts, at, by))
      return;
  }
  domain_require(l->arena, &facts->domain, affine_variable(facts->counter));
}

static void bound_counter(lifter *l, int number) {
  const long never_reached = 1L << 59;
  const source_loop *loop = &l->source->loops.at[number];
  loop_facts *facts = &l->loops[number];
  domain test = {0};
  bool whole = add_conditions(&(conditions){l, &test, true, facts}, loop->test, true);
  int bounds = 0;
  if (lift_is_endless(l, number))
    domain_require(
        l->arena, &test,
        affine_subtract(affine_constant(never_reached), affine_variable(facts->counter)));
  EACH (condition, test) {
    long factor = affine_factor(condition, facts->counter);
    whole &= factor <= 0 && !nest_uses_in_floor(l->nest, condition, facts->counter);
    bounds += factor < 0;
    if (factor < 0)
      facts->exit = affine_offset(
          nest_floor(l->nest, affine_without(*condition, facts->counter), -factor), 1);
    if (loop->tests_last) {
      *condition = affine_offset(*condition, -factor);
      lift_assume(l, &facts->entered, affine_substitute(*condition, facts->counter, facts->first));
    }
  }
  facts->exit.broken |= test.count != 1;
  domain_require_all(l->arena, &facts->domain, &test);
  if (!whole || !bounds || (loop->tests_last && facts->first.broken))
    lift_refuse(l, loop->line,
                "the number of this loop's iterations depends on data or is not a linear function "
                "of the outer counters; count with a constant step to a bound that is fixed "
                "before the nest");
}

const loop_facts *lift_loop(lifter *l, int number) {
  const source_loop *loop = &l->source->loops.at[number];
  loop_facts *facts = &l->loops[number];
  if (facts->progress != UNSEEN)
    return facts;
  const domain *outer = lift_loop_domain(l, loop->parent);
  if (facts->progress != UNSEEN)
    return facts;
  *facts = (loop_facts){.progress = STARTED,
                        .counter = nest_add_counter(l->nest),
                        .control = NO_OP,
                        .exit.broken = true};
  domain_require_all(l->arena, &facts->entered, outer);
  facts->skippable =
      loop->guard != NO_OP && !lift_conditions(l, loop->guard, true, &facts->entered);
  domain_require_all(l->arena, &facts->domain, &facts->entered);
  choose_counter(l, number);
  bound_counter(l, number);
  facts->progress = DONE;
  return facts;
}

const domain *lift_loop_domain(lifter *l, int loop) {
  static const domain everywhere;
  if (loop == TOP_LEVEL)
    return &everywhere;
  const loop_facts *facts = lift_loop(l, loop);
  if (facts->progress != DONE)
    lift_refuse(l, l->source->loops.at[loop].line, "this loop's test depends on a loop inside it");
  return &facts->domain;
}

void lift_loops_around(lifter *l, int at) {
  int loop = lift_op(l, at)->loop;
  if (loop != TOP_LEVEL && at < l->source->loops.at[loop].test_end &&
      !l->source->loops.at[loop].tests_last)
    loop = l->source->loops.at[loop].parent;
  if (loop != TOP_LEVEL)
    lift_loop(l, loop);
}

variable_list lift_counters(lifter *l, int loop) {
  if (loop == TOP_LEVEL)
    return (variable_list){0};
  variable_list counters = lift_counters(l, l->source->loops.at[loop].parent);
  PUSH(l->arena, counters, lift_loop(l, loop)->counter);
  return counters;
}

domain lift_op_domain(lifter *l, int at, bool *exactly) {
  const source_op *o = lift_op(l, at);
  const source_loop *loop = o->loop == TOP_LEVEL ? NULL : &l->source->loops.at[o->loop];
  bool on_entry = loop && at < loop->test_end && o->op.guard == loop->guard;
  domain where = {0};
  domain_require_all(l->arena, &where, lift_loop_domain(l, on_entry ? loop->parent : o->loop));
  *exactly = o->op.guard == NO_OP || lift_conditions(l, o->op.guard, true, &where);
  return where;
}

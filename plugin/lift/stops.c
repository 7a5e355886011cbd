/* Loops that may stop before their count is full. A carried flag guards all of their operations, so
   that the remaining iterations do nothing, and lowering leaves those out. */
#include "lift/lifter.h"

#include "nest/depend.h"

/* In lanes, a flag as wide as the values is their mask as it stands. */
static scalar flag_type(const source *s, const source_loop *loop) {
  for (int at = loop->first_op; at < s->ops.count; at++)
    if (s->ops.at[at].op.type == T_F64)
      return T_I64;
  return T_I32;
}

int source_may_stop(source *s) {
  source_loop *loop = &s->loops.at[s->loop];
  scalar type = flag_type(s, loop);
  loop->running = source_carry(s, source_constant(s, type, -1));
  s->ops.at[loop->running].name = "running";
  int runs = source_apply(s, OP_LESS, T_BOOL, loop->running, source_constant(s, type, 0));
  return loop->running_guard = source_both(s, loop->guard, runs);
}

void source_stop_unless(source *s, int guard) {
  int flag = s->loops.at[s->loop].running;
  scalar type = s->ops.at[flag].op.type;
  source_set_next(
      s, flag, source_select(s, guard, source_constant(s, type, -1), source_constant(s, type, 0)));
}

static bool is_fixed_in_loop(const source *s, int at, int depth) {
  const source_op *o = &s->ops.at[at];
  if (!source_encloses(s, s->loop, o->loop))
    return true;
  bool fixed = depth && (opcode_is_arithmetic(o->op.code) ||
                         (o->op.code == OP_LOAD && o->op.guard == s->loops.at[s->loop].guard));
  for (int i = 0; fixed && i < OP_ARGUMENTS && o->op.arg[i] != NO_OP; i++)
    fixed = is_fixed_in_loop(s, o->op.arg[i], o->op.code == OP_LOAD ? 0 : depth - 1);
  return fixed;
}

int source_guard_of_load(const source *s, int address) {
  enum { DEEPEST = 8 };
  const source_loop *loop = s->loop == TOP_LEVEL ? NULL : &s->loops.at[s->loop];
  bool in_first_iteration = loop && loop->running != NO_OP && s->guard == loop->running_guard;
  return in_first_iteration && is_fixed_in_loop(s, address, DEEPEST) ? loop->guard : s->guard;
}

static bool relates(const nest *n, const affine *list, int count, int counter, int least_terms) {
  for (int i = 0; i < count; i++)
    if (nest_uses(n, &list[i], counter) && list[i].count >= least_terms)
      return true;
  return false;
}

/* The range of such a counter is too large for the guard's arithmetic. */
static bool is_only_counted(nest *n, int counter) {
  reference_list references = depend_list(n, n->root, NO_OP);
  EACH (r, references) {
    const memref *ref = reference_memref(*r);
    const nest_array *array = &n->arrays.at[ref->array];
    const domain *where = &r->leaf->statement->domain;
    if ((array->kind != ARRAY_LOCAL && relates(n, ref->subscripts, array->rank, counter, 1)) ||
        relates(n, ref->conditions.at, ref->conditions.count, counter, 2) ||
        relates(n, where->at, where->count, counter, 2))
      return false;
  }
  EACH (a, n->assumptions)
    EACH (term, a->terms)
      if (nest_uses(n, &term->value, counter))
        return false;
  return true;
}

bool lift_is_endless(const lifter *l, int loop) {
  const source_loop *own = &l->source->loops.at[loop];
  return own->running != NO_OP && lift_op(l, own->test)->op.code == OP_CONSTANT &&
         lift_op(l, own->test)->op.value;
}

void lift_check_stops(lifter *l) {
  for (int loop = 0; loop < l->source->loops.count; loop++)
    if (lift_is_endless(l, loop) && !is_only_counted(l->nest, l->loops[loop].counter))
      lift_refuse(l, l->source->loops.at[loop].line,
                  "nothing but data bounds the cells that this loop touches; give it a bound that "
                  "is fixed before the nest");
}

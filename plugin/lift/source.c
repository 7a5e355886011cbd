#include "lift/source.h"

#include <string.h>

source *source_new(arena *a) {
  source *s = NEW(a, source);
  *s = (source){.arena = a, .loop = TOP_LEVEL, .guard = NO_OP};
  return s;
}

bool source_encloses(const source *s, int outer, int inner) {
  while (inner != outer && inner != TOP_LEVEL)
    inner = s->loops.at[inner].parent;
  return inner == outer;
}

int source_current(const source *s, int value) {
  while (value != NO_OP && !source_encloses(s, s->ops.at[value].loop, s->loop))
    value = s->ops.at[value].after;
  return value;
}

static bool is_fixed(opcode code) { return code == OP_CONSTANT || code == OP_INPUT; }

int source_add(source *s, op o) {
  const op *arguments[OP_ARGUMENTS] = {0};
  for (int i = 0; i < OP_ARGUMENTS; i++) {
    if (o.code != OP_EXIT)
      o.arg[i] = source_current(s, o.arg[i]);
    if (o.arg[i] != NO_OP)
      arguments[i] = &s->ops.at[o.arg[i]].op;
  }
  int same = op_simplify(&o, arguments);
  if (same != NO_OP)
    return same;
  o.guard = is_fixed(o.code) ? NO_OP : source_current(s, s->guard);
  PUSH(s->arena, s->ops,
       (source_op){.op = o,
                   .loop = is_fixed(o.code) ? TOP_LEVEL : s->loop,
                   .segment = s->segment,
                   .after = NO_OP,
                   .line = s->line});
  return s->ops.count - 1;
}

int source_apply(source *s, opcode code, scalar type, int a, int b) {
  return source_add(s, op_make(code, type, a, b, NO_OP));
}

int source_constant(source *s, scalar type, long value) {
  return source_add(
      s, op_leaf(OP_CONSTANT, type, scalar_is_float(type) ? value : scalar_wrap(type, value)));
}

int source_select(source *s, int condition, int yes, int no) {
  scalar type = s->ops.at[yes].op.type;
  if (condition == NO_OP)
    return yes;
  if (type != T_BOOL)
    return source_add(s, op_make(OP_SELECT, type, condition, yes, no));
  int otherwise = source_apply(s, OP_NOT, T_BOOL, condition, NO_OP);
  return source_either(s, source_both(s, condition, yes), source_both(s, otherwise, no));
}

int source_input(source *s, scalar type) {
  PUSH(s->arena, s->inputs, type);
  return source_add(s, op_leaf(OP_INPUT, type, s->inputs.count - 1));
}

void source_assume(source *s, int condition) {
  int mark = source_apply(s, OP_CONVERT, T_I64, condition, NO_OP);
  s->ops.at[mark].assumed = true;
}

int source_function(source *s, math_function function, bool sets_errno) {
  int number = 0;
  while (number < s->functions.count && s->functions.at[number].id != function.id)
    number++;
  if (number == s->functions.count)
    PUSH(s->arena, s->functions,
         (math_function){arena_printf(s->arena, "%s", function.name), function.id, false});
  s->functions.at[number].sets_errno |= sets_errno;
  return number;
}

int source_both(source *s, int a, int b) {
  if (a == NO_OP || b == NO_OP)
    return a == NO_OP ? b : a;
  return source_apply(s, OP_AND, T_BOOL, a, b);
}

int source_either(source *s, int a, int b) {
  return a == NO_OP || b == NO_OP ? NO_OP : source_apply(s, OP_OR, T_BOOL, a, b);
}

void source_begin_loop(source *s) {
  PUSH(s->arena, s->loops,
       (source_loop){.parent = s->loop,
                     .line = s->line,
                     .guard = source_current(s, s->guard),
                     .first_op = s->ops.count,
                     .test = NO_OP,
                     .running = NO_OP,
                     .first_segment = ++s->segment});
  s->loop = s->loops.count - 1;
}

int source_carry(source *s, int initial) {
  return source_apply(s, OP_CARRY, s->ops.at[initial].op.type, initial, NO_OP);
}

int source_continue_if(source *s, int condition) {
  source_loop *loop = &s->loops.at[s->loop];
  loop->test = source_current(s, condition);
  loop->test_end = s->ops.count;
  loop->tests_last = s->segment != loop->first_segment;
  for (int at = loop->first_op; at < s->ops.count; at++)
    loop->tests_last |= s->ops.at[at].op.code == OP_STORE || s->ops.at[at].sets_errno;
  int here = loop->running == NO_OP ? loop->guard : s->guard;
  return loop->tests_last ? source_both(s, here, condition) : here;
}

void source_set_next(source *s, int carry, int next) {
  s->ops.at[carry].op.arg[1] = source_current(s, next);
}

int source_count(source *s) {
  int count = source_carry(s, source_constant(s, T_I64, 0));
  int next = source_apply(s, OP_ADD, T_I64, count, source_constant(s, T_I64, 1));
  s->ops.at[next].no_wrap = true;
  source_set_next(s, count, next);
  return count;
}

int source_add_like(source *s, op o, source_op model) {
  int count = s->ops.count;
  int at = source_add(s, o);
  if (at == count) {
    const source_op *placed = &s->ops.at[at];
    model.op = placed->op;
    model.loop = placed->loop;
    model.segment = placed->segment;
    model.after = NO_OP;
    s->ops.at[at] = model;
  }
  return at;
}

/* The last test of a top-tested loop is not part of any iteration, so what it computes from the
   carries is computed again behind the loop. */
void source_end_loop(source *s) {
  int ended = s->loop;
  source_loop *loop = &s->loops.at[ended];
  loop->end_op = s->ops.count;
  loop->last_segment = s->segment++;
  s->loop = loop->parent;
  for (int at = loop->first_op; at < loop->test_end; at++) {
    source_op inside = s->ops.at[at];
    if (inside.loop != ended || inside.op.code == OP_STORE)
      continue;
    bool repeated = !loop->tests_last && inside.op.code != OP_CARRY;
    s->guard = repeated ? inside.op.guard : loop->guard;
    int after = repeated ? source_add_like(s, inside.op, inside)
                         : source_apply(s, OP_EXIT, inside.op.type, at, NO_OP);
    s->ops.at[at].after = after;
  }
  s->guard = loop->guard;
}

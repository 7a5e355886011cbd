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

/* Adds an operation with all that is known of `model`. */
static int add_like(source *s, op o, source_op model) {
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
    int after = repeated ? add_like(s, inside.op, inside)
                         : source_apply(s, OP_EXIT, inside.op.type, at, NO_OP);
    s->ops.at[at].after = after;
  }
  s->guard = loop->guard;
}

typedef struct {
  source *to;
  const source *from;
  const int *inputs;
  int *places, guard;
} inlining;

static void enter_guard(inlining *in, int guard) {
  in->to->guard = in->guard;
  in->to->guard = source_both(in->to, in->guard, guard == NO_OP ? NO_OP : in->places[guard]);
}

/* What a callee knew of its pointers holds within one call of it, not across calls. */
static source_op without_context(source_op o) {
  o.facts.restrict_base = 0;
  o.facts.object_bytes = 0;
  o.member_array = o.safe = false;
  return o;
}

static void inline_op(inlining *in, int at) {
  const source_op *original = &in->from->ops.at[at];
  op o = original->op;
  if (o.code == OP_CARRY)
    o.arg[1] = NO_OP;
  enter_guard(in, o.guard);
  o = op_renumber(o, in->places);
  if (o.code == OP_CALL || (o.code == OP_SQRT && o.value)) {
    int shift = o.code == OP_SQRT;
    o.value = shift + source_function(in->to, in->from->functions.at[o.value - shift],
                                      original->sets_errno);
  }
  if (o.code == OP_INPUT)
    in->places[at] = in->inputs[o.value];
  else if (o.code == OP_EXIT)
    in->places[at] = source_current(in->to, o.arg[0]);
  else
    in->places[at] = add_like(in->to, o, without_context(*original));
}

/* Where the call is not made, the loop stops at once. */
static void inline_stop(inlining *in, const source_loop *original) {
  source *s = in->to;
  int flag = s->loops.at[s->loop].running = in->places[original->running];
  const op carry = s->ops.at[flag].op;
  source_set_next(s, flag,
                  source_select(s, in->guard, carry.arg[1], source_constant(s, carry.type, 0)));
}

/* Inlines operations [at, end) of loop `current`; `next` is the first loop not yet begun. */
static void inline_range(inlining *in, int current, int at, int end, int *next) {
  const source *from = in->from;
  const source_loop *own = current == TOP_LEVEL ? NULL : &from->loops.at[current];
  for (;;) {
    if (own && at == own->test_end && in->to->loops.at[in->to->loop].test == NO_OP)
      source_continue_if(in->to, in->places[own->test]);
    if (at == end)
      return;
    if (*next == from->loops.count || from->loops.at[*next].first_op != at) {
      inline_op(in, at++);
      continue;
    }
    int child = (*next)++;
    const source_loop *loop = &from->loops.at[child];
    enter_guard(in, loop->guard);
    in->to->line = loop->line;
    source_begin_loop(in->to);
    inline_range(in, child, at, loop->end_op, next);
    for (; at < loop->end_op; at++)
      if (from->ops.at[at].op.code == OP_CARRY && from->ops.at[at].loop == child)
        source_set_next(in->to, in->places[at], in->places[from->ops.at[at].op.arg[1]]);
    if (loop->running != NO_OP)
      inline_stop(in, loop);
    source_end_loop(in->to);
  }
}

const int *source_inline(source *s, const source *callee, const int *inputs) {
  inlining in = {s, callee, inputs, NEW_ARRAY(s->arena, int, callee->ops.count), s->guard};
  int next = 0;
  inline_range(&in, TOP_LEVEL, 0, callee->ops.count, &next);
  EACH (condition, callee->assumed)
    PUSH(s->arena, s->assumed, in.places[*condition]);
  s->guard = in.guard;
  return in.places;
}

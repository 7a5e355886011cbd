/* Puts the source of a routine in the place of a call. */
#include "lift/source.h"

typedef struct {
  source *to;
  const source *from;
  const int *inputs;
  int *places, guard;
  bool *was_stored;
} inlining;

static void enter_guard(inlining *in, int guard) {
  in->to->guard = in->guard;
  in->to->guard = source_both(in->to, in->guard, guard == NO_OP ? NO_OP : in->places[guard]);
}

/* What a callee knew of its pointers holds within one call of it, not across calls. */
static source_op without_context(source_op o) {
  o.facts.restrict_base = 0;
  o.facts.object_bytes = 0;
  o.member_array = o.safe = o.exists = false;
  return o;
}

/* What the caller has just put in a descriptor or in a variable is known, and so is what to expect
   of it. */
static void inline_computation(inlining *in, int at, op o) {
  source_op model = without_context(in->from->ops.at[at]);
  int stored = o.code == OP_LOAD ? source_last_stored(in->to, &model, o.type, o.arg[0]) : NO_OP;
  for (int i = 1; o.code == OP_SELECT && i < OP_ARGUMENTS; i++)
    if (model.expected && in->was_stored[model.op.arg[i]])
      model.expected = in->to->ops.at[o.arg[i]].expected;
  in->was_stored[at] = stored != NO_OP;
  in->places[at] = stored != NO_OP ? stored : source_add_like(in->to, o, model);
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
    inline_computation(in, at, o);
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
  inlining in = {s,        callee,
                 inputs,   NEW_ARRAY(s->arena, int, callee->ops.count),
                 s->guard, NEW_ARRAY(s->arena, bool, callee->ops.count)};
  int next = 0;
  inline_range(&in, TOP_LEVEL, 0, callee->ops.count, &next);
  s->guessed |= callee->guessed;
  s->guard = in.guard;
  return in.places;
}

#include "nest/capture.h"

static int count_before(const nest *n, int end, opcode code) {
  int count = 0;
  for (int at = 0; at < end; at++)
    count += n->invariants.ops.at[at].code == code;
  return count;
}

static int count_all(const nest *n, opcode code) {
  return count_before(n, n->invariants.ops.count, code);
}

static int place_of(const nest *n, int at) {
  opcode code = n->invariants.ops.at[at].code;
  return count_before(n, at, code) + (code == OP_LOAD ? count_all(n, OP_INPUT) : 0);
}

/* Counting words keeps shared operations from being spelt out without end. */
static const char *postfix(const nest *n, int at, int *words_left) {
  static const char signs[OPCODE_COUNT] = {
      [OP_ADD] = '+', [OP_SUBTRACT] = '-', [OP_MULTIPLY] = '*'};
  const op *o = &n->invariants.ops.at[at];
  if (--*words_left <= 0)
    return NULL;
  if (o->code == OP_CONSTANT)
    return arena_printf(n->arena, " c%ld", o->value);
  if (o->code == OP_INPUT || o->code == OP_LOAD)
    return arena_printf(n->arena, " v%d", place_of(n, at));
  if (o->code == OP_CONVERT || o->code == OP_BITCAST)
    return postfix(n, o->arg[0], words_left);
  const char *left = signs[o->code] ? postfix(n, o->arg[0], words_left) : NULL;
  const char *right = left ? postfix(n, o->arg[1], words_left) : NULL;
  return right ? arena_printf(n->arena, "%s%s %c", left, right, signs[o->code]) : NULL;
}

const char *capture_script(const nest *n, int most) {
  int inputs = count_all(n, OP_INPUT), loads = count_all(n, OP_LOAD);
  if (inputs + loads > most || n->inputs.count > most)
    return NULL;
  const char *script = arena_printf(n->arena, "%d %d", n->inputs.count, inputs + loads);
  EACH (o, n->invariants.ops)
    if (o->code == OP_INPUT)
      script = scalar_is_float(o->type) ? arena_printf(n->arena, "%s c0 k", script)
                                        : arena_printf(n->arena, "%s a%ld k", script, o->value);
  EACH (o, n->invariants.ops) {
    if (o->code != OP_LOAD)
      continue;
    const char *address = postfix(n, o->arg[0], &(int){most});
    if (!address)
      return NULL;
    script = arena_printf(n->arena, "%s%s %c%d", script, address,
                          scalar_is_signed(o->type) ? 's' : 'u', scalar_bytes(o->type));
  }
  return script;
}

op capture_fold(const op *constants, op o) {
  const op *arguments[OP_ARGUMENTS];
  ops_arguments(constants, &o, arguments);
  if (o.code == OP_ABS)
    o.code = arguments[0]->value < 0 ? OP_NEGATE : OP_CONVERT;
  if (o.code == OP_BITCAST)
    o.code = OP_CONVERT;
  int same = op_simplify(&o, arguments);
  return same == NO_OP ? o : constants[same];
}

int capture_count(const nest *n) { return count_all(n, OP_INPUT) + count_all(n, OP_LOAD); }

int capture_invariant_of(const nest *n, int value) {
  int at = 0;
  for (const op *ops = n->invariants.ops.at;
       (ops[at].code != OP_INPUT && ops[at].code != OP_LOAD) || place_of(n, at) != value;)
    at++;
  return at;
}

static void mark_sources(const nest *n, int at, bool *seen, bool *marks) {
  const op *o = &n->invariants.ops.at[at];
  if (seen[at])
    return;
  seen[at] = true;
  if (o->code == OP_INPUT || o->code == OP_LOAD) {
    marks[place_of(n, at)] = true;
    return;
  }
  for (int i = 0; i < OP_ARGUMENTS && o->arg[i] != NO_OP; i++)
    mark_sources(n, o->arg[i], seen, marks);
}

void capture_mark_sources(const nest *n, int invariant, bool *marks) {
  mark_sources(n, invariant, NEW_ARRAY(n->arena, bool, n->invariants.ops.count), marks);
}

long *capture_invariants(const nest *n, const long *values, int count) {
  if (count != capture_count(n))
    return NULL;
  op *constants = NEW_ARRAY(n->arena, op, n->invariants.ops.count);
  long *results = NEW_ARRAY(n->arena, long, n->invariants.ops.count + 1);
  for (int at = 0; at < n->invariants.ops.count; at++) {
    op o = n->invariants.ops.at[at];
    constants[at] = o.code == OP_INPUT || o.code == OP_LOAD
                        ? op_leaf(OP_CONSTANT, o.type, scalar_wrap(o.type, values[place_of(n, at)]))
                        : capture_fold(constants, o);
    if (constants[at].code != OP_CONSTANT)
      return NULL;
    results[at] = constants[at].value;
  }
  return results;
}

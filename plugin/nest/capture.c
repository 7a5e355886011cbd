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
  if (inputs + loads > most)
    return NULL;
  const char *script = arena_printf(n->arena, "%d %d", inputs, loads);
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

/* Folds `o`, whose arguments are among `constants`. */
static op fold(const op *constants, op o) {
  const op *arguments[OP_ARGUMENTS];
  ops_arguments(constants, &o, arguments);
  if (o.code == OP_ABS)
    o.code = arguments[0]->value < 0 ? OP_NEGATE : OP_CONVERT;
  if (o.code == OP_BITCAST)
    o.code = OP_CONVERT;
  int same = op_simplify(&o, arguments);
  return same == NO_OP ? o : constants[same];
}

long *capture_invariants(const nest *n, const long *values, int count) {
  if (count != count_all(n, OP_INPUT) + count_all(n, OP_LOAD))
    return NULL;
  op *constants = NEW_ARRAY(n->arena, op, n->invariants.ops.count);
  long *results = NEW_ARRAY(n->arena, long, n->invariants.ops.count + 1);
  for (int at = 0; at < n->invariants.ops.count; at++) {
    op o = n->invariants.ops.at[at];
    constants[at] = o.code == OP_INPUT || o.code == OP_LOAD
                        ? op_leaf(OP_CONSTANT, o.type, scalar_wrap(o.type, values[place_of(n, at)]))
                        : fold(constants, o);
    if (constants[at].code != OP_CONSTANT)
      return NULL;
    results[at] = constants[at].value;
  }
  return results;
}

/* A statement's operations, for one copy and all its lanes. */
#include "kernel/lowering.h"

#include "nest/branch.h"
#include "nest/patch.h"
#include "nest/record.h"

#include <math.h>

static instance new_instance(lowering *l, const node *leaf, bool in_lanes) {
  const statement *s = leaf->statement;
  level *lanes = in_lanes ? lower_lane_level(l) : NULL;
  return (instance){leaf, NEW_ARRAY(l->arena, int, s->ops.count),
                    lanes ? statement_variance(l->nest, s, &(variable_list){&lanes->counter, 1, 1})
                          : NULL,
                    NULL, 0};
}

instance body_instance(lowering *l, const node *leaf) {
  return new_instance(l, leaf, !leaf->serial);
}

static int scalar_index(lowering *l, const instance *in, const op *o, int lane) {
  level *lanes = lane ? lower_lane_level(l) : NULL;
  if (lanes)
    lanes->offset += lane;
  int value = lower_affine(l, lower_shifted(l, in->leaf->statement->indices.at[o->value]));
  if (lanes)
    lanes->offset -= lane;
  return kernel_unary(l->k, OP_CONVERT, o->type, value);
}

static int index_value(lowering *l, const instance *in, int at) {
  kernel *k = l->k;
  const op *o = &in->leaf->statement->ops.at[at];
  if (!in->varies || !in->varies[at])
    return scalar_index(l, in, o, 0);
  const level *lanes = lower_lane_level(l);
  const affine *e = &in->leaf->statement->indices.at[o->value];
  bool linear = !nest_uses_in_floor(l->nest, e, lanes->counter);
  int values[MOST_LANES];
  for (int lane = 0; lane < lanes->lanes; lane++)
    values[lane] =
        linear ? kernel_constant(k, o->type,
                                 scalar_wrap(o->type, lane * affine_factor(e, lanes->counter)))
               : scalar_index(l, in, o, lane);
  int vector = kernel_build(k, values, lanes->lanes);
  return linear ? kernel_binary(k, OP_ADD, scalar_index(l, in, o, 0), vector) : vector;
}

int body_lane_value(lowering *l, instance *in, int at, int lane) {
  const statement *s = in->leaf->statement;
  op o = s->ops.at[at];
  if (!in->varies || !in->varies[at] || !statement_is_address_step(l->nest, s, at))
    return kernel_extract(l->k, body_value(l, in, at), lane);
  if (o.code == OP_INDEX)
    return scalar_index(l, in, &o, lane);
  if (o.code == OP_LOAD) {
    location where = memory_locate(l, in, at);
    lane = where.lanes > 1 ? lane : 0;
    return kernel_load(l->k, o.type, 1, where.pointers[lane], where.offsets[lane], NO_OP, true);
  }
  for (int i = 0; i < OP_ARGUMENTS && o.arg[i] != NO_OP; i++)
    o.arg[i] = body_lane_value(l, in, o.arg[i], lane);
  return kernel_op(l->k, o);
}

/* Lanes that are switched off compute with values that raise no exception. What a guarded operation
   made from such values is as harmless, except as a divisor or under a root. */
static int harmless_argument(lowering *l, instance *in, const op *o, int which, int guard) {
  const op *argument = &in->leaf->statement->ops.at[o->arg[which]];
  int value = body_value(l, in, o->arg[which]);
  bool divides = which == 1 && (o->code == OP_DIVIDE || o->code == OP_REMAINDER);
  bool is_float = scalar_is_float(argument->type);
  if (guard == NO_OP || (is_float ? !l->nest->trapping_math : !divides))
    return value;
  if (argument->code == OP_CONSTANT
          ? !divides || (is_float && scalar_to_double(argument->value) != 0)
          : !divides && o->code != OP_SQRT && argument->guard == o->guard &&
                opcode_is_arithmetic(argument->code))
    return value;
  long neutral = !divides ? 0 : is_float ? scalar_from_double(1) : 1;
  return kernel_select(l->k, guard, value, kernel_constant(l->k, argument->type, neutral));
}

static int call_per_lane(lowering *l, op call, int guard) {
  kernel *k = l->k;
  int lanes = guard == NO_OP ? 1 : kernel_lanes(k, guard);
  for (int i = 0; i < 2 && call.arg[i] != NO_OP; i++)
    lanes = lanes > 1 ? lanes : kernel_lanes(k, call.arg[i]);
  int results[MOST_LANES];
  for (int lane = 0; lane < lanes; lane++) {
    op one = op_make(OP_CALL, call.type, NO_OP, NO_OP, NO_OP);
    one.value = call.value;
    for (int i = 0; i < 2 && call.arg[i] != NO_OP; i++)
      one.arg[i] = kernel_extract(k, call.arg[i], lane);
    int result = kernel_variable(k, kernel_constant(k, call.type, 0));
    kernel_if(k, guard == NO_OP ? kernel_true(k) : kernel_extract(k, guard, lane));
    kernel_set(k, result, kernel_effect(k, K_OP, one, NULL));
    kernel_end_if(k);
    results[lane] = kernel_get(k, result);
  }
  return kernel_build(k, results, lanes);
}

/* The instruction gives the value; the library is asked only when it has errno to set. */
static int square_root(lowering *l, op o) {
  kernel *k = l->k;
  int root = kernel_unary(k, OP_SQRT, o.type, o.arg[0]);
  if (o.value) {
    kernel_if_rarely(k, kernel_any(k, kernel_binary(k, OP_NOT_EQUAL, root, root)));
    o.value--;
    call_per_lane(l, o, NO_OP);
    kernel_end_if(k);
  }
  return root;
}

/* Adding the largest number below a half, away from zero, and truncating is exact. */
static int round_away(kernel *k, int x) {
  scalar type = kernel_type(k, x);
  double below_half = type == T_F32 ? nextafterf(0.5F, 0) : nextafter(0.5, 0);
  int half =
      kernel_binary(k, OP_COPYSIGN, kernel_constant(k, type, scalar_from_double(below_half)), x);
  return kernel_unary(k, OP_TRUNC, type, kernel_binary(k, OP_ADD, x, half));
}

static int arithmetic_value(lowering *l, instance *in, const op *original, int guard) {
  op o = *original;
  if (o.code == OP_CALL || o.code == OP_SQRT)
    o.arg[2] = NO_OP; /* it only orders the call */
  for (int i = 0; i < OP_ARGUMENTS && o.arg[i] != NO_OP; i++)
    o.arg[i] = harmless_argument(l, in, original, i, o.code == OP_CALL ? NO_OP : guard);
  switch (o.code) {
  case OP_CALL:
    return call_per_lane(l, o, guard);
  case OP_SQRT:
    return square_root(l, o);
  case OP_ROUND:
    return round_away(l->k, o.arg[0]);
  default:
    return kernel_op(l->k, o);
  }
}

static int load_fixed(lowering *l, instance *in, int at, int guard) {
  location where = memory_locate(l, in, at);
  int place = transpose_place(l, in, at, &where);
  if (place < 0)
    return memory_load(l, &where, guard);
  int vectors[PATCH_BYTES];
  transpose_load(l, &where, place, vectors);
  return vectors[place];
}

static int compute(lowering *l, instance *in, int at) {
  const statement *s = in->leaf->statement;
  const op *o = &s->ops.at[at];
  int packed = pack_value(l, in, at);
  if (packed != NO_OP)
    return packed;
  int guard = o->guard == NO_OP ? NO_OP : body_value(l, in, o->guard);
  guard = guard == kernel_true(l->k) ? NO_OP : guard;
  switch (o->code) {
  case OP_INVARIANT:
    return lower_invariant(l, (int)o->value);
  case OP_INDEX:
    return index_value(l, in, at);
  case OP_RECOVER:
    return product_recover(l, in, o);
  case OP_STORE:
    cells_store(l, in, at, body_value(l, in, o->arg[1]), guard);
    return 0;
  case OP_LOAD:
    if (l->nest->arrays.at[statement_ref(s, o)->array].written)
      return cells_load(l, in, at, guard);
    return load_fixed(l, in, at, guard);
  default:
    return arithmetic_value(l, in, o, guard);
  }
}

static bool is_under(const instance *in, int at, int test) {
  return at != NO_OP && in->branches[at].test == test;
}

/* Computes what a branch reads from outside, and marks what it hands back. */
static bool *prepare_branch(lowering *l, instance *in, int test, bool *uses_cells) {
  const statement *s = in->leaf->statement;
  bool *leaves = NEW_ARRAY(l->arena, bool, s->ops.count);
  for (int at = test + 1; at < s->ops.count; at++) {
    bool inside = is_under(in, at, test) && !pack_holds(l, in->leaf, at);
    *uses_cells |= inside && branch_has_effect(l->nest, s, &s->ops.at[at]);
    for (int i = 0; i < OP_OPERANDS; i++) {
      int operand = op_operand(&s->ops.at[at], i);
      if (inside && operand != NO_OP && !is_under(in, operand, test) &&
          !(i == 0 && opcode_is_memory(s->ops.at[at].code)))
        body_value(l, in, operand);
      else if (!is_under(in, at, test) && is_under(in, operand, test))
        leaves[operand] = true;
    }
  }
  return leaves;
}

static void run_branch(lowering *l, instance *in, int test) {
  kernel *k = l->k;
  const statement *s = in->leaf->statement;
  bool uses_cells = false;
  int taken = kernel_any(k, body_value(l, in, test));
  const bool *leaves = prepare_branch(l, in, test, &uses_cells);
  int *before = arena_copy(l->arena, in->values, s->ops.count * sizeof *before);
  int *results = NEW_ARRAY(l->arena, int, s->ops.count);
  for (int at = 0; at < s->ops.count; at++)
    if (leaves[at]) {
      int lanes = in->varies && in->varies[at] ? lower_lane_level(l)->lanes : 1;
      results[at] = kernel_variable(
          k, kernel_splat(k, kernel_constant(k, local_type(s->ops.at[at].type), 0), lanes));
    }
  if (uses_cells)
    cells_forget(l);
  kernel_if(k, taken);
  in->inside = test + 1;
  if (kernel_lanes(k, in->values[test] - 1) == 1)
    in->values[test] = kernel_true(k) + 1;
  for (int at = 0; at < s->ops.count; at++) {
    if (is_under(in, at, test) && branch_has_effect(l->nest, s, &s->ops.at[at]))
      body_value(l, in, at);
    if (leaves[at])
      kernel_set(k, results[at],
                 kernel_unary(k, OP_CONVERT, kernel_type(k, results[at]), body_value(l, in, at)));
  }
  in->inside = 0;
  if (uses_cells)
    cells_forget(l);
  kernel_end_if(k);
  for (int at = 0; at < s->ops.count; at++) {
    in->values[at] = is_under(in, at, test) ? taken + 1 : before[at];
    if (!leaves[at])
      continue;
    int value = kernel_get(k, results[at]);
    if (s->ops.at[at].type == T_BOOL)
      value = kernel_binary(k, OP_NOT_EQUAL, value, kernel_constant(k, kernel_type(k, value), 0));
    in->values[at] = value + 1;
  }
}

int body_value(lowering *l, instance *in, int at) {
  if (!in->values[at] && in->branches && in->branches[at].is_skipped && !in->inside)
    run_branch(l, in, in->branches[at].test);
  if (!in->values[at])
    in->values[at] = compute(l, in, at) + 1;
  return in->values[at] - 1;
}

/* Operations that touch written arrays or errno keep their order; the rest come when needed. */
static void run_instance(lowering *l, instance *in) {
  const statement *s = in->leaf->statement;
  bool *needed = NEW_ARRAY(l->arena, bool, s->ops.count);
  in->branches = branch_find(l->nest, in->leaf);
  for (int at = s->ops.count - 1; at >= 0; at--) {
    const op *o = &s->ops.at[at];
    needed[at] |= o->code == OP_STORE;
    for (int i = 0; needed[at] && !pack_holds(l, in->leaf, at) && i < OP_OPERANDS; i++)
      if (op_operand(o, i) != NO_OP)
        needed[op_operand(o, i)] = true;
  }
  for (int at = 0; at < s->ops.count; at++) {
    const op *o = &s->ops.at[at];
    if (needed[at] && !pack_holds(l, in->leaf, at) && branch_has_effect(l->nest, s, o))
      body_value(l, in, at);
  }
}

/* All lanes can store to one cell together only as the parts of a promoted reduction. */
static bool needs_turns(lowering *l, instance *in) {
  const statement *s = in->leaf->statement;
  const level *lanes = lower_lane_level(l);
  for (int at = 0; at < s->ops.count; at++) {
    const op *o = &s->ops.at[at];
    if (o->code != OP_STORE || memref_uses(l->nest, statement_ref(s, o), lanes->counter) ||
        (o->arg[0] != NO_OP && in->varies[o->arg[0]]))
      continue;
    if (statement_ref(s, o)->scattered)
      return true;
    cell c = cells_identify(l, in, at);
    const cell *promoted = cells_find_promoted(l, &c);
    if (!promoted || promoted->copy == NO_OP)
      return true;
  }
  return false;
}

/* In which lanes storing operation `at` would change the cell of `store`. */
static int changes_cell(lowering *l, instance *in, int at, const op *store) {
  kernel *k = l->k;
  const statement *s = in->leaf->statement;
  const op *o = &s->ops.at[at];
  if (record_is_old_value(l->nest, s, at, store))
    return kernel_not(k, kernel_true(k));
  bool keeps_old = o->code == OP_SELECT && (record_is_old_value(l->nest, s, o->arg[1], store) ||
                                            record_is_old_value(l->nest, s, o->arg[2], store));
  if (!keeps_old && at != store->arg[1] && scalar_is_float(o->type) && o->code != OP_SELECT)
    return kernel_true(k);
  if ((scalar_is_float(o->type) && !keeps_old) || o->code == OP_MIN || o->code == OP_MAX)
    return kernel_differ(k, body_value(l, in, at),
                         cells_load(l, in, (int)(store - s->ops.at), NO_OP));
  if (o->code != OP_SELECT)
    return kernel_true(k);
  int condition = body_value(l, in, o->arg[0]);
  return kernel_or(k, kernel_and(k, condition, changes_cell(l, in, o->arg[1], store)),
                   kernel_and(k, kernel_not(k, condition), changes_cell(l, in, o->arg[2], store)));
}

/* If no lane changes anything from the state before the vector, none does in its turn. */
static int breaks_record(lowering *l, const node *leaf, bool in_lanes) {
  kernel *k = l->k;
  instance in = new_instance(l, leaf, in_lanes);
  int breaks = kernel_not(k, kernel_true(k));
  EACH (o, leaf->statement->ops)
    if (o->code == OP_STORE)
      breaks = kernel_or(k, breaks,
                         o->guard != NO_OP ? body_value(l, &in, o->guard)
                                           : changes_cell(l, &in, o->arg[1], o));
  return kernel_any(k, breaks);
}

static void take_turns(lowering *l, const node *leaf, bool keeps_record) {
  level *lanes = lower_lane_level(l);
  for (int lane = 0; lane < lanes->lanes; lane++, lanes->offset++) {
    instance in = new_instance(l, leaf, false);
    /* Where the values keep rising, a predicted branch is quicker than a chain of choices. */
    if (keeps_record) {
      int breaks = breaks_record(l, leaf, false);
      cells_forget(l);
      kernel_if(l->k, breaks);
    }
    run_instance(l, &in);
    if (keeps_record) {
      cells_forget(l);
      kernel_end_if(l->k);
    }
  }
  lanes->offset -= lanes->lanes;
}

void body_statement(lowering *l, const node *leaf) {
  const level *lanes = lower_lane_level(l);
  instance in = body_instance(l, leaf);
  if (!lanes || (!leaf->serial && !needs_turns(l, &in))) {
    run_instance(l, &in);
  } else if (leaf->serial && record_is_kept(l->nest, leaf->statement, lanes->counter)) {
    int breaks = breaks_record(l, leaf, true);
    cells_forget(l);
    kernel_if_rarely(l->k, breaks);
    take_turns(l, leaf, true);
    kernel_end_if(l->k);
  } else {
    take_turns(l, leaf, false);
  }
}

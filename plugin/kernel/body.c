/* A statement's operations, for one copy and all its lanes. */
#include "kernel/lowering.h"

#include "nest/branch.h"
#include "nest/patch.h"

#include <math.h>

instance body_begin(lowering *l, const node *leaf, bool in_lanes) {
  const statement *s = leaf->statement;
  level *lanes = in_lanes ? lower_lane_level(l) : NULL;
  return (instance){leaf, NEW_ARRAY(l->arena, int, s->ops.count),
                    lanes ? statement_variance(l->nest, s, &(variable_list){&lanes->counter, 1, 1})
                          : NULL,
                    NULL, 0};
}

instance body_instance(lowering *l, const node *leaf) { return body_begin(l, leaf, !leaf->serial); }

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

int body_value(lowering *l, instance *in, int at) {
  if (!in->values[at] && in->branches && in->branches[at].is_skipped && !in->inside)
    jump_over_branch(l, in, in->branches[at].test);
  if (!in->values[at])
    in->values[at] = compute(l, in, at) + 1;
  return in->values[at] - 1;
}

/* Operations that touch written arrays or errno keep their order; the rest come when needed. */
void body_run(lowering *l, instance *in) {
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

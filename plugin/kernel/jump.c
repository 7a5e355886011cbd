/* The costly arm of a branch on data, behind a jump that is taken when no lane needs it. */
#include "kernel/lowering.h"

#include "nest/branch.h"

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

void jump_over_branch(lowering *l, instance *in, int test) {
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

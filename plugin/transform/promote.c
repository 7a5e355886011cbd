/* promote(k, a): cells that k does not move through stay in registers while it runs. Lowering does
   that wherever it is legal, so the step's own work is to refuse where it is not. */
#include "transform/transform.h"

#include "nest/statement.h"

static bool stays_put(nest *n, const node *loop, reference r) {
  variable_list moving = {0};
  for (const node *inner = r.leaf->parent; inner != loop->parent; inner = inner->parent) {
    if (memref_uses(n, reference_memref(r), inner->counter))
      return false;
    PUSH(n->arena, moving, inner->counter);
  }
  int address = reference_op(r)->arg[0];
  return reference_op(r)->guard == NO_OP &&
         (address == NO_OP || !statement_variance(n, r.leaf->statement, &moving)[address]);
}

static const char *find_disturbance(nest *n, const node *loop, reference held) {
  reference_list others = depend_list(n, loop, reference_memref(held)->array);
  domain run = depend_same_iteration(n, loop->parent);
  EACH (other, others) {
    bool same_cell = reference_op(*other)->arg[0] == reference_op(held)->arg[0] &&
                     memref_same_subscripts(n, reference_memref(*other), reference_memref(held));
    if (!same_cell && depend_references(n, held, *other, &run))
      return arena_printf(n->arena, "a register would miss a use of %s",
                          depend_describe(n, &(dependence){held, *other, run}));
  }
  return NULL;
}

const char *transform_promote(schedule *s, const operand *operands, int count) {
  nest *n = s->nest;
  const node *loop = operands[0].loop;
  reference_list references = depend_list(n, loop, count > 1 ? operands[1].array : NO_OP);
  const char *why = "the loop stays on no cell, or only under a condition";
  EACH (r, references) {
    const char *disturbance = stays_put(n, loop, *r) ? find_disturbance(n, loop, *r) : why;
    if (disturbance && disturbance != why)
      return disturbance;
    why = disturbance;
  }
  return why;
}

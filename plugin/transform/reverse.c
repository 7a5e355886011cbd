/* reverse(i): i runs backwards. */
#include "transform/transform.h"

const char *transform_reverse(schedule *s, const operand *operands, int count) {
  (void)count;
  nest *n = s->nest;
  node *loop = operands[0].loop;
  for (const node *outer = loop; tree_is_loop(outer); outer = outer->parent)
    if (n->variables.at[outer->counter].divisor)
      return "a loop cannot be reversed inside tiles";
  domain later = depend_carried(n, loop);
  const char *why = s->unchecked ? NULL : schedule_forbids(s, loop, loop, &later);
  if (!why)
    tree_substitute(n, loop, loop->counter, affine_scale(affine_variable(loop->counter), -1));
  return why;
}

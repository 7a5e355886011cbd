/* skew(j, i, F): j counts j + F*i from now on. The order of execution stays as it is. */
#include "transform/transform.h"

const char *transform_skew(schedule *s, const operand *operands, int count) {
  (void)count;
  node *loop = operands[0].loop;
  const node *outer = operands[1].loop;
  if (loop == outer || !tree_contains(outer, loop))
    return "the second loop must be around the first";
  affine before = affine_add(affine_variable(loop->counter), -operands[2].number,
                             affine_variable(outer->counter));
  tree_substitute(s->nest, loop, loop->counter, before);
  return NULL;
}

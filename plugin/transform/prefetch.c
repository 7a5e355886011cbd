/* prefetch(i, D): each iteration of i starts by asking for the lines that the one D later will
   touch. */
#include "transform/transform.h"

const char *transform_prefetch(schedule *s, const operand *operands, int count) {
  enum { NEAR = 2, FAR = 64 };
  (void)s;
  node *loop = operands[0].loop;
  long usual = tree_is_innermost(loop) ? FAR : NEAR;
  loop->prefetch = (int)(count > 1 ? operands[1].number : usual);
  return NULL;
}

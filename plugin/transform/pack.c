/* pack(i): operands of innermost loops that all iterations of i share are computed once for each
   run of i, into a buffer in the order of their use. Lowering leaves out any that a store might
   spoil. */
#include "transform/transform.h"

const char *transform_pack(schedule *s, const operand *operands, int count) {
  (void)s;
  (void)count;
  if (tree_is_innermost(operands[0].loop))
    return "it has no loop inside it";
  operands[0].loop->packs = true;
  return NULL;
}

/* decompose(N): the tuner exports the nest's codelets, which must have N levels of loops to give.
   The tree stays as it is. */
#include "transform/transform.h"

const char *transform_decompose(schedule *s, const operand *operands, int count) {
  int height = tree_height(s->root);
  return count && operands[0].number > height
             ? arena_printf(s->nest->arena, "the nest has only %d levels of loops", height)
             : NULL;
}

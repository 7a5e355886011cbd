/* interchange(a, b): the two loops change places. */
#include "transform/transform.h"

const char *transform_interchange(schedule *s, const operand *operands, int count) {
  bool first_is_outer = tree_contains(operands[0].loop, operands[1].loop);
  return transform_order(s, (operand[]){operands[first_is_outer], operands[!first_is_outer]},
                         count);
}

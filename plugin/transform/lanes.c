/* lanes(j, N): the iterations of j run in N vectors, through everything inside it. The part of a
   statement that one lane hands to the next is split off, and runs lane by lane. */
#include "transform/transform.h"

#include "base/number.h"
#include "nest/prefix.h"
#include "nest/record.h"

int lanes_count(const schedule *s, const node *loop) {
  nest *n = s->nest;
  node_list leaves = tree_statements(n, loop);
  long lanes = s->machine->vector_bytes;
  bool any = false;
  EACH (leaf, leaves) {
    const statement *body = (*leaf)->statement;
    const bool *as_vector = statement_vector_ops(n, body, loop->counter);
    bool in_lanes =
        !(*leaf)->serial || record_is_kept(n, body, loop->counter) || prefix_find(n, *leaf);
    for (int at = 0; at < body->ops.count && in_lanes; at++) {
      scalar type = body->ops.at[at].type;
      int bytes =
          scalar_is_float(type) ? s->machine->vector_bytes : s->machine->integer_vector_bytes;
      if (as_vector[at] && type != T_BOOL)
        lanes = lesser(lanes, bytes / scalar_bytes(type));
      any |= as_vector[at];
    }
  }
  return any ? (int)lanes : 1;
}

const char *transform_lanes(schedule *s, const operand *operands, int count) {
  nest *n = s->nest;
  node *loop = operands[0].loop;
  node_list leaves = tree_statements(n, loop);
  EACH (leaf, leaves)
    if (tree_lane_loop(*leaf))
      return "lanes cannot be nested in lanes";
  loop->lanes = lanes_count(s, loop);
  EACH (leaf, leaves)
    lanes_split_off_serial(n, loop, *leaf);
  loop->lanes = (int)lesser(loop->lanes, lanes_count(s, loop));
  if (loop->lanes < 2)
    return "every iteration depends on the one before it";
  return transform_jam(s, operands, count);
}

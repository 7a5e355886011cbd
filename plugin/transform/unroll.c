/* unroll(k, N): a loop of at most N iterations is replaced by them; a longer innermost one runs N
   in each turn. */
#include "transform/transform.h"

enum { MOST_COPIES = 64, MOST_OPERATIONS = 20000 };

long unroll_trips(nest *n, const node *loop, affine *first) {
  domain lows = tree_shared_bounds(n, loop, 1, &(domain){0});
  domain highs = tree_shared_bounds(n, loop, -1, &(domain){0});
  long trips = 0;
  EACH (low, lows)
    EACH (high, highs) {
      affine gap = affine_subtract(*high, *low);
      if (!gap.count && !gap.broken && gap.constant >= 0 && (!trips || gap.constant < trips)) {
        trips = gap.constant + 1;
        *first = *low;
      }
    }
  return trips;
}

const char *transform_unroll(schedule *s, const operand *operands, int count) {
  nest *n = s->nest;
  node *loop = operands[0].loop;
  affine first;
  long trips = unroll_trips(n, loop, &first);
  if (!trips || trips > operands[1].number)
    return tree_is_innermost(loop) ? transform_jam(s, operands, count)
                                   : "an outer loop can only be unrolled whole; try jam";
  long operations = 0;
  node_list leaves = tree_statements(n, loop);
  EACH (leaf, leaves)
    operations += trips * (*leaf)->statement->ops.count;
  if (trips > MOST_COPIES || operations > MOST_OPERATIONS)
    return "it would make too much code";
  node *parent = loop->parent;
  for (long i = 0; i < trips; i++)
    EACH (child, loop->body) {
      node *copy = tree_duplicate(n, *child);
      tree_substitute(n, copy, loop->counter, affine_offset(first, i));
      tree_insert(n, parent, tree_position(loop), copy);
    }
  tree_detach(loop);
  tree_tidy(n, parent);
  return NULL;
}

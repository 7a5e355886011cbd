/* jam(i, N): N iterations run together, sharing the loops inside. Neighbouring statements run for
   one iteration before they run for the next. */
#include "transform/transform.h"

#include "base/number.h"

enum { MOST_COPIES = 64, MOST_OPERATIONS = 4000 };

static bool are_neighbours(const node *a, const node *b) {
  if (a->parent != b->parent)
    return false;
  long last = greater(tree_position(a), tree_position(b));
  for (long i = lesser(tree_position(a), tree_position(b)); i < last; i++)
    if (!a->parent->body.at[i]->statement)
      return false;
  return true;
}

/* `early` in a later iteration of the block would run before `late` in an earlier one. */
static const char *check_pair(schedule *s, const node *loop, const node *early, const node *late,
                              const domain *behind) {
  domain tie;
  domain_list pieces = depend_earlier(s->nest, early, late, loop, behind, &tie);
  if (tree_precedes(early, late) && !are_neighbours(early, late))
    PUSH(s->nest->arena, pieces, tie);
  EACH (piece, pieces) {
    const char *why = schedule_forbids(s, early, late, piece);
    if (why)
      return why;
  }
  return NULL;
}

const char *jam_obstacle(schedule *s, const node *loop) {
  nest *n = s->nest;
  node_list leaves = tree_statements(n, loop);
  domain behind = depend_same_block(n, loop);
  domain_require(n->arena, &behind, affine_complement(depend_distance(loop->counter)));
  EACH (early, leaves) {
    EACH (condition, (*early)->statement->domain)
      if (nest_uses_in_floor(n, condition, loop->counter))
        return "a bound inside it depends on a quotient or remainder of its counter";
    EACH (late, leaves) {
      const char *why =
          depend_may_clash(n, *early, *late) ? check_pair(s, loop, *early, *late, &behind) : NULL;
      if (why)
        return why;
    }
  }
  return NULL;
}

const char *transform_jam(schedule *s, const operand *operands, int count) {
  node *loop = operands[0].loop;
  long copies = count > 1 ? operands[1].number : 1;
  node_list leaves = tree_statements(s->nest, loop);
  EACH (leaf, leaves) {
    long total = copies;
    for (const node *outer = *leaf; outer; outer = outer->parent)
      total *= outer == loop ? 1 : outer->copies;
    if (total > MOST_COPIES ||
        (total > 1 && total * (*leaf)->statement->ops.count > MOST_OPERATIONS))
      return "it would make more than 64 copies of a statement, or too much code";
  }
  loop->copies = (int)copies;
  return NULL;
}

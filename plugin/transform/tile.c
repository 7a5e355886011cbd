/* tile(a, A, b, B, ...): loops a.t, b.t, ... over tiles of these sizes go, in this order, around
   the outermost of the named loops. */
#include "transform/transform.h"

const char *tile_obstacle(schedule *s, const node *top, const node *carrier, const node *loop,
                          affine skew) {
  nest *n = s->nest;
  affine moved = affine_add(affine_variable(loop->counter), 1, skew);
  affine distance = affine_subtract(depend_prime(n, moved), moved);
  for (; tree_contains(top, carrier); carrier = carrier->parent) {
    domain relation = depend_same_iteration(n, carrier->parent);
    domain_require(n->arena, &relation, affine_offset(depend_distance(carrier->counter), -1));
    domain_require(n->arena, &relation, affine_complement(distance));
    const char *why = schedule_forbids(s, loop, loop, &relation);
    if (why)
      return why;
  }
  return NULL;
}

/* Tiles start where the loop does, if that is always the same place. */
static affine first_value(nest *n, const node *loop) {
  node_list leaves = tree_statements(n, loop);
  EACH (leaf, leaves)
    EACH (condition, (*leaf)->statement->domain) {
      affine rest = affine_without(*condition, loop->counter);
      if (!(*leaf)->statement->thin && affine_factor(condition, loop->counter) == 1 &&
          nest_is_invariant(n, &rest))
        return affine_scale(rest, -1);
    }
  return affine_constant(0);
}

static const char *tile_name(nest *n, node *loop) {
  const char *name = arena_printf(n->arena, "%s.t", loop->name);
  if (!tree_find_loop(tree_root(loop), name))
    return name;
  return arena_printf(n->arena, "%s%d", name, ++loop->offshoots + 1);
}

static const char *add_tile_loop(nest *n, node *top, node *loop, long size) {
  affine offset = affine_subtract(affine_variable(loop->counter), first_value(n, loop));
  int counter = nest_tile_counter(n, offset, size);
  node_list loops = tree_loops(n, tree_root(top));
  EACH (other, loops)
    if ((*other)->counter == counter && (tree_contains(*other, top) || tree_contains(top, *other)))
      return "the loop already has tiles of this size";
  affine within = affine_add(offset, -size, affine_variable(counter));
  domain conditions = {0};
  domain_require(n->arena, &conditions, within);
  domain_require(n->arena, &conditions, affine_subtract(affine_constant(size - 1), within));
  tree_restrict(n, top, &conditions);
  tree_wrap(n, top, tree_new_loop(n, tile_name(n, loop), counter, loop->line));
  return NULL;
}

const char *transform_tile(schedule *s, const operand *operands, int count) {
  node_list band = order_band(s->nest, operands, count, 2);
  if (!band.count)
    return "the loops must be different ones, and perfectly nested; try distribute or sink";
  const char *why = NULL;
  for (int i = 0; i < count && !why && !s->unchecked; i += 2)
    why = tile_obstacle(s, band.at[0], operands[i].loop->parent, operands[i].loop,
                        affine_constant(0));
  for (int i = 0; i < count && !why; i += 2)
    why = add_tile_loop(s->nest, band.at[0], operands[i].loop, operands[i + 1].number);
  return why;
}

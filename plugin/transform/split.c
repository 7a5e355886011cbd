/* split(j): where a store that moves with j passes a load that does not, j ends; j.2 runs that one
   iteration and j.3 the rest. The order of execution stays as it is. */
#include "transform/transform.h"

#include "nest/statement.h"

/* The value of the counter at which the two references meet; broken if there is no such formula. */
static affine crossing(const nest *n, const memref *store, const memref *load, int counter) {
  affine nowhere = {.broken = true};
  if (store->scattered || load->scattered || memref_uses(n, load, counter))
    return nowhere;
  for (int d = 0; d < n->arrays.at[store->array].rank; d++) {
    long factor = affine_factor(&store->subscripts[d], counter);
    if (!factor || nest_uses_in_floor(n, &store->subscripts[d], counter))
      continue;
    affine gap =
        affine_subtract(load->subscripts[d], affine_without(store->subscripts[d], counter));
    affine at = affine_constant(gap.constant / factor);
    for (int i = 0; i < gap.count; i++)
      at = affine_add(at, gap.factor[i] / factor, affine_variable(gap.variable[i]));
    return at;
  }
  return nowhere;
}

static affine find_crossing(nest *n, const node *loop) {
  reference_list references = depend_list(n, loop, NO_OP);
  domain same_run = depend_same_iteration(n, loop->parent);
  EACH (store, references)
    EACH (load, references) {
      if (!reference_writes(*store) || reference_writes(*load) ||
          reference_memref(*store)->array != reference_memref(*load)->array)
        continue;
      affine at = crossing(n, reference_memref(*store), reference_memref(*load), loop->counter);
      if (!at.broken && depend_references(n, *store, *load, &same_run))
        return at;
    }
  return (affine){.broken = true};
}

const char *transform_split(schedule *s, const operand *operands, int count) {
  (void)count;
  nest *n = s->nest;
  node *loop = operands[0].loop;
  affine past = affine_subtract(affine_variable(loop->counter), find_crossing(n, loop));
  if (!tree_is_innermost(loop) || past.broken)
    return "it is not an innermost loop in which a store passes a load";
  node *middle = tree_duplicate(n, loop);
  node *after = tree_duplicate(n, loop);
  tree_insert(n, loop->parent, tree_position(loop) + 1, middle);
  tree_insert(n, loop->parent, tree_position(loop) + 2, after);
  tree_restrict(n, loop, &(domain){(affine[]){affine_complement(past)}, 1, 1});
  tree_restrict(n, middle, &(domain){(affine[]){past, affine_scale(past, -1)}, 2, 2});
  tree_restrict(n, after, &(domain){(affine[]){affine_offset(past, -1)}, 1, 1});
  return NULL;
}

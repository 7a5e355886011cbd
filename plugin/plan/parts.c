#include "plan/parts.h"

#include "nest/depend.h"
#include "nest/statement.h"

/* Inside the loop that swaps them, buffers are separate arrays. */
static bool is_into_swapped(nest *n, reference r) {
  int outermost = tree_counters(n, r.leaf).at[0];
  return memref_uses(n, reference_memref(r), outermost) &&
         !memref_advances(n, reference_memref(r), outermost);
}

/* An offset that stands still in the innermost loop is a parameter of that loop alone. */
static bool has_steady_offset(nest *n, reference r) {
  return !statement_offset_varies(n, r.leaf->statement, reference_op(r), r.leaf->parent->counter);
}

bool parts_are_clearer(nest *n) {
  reference_list references = depend_list(n, n->root, NO_OP);
  EACH (r, references)
    if (reference_memref(*r)->scattered && n->arrays.at[reference_memref(*r)->array].written &&
        tree_path(n, r->leaf).count > 1 &&
        (is_into_swapped(n, *r) || (!reference_writes(*r) && has_steady_offset(n, *r))))
      return true;
  return false;
}

bool parts_may_gain(nest *n, bool hopeless) {
  node_list leaves = tree_statements(n, n->root);
  EACH (leaf, leaves)
    if ((*leaf)->statement->skippable)
      return true;
  return (!hopeless && tree_loops(n, n->root).count > tree_height(n->root)) || parts_are_clearer(n);
}

/* peel(j): the iterations at the ends of j, where an index is clamped, wrapped or tested, go to
   loops of their own, and j runs the rest without those tests. The order of execution stays as it
   is. */
#include "transform/transform.h"

#include "nest/fold.h"
#include "nest/narrow.h"
#include "nest/statement.h"

#include <stdlib.h>

static bool fold_leaf(schedule *s, const node *loop, node *leaf, domain *interior,
                      domain *assumed) {
  nest *n = s->nest;
  shape middle = shape_of_domain(n, &leaf->statement->domain, shape_usual_sizes(n));
  folding away = {.counter = loop->counter, .middle = &middle};
  statement *folded = statement_fold(n, leaf->statement, &away);
  if (!away.interior.count)
    return true;
  leaf->statement = statement_narrow(n, folded);
  EACH (condition, away.interior) {
    affine whole = tree_for_all(n, *condition, leaf, loop);
    if (whole.broken || labs(affine_factor(&whole, loop->counter)) != 1)
      return false;
    if (!solver_implies(n, &folded->domain, whole))
      domain_require(n->arena, interior, whole);
  }
  return fold_assume_in_range(n, leaf, &away, assumed);
}

const char *transform_peel(schedule *s, const operand *operands, int count) {
  enum { MOST_EDGES = 4 };
  (void)count;
  nest *n = s->nest;
  node *loop = operands[0].loop;
  node *whole = tree_clone(n, loop);
  domain interior = {0};
  domain assumed = {0};
  node_list leaves = tree_statements(n, loop);
  EACH (leaf, leaves)
    if (!fold_leaf(s, loop, *leaf, &interior, &assumed))
      return "an index in it is too complex";
  if (!interior.count || interior.count > MOST_EDGES)
    return "no index in it is clamped, wrapped or tested at its ends, or too many are";
  s->root->assumed = domain_meet(n->arena, &s->root->assumed, &assumed);
  domain inside = {0};
  for (long side = 1; side >= -1; side -= 2)
    EACH (condition, interior) {
      if (affine_factor(condition, loop->counter) != side)
        continue;
      node *edge = tree_duplicate(n, whole);
      domain outside = domain_with(n->arena, &inside, affine_complement(*condition));
      tree_restrict(n, edge, &outside);
      tree_insert(n, loop->parent, tree_position(loop) + (side < 0), edge);
      domain_require(n->arena, &inside, *condition);
    }
  node_list kept = tree_loops(n, loop);
  node_list copied = tree_loops(n, whole);
  for (int i = 0; i < kept.count; i++)
    kept.at[i]->offshoots = copied.at[i]->offshoots;
  tree_restrict(n, loop, &inside);
  tree_tidy(n, loop->parent);
  return NULL;
}

/* unswitch(j): a statement that tests, clamps or wraps the counters of j and the loops in it is cut
   into pieces, on each of which the outcome is known. The order of execution stays as it is. */
#include "transform/transform.h"

#include "nest/fold.h"
#include "nest/narrow.h"
#include "nest/statement.h"
#include "nest/stop.h"

enum { MOST_CUTS = 8, MOST_PIECES = 4 };

typedef struct {
  nest *nest;
  const node *loop, *leaf;
  statement_list pieces;
  domain assumed;
  int cuts;
} cutting;

static bool can_cut_at(const cutting *c, const affine *condition) {
  bool moves = false;
  for (const node *loop = c->leaf->parent; tree_is_loop(loop); loop = loop->parent) {
    if (nest_uses_in_floor(c->nest, condition, loop->counter))
      return false;
    moves |= tree_contains(c->loop, loop) && affine_factor(condition, loop->counter);
  }
  return moves;
}

static double points_of(nest *n, const statement *s) {
  return shape_of_domain(n, &s->domain, shape_usual_sizes(n)).points;
}

static bool cut(cutting *c, const statement *part) {
  const double thin_share = 0.04;
  nest *n = c->nest;
  folding away = {0};
  statement *folded = statement_fold(n, part, &away);
  node piece = *c->leaf;
  piece.statement = part;
  EACH (condition, away.open) {
    if (!folded->ops.count || !can_cut_at(c, condition))
      continue;
    affine sides[] = {*condition, affine_complement(*condition)};
    return ++c->cuts <= MOST_CUTS && cut(c, statement_restrict(n, part, &(domain){sides, 1, 1})) &&
           cut(c, statement_restrict(n, part, &(domain){sides + 1, 1, 1}));
  }
  folded->thin |= points_of(n, part) < thin_share * points_of(n, c->leaf->statement);
  if (folded->ops.count)
    PUSH(n->arena, c->pieces, statement_narrow(n, folded));
  return c->pieces.count <= MOST_PIECES && fold_assume_in_range(n, &piece, &away, &c->assumed);
}

static bool may_stop(const nest *n, const node *leaf) {
  for (const node *loop = leaf->parent; tree_is_loop(loop); loop = loop->parent)
    if (stop_is_possible(n, loop->counter))
      return true;
  return false;
}

static bool unswitch_leaf(schedule *s, const node *loop, node *leaf) {
  nest *n = s->nest;
  cutting c = {n, loop, leaf, {0}, {0}, 0};
  if (!leaf->statement->indices.count || leaf->serial || may_stop(n, leaf) ||
      !cut(&c, leaf->statement) || !c.cuts || !c.pieces.count)
    return false;
  EACH (piece, c.pieces)
    tree_insert(n, leaf->parent, tree_position(leaf), tree_new_statement(n, *piece));
  tree_detach(leaf);
  s->root->assumed = domain_meet(n->arena, &s->root->assumed, &c.assumed);
  return true;
}

const char *transform_unswitch(schedule *s, const operand *operands, int count) {
  node_list leaves = tree_statements(s->nest, operands[0].loop);
  count = 0;
  EACH (leaf, leaves)
    count += unswitch_leaf(s, operands[0].loop, *leaf);
  return count ? NULL : "no index in it is tested, clamped or wrapped, or too many are";
}

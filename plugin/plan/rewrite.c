/* Strategies that gain nothing themselves: they rewrite a loop, and search it again. */
#include "plan/planner.h"

#include "nest/statement.h"

#include <stdlib.h>

static bool computes_with_counter(nest *n, const node *loop) {
  node_list leaves = tree_statements(n, loop);
  EACH (leaf, leaves)
    EACH (e, (*leaf)->statement->indices)
      if (affine_factor(e, loop->counter))
        return true;
  return false;
}

plan rewrite_by_peeling(planner *p, const plan *from, const node *loop, unsigned freedom) {
  plan peeled =
      computes_with_counter(p->nest, loop) ? plan_then(p, from, "peel(%s)", loop->name) : (plan){0};
  node_list interior = {(node *[]){(node *)loop}, 1, 1};
  return plan_loop(&peeled, loop->name) ? search_loops(p, peeled, &interior, freedom & ~MAY_PEEL)
                                        : *from;
}

/* The pieces of short loops are all edge. */
static bool has_long_pieces(site s) {
  enum { LONG_LOOP = 16 };
  EACH (e, s.statement->indices)
    for (int depth = 0; depth < s.path.count; depth++)
      if (affine_factor(e, s.path.at[depth]->counter) && s.trips[depth] > LONG_LOOP)
        return true;
  return false;
}

plan rewrite_by_unswitching(planner *p, const plan *from, const node *loop, unsigned freedom) {
  if (!has_long_pieces(model_site(&p->model, model_heaviest(&p->model, loop))))
    return *from;
  plan pieces = plan_then(p, from, "unswitch(%s)", loop->name);
  return pieces.root ? search_loop(p, &pieces, loop->name, freedom & ~(MAY_UNSWITCH | MAY_PEEL))
                     : *from;
}

/* A store that slides along with two loops, as in c[i + j], stands still in the outer one once the
   inner one counts its cells. Gives the factor of that skew, or zero. */
static long slide_of_store(const nest *n, const statement *s, int inner, int outer) {
  const memref *store = statement_ref(s, &s->ops.at[s->ops.count - 1]);
  if (store->scattered || !n->arrays.at[store->array].rank)
    return 0;
  long own = affine_factor(store->subscripts, inner);
  long other = affine_factor(store->subscripts, outer);
  return own && labs(own) == labs(other) ? other / own : 0;
}

/* Likewise for a window, both of whose ends move on with the outer loop. */
static long slide_of_window(const statement *s, int inner, int outer) {
  int ends = 0;
  EACH (condition, s->domain)
    ends += labs(affine_factor(condition, inner)) == 1 &&
            affine_factor(condition, outer) == -affine_factor(condition, inner);
  return ends == 2 ? -1 : 0;
}

plan rewrite_by_skewing(planner *p, const plan *from, const node *loop, unsigned freedom) {
  const node *leaf = model_heaviest(&p->model, loop);
  const node *inner = leaf->parent;
  long factor = slide_of_store(p->nest, leaf->statement, inner->counter, loop->counter);
  factor = factor ? factor : slide_of_window(leaf->statement, inner->counter, loop->counter);
  if (!factor || inner == loop)
    return *from;
  plan skewed = plan_then(p, from, "skew(%s,%s,%ld)", inner->name, loop->name, factor);
  return skewed.root ? search_loop(p, &skewed, loop->name, freedom & MAY_TILE) : *from;
}

plan rewrite_by_forking(planner *p, const plan *from, const node *loop, unsigned freedom) {
  plan both = plan_then(p, from, "fork(%s)", loop->name);
  return both.root ? search_loop(p, &both, loop->name, freedom & ~MAY_FORK) : *from;
}

plan rewrite_by_speculating(planner *p, const plan *from, const node *loop, unsigned freedom) {
  plan eager = plan_then(p, from, "speculate(%s)", loop->name);
  return eager.root ? search_loop(p, &eager, loop->name, freedom & ~MAY_SPECULATE) : *from;
}

/* Whether the far end of `inner` comes nearer as a loop from `top` inwards goes on. */
static bool runs_against(nest *n, const node *top, const node *inner) {
  node_list leaves = tree_statements(n, inner);
  EACH (condition, leaves.at[0]->statement->domain)
    for (const node *outer = inner->parent; tree_contains(top, outer); outer = outer->parent)
      if (affine_factor(condition, inner->counter) == -1 &&
          affine_factor(condition, outer->counter) == -1)
        return true;
  return false;
}

/* A triangle that is worked from its far corner blocks like any other once its loops agree. */
plan rewrite_by_reversing(planner *p, const plan *from, const node *loop, unsigned freedom) {
  plan agreed = *from;
  node_list loops = tree_loops(p->nest, loop);
  EACH (inner, loops)
    if (runs_against(p->nest, loop, *inner)) {
      plan next = plan_then(p, &agreed, "reverse(%s)", (*inner)->name);
      agreed = next.root ? next : agreed;
    }
  return agreed.root == from->root ? *from
                                   : search_loop(p, &agreed, loop->name, freedom & ~MAY_REVERSE);
}

/* fuse(a, b, S): the body of b, which follows a, runs in a, S iterations late.
   sink(k): what stands before and after k moves into it, as a first and a last iteration. */
#include "transform/transform.h"

#include "nest/statement.h"

static bool nests_counter(nest *n, const node *t, int counter) {
  node_list loops = tree_loops(n, t);
  EACH (loop, loops)
    if (*loop != t && (*loop)->counter == counter)
      return true;
  return false;
}

const char *fuse_obstacle(schedule *s, const node *first, const node *second, long shift,
                          const node *scope) {
  domain relation = depend_same_iteration(s->nest, scope);
  affine lead =
      affine_subtract(affine_variable(first->counter), affine_variable(second->counter + PRIME));
  domain_require(s->nest->arena, &relation, affine_offset(lead, -shift - 1));
  return schedule_forbids(s, first, second, &relation);
}

const char *transform_fuse(schedule *s, const operand *operands, int count) {
  nest *n = s->nest;
  node *first = operands[0].loop;
  node *second = operands[1].loop;
  long shift = count > 2 ? operands[2].number : 0;
  if (first->parent != second->parent || tree_position(second) != tree_position(first) + 1)
    return "the second loop must come right after the first";
  if (nests_counter(n, second, first->counter) || n->variables.at[first->counter].divisor ||
      n->variables.at[second->counter].divisor)
    return "loops cannot be fused once they are tiled or differently ordered";
  const char *why = s->unchecked ? NULL : fuse_obstacle(s, first, second, shift, first->parent);
  if (why)
    return why;
  tree_substitute(n, second, second->counter,
                  affine_offset(affine_variable(first->counter), -shift));
  tree_move_body(n, second, first);
  tree_detach(second);
  return NULL;
}

static void pin(nest *n, node *t, const domain *conditions) {
  node_list leaves = tree_statements(n, t);
  EACH (leaf, leaves) {
    statement *pinned = statement_restrict(n, (*leaf)->statement, conditions);
    pinned->thin = true;
    (*leaf)->statement = pinned;
  }
}

/* Has the guard check a condition, unless it holds wherever the statements beside `loop` run. */
static const char *assume_beside(schedule *s, const node *loop, affine gap) {
  nest *n = s->nest;
  node_list leaves = tree_statements(n, loop->parent);
  bool proven = true;
  EACH (leaf, leaves)
    proven &= tree_contains(loop, *leaf) || solver_implies(n, &(*leaf)->statement->domain, gap);
  if (proven)
    return NULL;
  if (!nest_is_invariant(n, &gap))
    return "the loop's bounds may cross";
  s->root->assumed = domain_with(n->arena, &s->root->assumed, gap);
  tree_restrict(n, loop->parent, &(domain){&gap, 1, 1});
  return NULL;
}

/* A statement that is `alone` on its side needs to keep clear only of those that run when it does.
 */
static domain bounds_beside(nest *n, const node *loop, long side, const node *alone) {
  domain bounds = {0};
  if (alone && alone->statement)
    bounds = tree_shared_bounds(n, loop, side, &alone->statement->domain);
  return bounds.count ? bounds : tree_shared_bounds(n, loop, side, &(domain){0});
}

/* Whether what stands before the loop reads a cell that only its `first` iteration overwrites. */
static bool belongs_to_first(nest *n, const node *before, const node *loop, affine first) {
  domain together = depend_same_iteration(n, loop->parent);
  affine past = affine_subtract(affine_variable(loop->counter + PRIME), first);
  domain later = domain_with(n->arena, &together, affine_offset(past, -1));
  reference_list these = depend_list(n, before, NO_OP);
  reference_list those = depend_list(n, loop, NO_OP);
  EACH (load, these)
    EACH (store, those)
      if (!reference_writes(*load) && depend_references(n, *load, *store, &together) &&
          !depend_references(n, *load, *store, &later))
        return true;
  return false;
}

const char *transform_sink(schedule *s, const operand *operands, int count) {
  nest *n = s->nest;
  node *loop = operands[0].loop;
  node *parent = loop->parent;
  int position = tree_position(loop);
  count = parent->body.count;
  domain lows = bounds_beside(n, loop, 1, position == 1 ? parent->body.at[0] : NULL);
  domain highs =
      bounds_beside(n, loop, -1, position == count - 2 ? parent->body.at[count - 1] : NULL);
  if (!tree_is_loop(parent) || count == 1)
    return "nothing stands beside the loop inside another";
  if (!lows.count || !highs.count)
    return "the loop has no simple bounds";
  EACH (sibling, parent->body)
    if (*sibling != loop &&
        ((*sibling)->counter == loop->counter || nests_counter(n, *sibling, loop->counter)))
      return "a loop beside it was distributed from it";
  bool shares = position == 1 && belongs_to_first(n, parent->body.at[0], loop, lows.at[0]);
  affine ends[] = {affine_offset(lows.at[0], shares ? 0 : -1), affine_offset(highs.at[0], 1)};
  /* The bounds of a loop that the source skips may be anything. */
  domain own = tree_statements(n, loop).at[0]->statement->domain;
  EACH (condition, own)
    if (nest_is_invariant(n, condition))
      assume_beside(s, loop, *condition);
  /* The last iteration must not come before the first, even if the loop is empty. */
  const char *why = position > 0 && position < count - 1
                        ? assume_beside(s, loop, affine_subtract(ends[1], ends[0]))
                        : NULL;
  node_list siblings = {parent->body.at, count, count};
  CLONE_LIST(n->arena, siblings);
  for (int i = 0; i < count && !why; i++) {
    if (i == position)
      continue;
    domain there = {0};
    domain_require_zero(n->arena, &there,
                        affine_subtract(affine_variable(loop->counter), ends[i > position]));
    pin(n, siblings.at[i], &there);
    tree_detach(siblings.at[i]);
    tree_insert(n, loop, i < position ? i : loop->body.count, siblings.at[i]);
  }
  return why;
}

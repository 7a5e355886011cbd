/* unroll(k, N): a loop of at most N iterations is replaced by them; a longer innermost one runs N
   in each turn. Short loops inside whose bounds become constants are replaced too. */
#include "transform/transform.h"

#include "nest/local.h"
#include "nest/stop.h"

enum { MOST_COPIES = 64, MOST_IN_TRIANGLE = 16, MOST_OPERATIONS = 20000 };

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

/* Whether `loop` has bounds in `counter`, as the inner loop of a triangle does. */
static bool is_bounded_by(nest *n, const node *loop, int counter) {
  node_list leaves = tree_statements(n, loop);
  EACH (condition, leaves.at[0]->statement->domain)
    if (affine_factor(condition, loop->counter) && affine_factor(condition, counter))
      return true;
  return false;
}

static void drop_empty_statements(nest *n, node *t) {
  node_list leaves = tree_statements(n, t);
  EACH (leaf, leaves)
    if (solver_empty(n, &(*leaf)->statement->domain))
      tree_detach(*leaf);
}

/* Gives the operations that are left of the budget, which may be none. */
static long replace_by_iterations(nest *n, node *loop, long trips, affine first, long budget) {
  budget -= trips * tree_size(n, loop);
  for (long i = 0; i < trips && budget >= 0; i++)
    EACH (child, loop->body) {
      node *copy = tree_duplicate(n, *child);
      tree_substitute(n, copy, loop->counter, affine_offset(first, i));
      tree_insert(n, loop->parent, tree_position(loop), copy);
      if (copy->statement || stop_is_possible(n, copy->counter) ||
          !is_bounded_by(n, *child, loop->counter))
        continue;
      drop_empty_statements(n, copy);
      affine start;
      long inner_trips = unroll_trips(n, copy, &start);
      if (inner_trips && inner_trips <= MOST_IN_TRIANGLE)
        budget = replace_by_iterations(n, copy, inner_trips, start, budget);
    }
  tree_detach(loop);
  return budget;
}

const char *transform_unroll(schedule *s, const operand *operands, int count) {
  nest *n = s->nest;
  node *loop = operands[0].loop;
  affine first;
  long trips = unroll_trips(n, loop, &first);
  if (!trips || trips > operands[1].number)
    return tree_is_innermost(loop) ? transform_jam(s, operands, count)
                                   : "an outer loop can only be unrolled whole; try jam";
  node *parent = loop->parent;
  if (trips > MOST_COPIES || replace_by_iterations(n, loop, trips, first, MOST_OPERATIONS) < 0)
    return "it would make too much code";
  tree_tidy(n, parent);
  local_forward(n, parent);
  return NULL;
}

bool unroll_is_triangle(nest *n, const node *loop) {
  bool any = false;
  EACH (child, loop->body) {
    if ((*child)->statement)
      continue;
    node_list leaves = tree_statements(n, *child);
    EACH (condition, leaves.at[0]->statement->domain)
      for (int i = 0; affine_factor(condition, (*child)->counter) && i < condition->count; i++)
        if (n->variables.at[condition->variable[i]].kind != VARIABLE_COUNTER)
          return false;
    if (!is_bounded_by(n, *child, loop->counter))
      return false;
    any = true;
  }
  return any;
}

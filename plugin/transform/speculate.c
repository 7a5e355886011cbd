/* speculate(i): a load under a branch is made in any case, where a neighbouring iteration touches
   its cell anyway. The iterations at the rim, which have no such neighbour, keep the branch. */
#include "transform/transform.h"

#include "nest/statement.h"

#include <stdlib.h>

enum { FARTHEST = 4, MOST_RIMS = 6 };

/* Adds to `steps`, by depth, a move of one counter that takes subscript `d` alone by `gap`. */
static bool find_move(const nest *n, const memref *ref, int d, long gap,
                      const variable_list *counters, long *steps) {
  for (int depth = 0; depth < counters->count; depth++) {
    int counter = counters->at[depth];
    long factor = affine_factor(&ref->subscripts[d], counter);
    bool alone = !nest_uses_in_floor(n, &ref->subscripts[d], counter);
    for (int other = 0; other < n->arrays.at[ref->array].rank; other++)
      alone &= other == d || !nest_uses(n, &ref->subscripts[other], counter);
    if (factor && alone && gap % factor == 0 && labs(gap / factor) <= FARTHEST) {
      steps[depth] = gap / factor;
      return true;
    }
  }
  return false;
}

/* The conditions for an instance to exist in which `sure` touches the cell of `load`. */
static bool find_neighbour(nest *n, reference load, reference sure, domain *needed) {
  const memref *wanted = reference_memref(load);
  const memref *own = reference_memref(sure);
  variable_list counters = tree_counters(n, load.leaf);
  long steps[MAX_DEPTH] = {0};
  if (reference_op(sure)->guard != NO_OP || reference_op(sure)->type != reference_op(load)->type ||
      reference_op(sure)->arg[0] != NO_OP)
    return false;
  for (int d = 0; d < n->arrays.at[own->array].rank; d++) {
    long gap = wanted->subscripts[d].constant - own->subscripts[d].constant;
    if (!affine_same_terms(&wanted->subscripts[d], &own->subscripts[d]) ||
        (gap && !find_move(n, own, d, gap, &counters, steps)))
      return false;
  }
  const domain *where = &load.leaf->statement->domain;
  EACH (condition, *where) {
    affine there = *condition;
    for (int depth = 0; depth < counters.count; depth++)
      there = nest_substitute(n, there, counters.at[depth],
                              affine_offset(affine_variable(counters.at[depth]), steps[depth]));
    if (!solver_implies(n, where, there))
      domain_require(n->arena, needed, there);
  }
  return true;
}

static statement *without_guards(nest *n, const node *leaf, domain *interior) {
  statement *freed = NULL;
  reference_list references = depend_list(n, leaf, NO_OP);
  EACH (load, references) {
    const op *o = reference_op(*load);
    if (o->code != OP_LOAD || o->guard == NO_OP || o->arg[0] != NO_OP)
      continue;
    reference_list others = depend_list(n, leaf, reference_memref(*load)->array);
    bool found = false;
    EACH (sure, others)
      found = found || find_neighbour(n, *load, *sure, interior);
    if (found)
      freed = statement_free_load(n, freed ? freed : leaf->statement, load->op);
  }
  return freed;
}

static bool speculate_in(nest *n, node *leaf) {
  domain interior = {0};
  statement *freed = leaf->serial ? NULL : without_guards(n, leaf, &interior);
  if (!freed || interior.count > MOST_RIMS)
    return false;
  domain inside = {0};
  EACH (condition, interior) {
    domain outside = domain_with(n->arena, &inside, affine_complement(*condition));
    statement *rim = statement_restrict(n, leaf->statement, &outside);
    rim->thin = true;
    tree_insert(n, leaf->parent, tree_position(leaf), tree_new_statement(n, rim));
    domain_require(n->arena, &inside, *condition);
  }
  leaf->statement = statement_restrict(n, statement_prune(n, freed), &inside);
  return true;
}

const char *transform_speculate(schedule *s, const operand *operands, int count) {
  node_list leaves = tree_statements(s->nest, operands[0].loop);
  count = 0;
  EACH (leaf, leaves)
    count += speculate_in(s->nest, *leaf);
  return count ? NULL : "no load under a branch has a neighbour that touches its cell";
}

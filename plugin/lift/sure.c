/* A load under a branch needs none if the nest touches all of its cells in any case. */
#include "lift/lifter.h"

#include "nest/depend.h"
#include "nest/statement.h"

static bool is_touched_anyway(nest *n, reference load) {
  enum { MOST_OTHERS = 8 };
  reference_list others = depend_list(n, n->root, reference_memref(load)->array);
  domain_list pieces = {0};
  EACH (other, others) {
    if (reference_op(*other)->guard != NO_OP || reference_op(*other)->arg[0] != NO_OP ||
        reference_op(*other)->type != reference_op(load)->type || pieces.count == MOST_OTHERS)
      continue;
    const memref *own = reference_memref(*other);
    domain same_cell = {0};
    for (int d = 0; d < n->arrays.at[own->array].rank; d++)
      domain_require_zero(n->arena, &same_cell,
                          affine_subtract(depend_prime(n, reference_memref(load)->subscripts[d]),
                                          own->subscripts[d]));
    domain_require_all(n->arena, &same_cell, &other->leaf->statement->domain);
    PUSH(n->arena, pieces, depend_reverse(n, &same_cell));
  }
  return pieces.count && solver_covers(n, &load.leaf->statement->domain, &pieces);
}

void lift_sure_loads(nest *n) {
  enum { MOST_QUESTIONS = 24 };
  int questions = 0;
  node_list leaves = tree_statements(n, n->root);
  EACH (leaf, leaves) {
    statement *freed = NULL;
    reference_list references = depend_list(n, *leaf, NO_OP);
    EACH (r, references) {
      const op *o = reference_op(*r);
      if (o->code != OP_LOAD || o->guard == NO_OP || o->arg[0] != NO_OP ||
          questions++ >= MOST_QUESTIONS || !is_touched_anyway(n, *r))
        continue;
      freed = statement_free_load(n, freed ? freed : (*leaf)->statement, r->op);
    }
    if (freed)
      (*leaf)->statement = statement_prune(n, freed);
  }
}

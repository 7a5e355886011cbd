/* Private copies of scratch arrays, which free the iterations of the loop around them. */
#include "plan/planner.h"

#include "nest/statement.h"

#include <math.h>

/* The bytes of an array that one iteration of `loop` uses, at most. */
static double bytes_per_iteration(planner *p, const node *loop, const reference_list *references) {
  double most = 0;
  site s = {0};
  EACH (r, *references) {
    if (s.leaf != r->leaf)
      s = model_site(&p->model, r->leaf);
    double bytes = scalar_bytes(reference_op(*r)->type);
    for (int depth = 0; depth < s.path.count; depth++)
      if (s.path.at[depth] != loop && tree_contains(loop, s.path.at[depth]) &&
          s.variance[r->op] >> depth & 1)
        bytes *= s.trips[depth];
    most = fmax(most, bytes);
  }
  return most;
}

plan private_copies(planner *p, plan from, const node *loop, bool large) {
  nest *n = p->nest;
  for (int array = 0, count = n->arrays.count; array < count; array++) {
    if (!n->arrays.at[array].written || n->arrays.at[array].kind != ARRAY_MEMORY)
      continue;
    reference_list references = depend_list(n, loop, array);
    if (!references.count || memref_uses(n, reference_memref(references.at[0]), loop->counter) ||
        (bytes_per_iteration(p, loop, &references) > (double)p->model.machine->caches[0].bytes) !=
            large)
      continue;
    plan next = plan_then(p, &from, "privatize(%s,%s)", loop->name, n->arrays.at[array].name);
    from = next.root ? next : from;
  }
  return from;
}

/* A large array is worth a copy only for the better layout that the copy can have, and never worth
   one for each of several iterations. */
plan private_search(planner *p, const plan *from, const node *loop, unsigned freedom) {
  const double risk_of_large_copy = 1.6;
  plan best = *from;
  for (int large = 0; large <= 1; large++) {
    plan private = private_copies(p, *from, loop, large);
    node_list body = {loop->body.at, loop->body.count, 0};
    if (private.root == from->root)
      continue;
    private = large ? search_loops(p, private, &body, 0)
                    : search_loop(p, &private, loop->name, freedom & ~MAY_PRIVATIZE);
    private.cycles *= large ? risk_of_large_copy : 1;
    best = plan_better(best, private);
  }
  return best;
}

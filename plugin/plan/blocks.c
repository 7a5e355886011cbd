/* Lanes and copies for loops that keep their order. */
#include "plan/planner.h"

#include "base/number.h"
#include "nest/patch.h"
#include "nest/stop.h"

#include <stdlib.h>

#include <math.h>

enum {
  MOST_VECTORS = 8,
  MOST_COPIES = 16,
  USUAL_COPIES = 4,
  LARGEST_SKEW = 3,
  MOST_IN_PATCHES = 400
};

void blocks_draft_lanes(draft *d, const char *loop, long vectors) {
  draft_step(d, "lanes(%s,%s)", loop, draft_size(d, 'V', loop, vectors, 1, MOST_VECTORS));
}

void blocks_draft_jam(draft *d, const char *loop, long copies) {
  draft_step(d, "jam(%s,%s)", loop, draft_size(d, 'U', loop, copies, 1, MOST_COPIES));
}

static plan with_lanes(planner *p, const plan *from, const char *name) {
  draft d = draft_begin(p, from);
  blocks_draft_lanes(&d, name, 1);
  return draft_finish(&d);
}

/* Gives each loop inside `t` lanes, or leaves that to the loops inside it. */
static plan lanes_inside(planner *p, plan from, const node *t) {
  EACH (child, t->body)
    if (from.root && tree_is_loop(*child) && !planner_is_spent(p))
      from = plan_better(lanes_inside(p, from, *child), with_lanes(p, &from, (*child)->name));
  return from;
}

static plan with_copies(planner *p, const plan *from, const node *loop) {
  plan jammed = {.cycles = INFINITY};
  long trips = unroll_trips(p->nest, loop, &(affine){0});
  for (long copies = trips ? lesser(trips, USUAL_COPIES) : USUAL_COPIES; copies > 1 && !jammed.root;
       copies /= 2) {
    draft d = draft_begin(p, from);
    blocks_draft_jam(&d, loop->name, copies);
    jammed = draft_finish(&d);
  }
  return jammed.root ? lanes_inside(p, jammed, loop) : jammed;
}

/* A pack counts only if lowering will be allowed to make it. */
static plan with_pack(planner *p, const plan *from, const char *name) {
  const node *scope = plan_loop(from, name);
  if (!reuse_operands(p->nest, scope, model_heaviest(&p->model, scope), true).count)
    return (plan){.cycles = INFINITY};
  return plan_then(p, from, "pack(%s)", name);
}

/* Copies of the innermost loops let lanes that lie far apart move in patches. */
static plan with_patches(planner *p, const plan *from, const node *loop) {
  nest *n = p->nest;
  const node *leaf = model_heaviest(&p->model, loop);
  long copies = 0;
  reference_list references = depend_list(n, leaf, NO_OP);
  EACH (r, references) {
    long step = 0;
    int bytes = scalar_bytes(reference_op(*r)->type);
    if (memref_uses(n, reference_memref(*r), loop->counter) &&
        n->arrays.at[reference_memref(*r)->array].kind != ARRAY_LOCAL &&
        memref_step(n, reference_memref(*r), leaf->parent->counter, &step) && labs(step) == bytes)
      copies = greater(copies, PATCH_BYTES / bytes);
  }
  if (!copies || leaf->parent == loop || copies * leaf->statement->ops.count > MOST_IN_PATCHES)
    return *from;
  draft d = draft_begin(p, from);
  blocks_draft_lanes(&d, loop->name, 1);
  const char *size = draft_size(&d, 'U', leaf->parent->name, copies, copies, MOST_COPIES);
  node_list loops = tree_loops(n, loop);
  EACH (inner, loops)
    if (tree_is_innermost(*inner) && !stop_is_possible(n, (*inner)->counter))
      draft_step(&d, "jam(%s,%s)", (*inner)->name, size);
  return plan_refine(p, from, draft_finish(&d));
}

plan blocks_in_place(planner *p, const plan *from, const char *name) {
  const node *loop = plan_loop(from, name);
  plan best = plan_better(*from, plan_refine(p, from, with_lanes(p, from, name)));
  if (planner_is_spent(p))
    return best;
  best = plan_better(best, plan_refine(p, from, with_copies(p, from, loop)));
  if (tree_is_innermost(loop))
    return best;
  best = plan_better(best, with_patches(p, from, loop));
  best = plan_better(best, with_pack(p, &best, name));
  plan inside = lanes_inside(p, with_pack(p, from, name), loop);
  return plan_better(best, inside.root ? plan_refine(p, from, inside) : inside);
}

/* Whether a reference would have its lanes far apart, and comes back to its cells often. */
static bool is_worth_copying(planner *p, reference r, const node *loop) {
  nest *n = p->nest;
  const memref *ref = reference_memref(r);
  long step = 0;
  bool returns = false;
  for (const node *inner = r.leaf->parent; inner != loop; inner = inner->parent)
    returns |= !memref_uses(n, ref, inner->counter);
  return returns && n->arrays.at[ref->array].kind == ARRAY_MEMORY &&
         memref_uses(n, ref, loop->counter) &&
         !(memref_step(n, ref, loop->counter, &step) &&
           labs(step) == scalar_bytes(reference_op(r)->type));
}

/* Independent problems that each have their own rows go side by side in a copy. */
plan blocks_on_copies(planner *p, const plan *from, const char *name) {
  nest *n = p->nest;
  const node *loop = plan_loop(from, name);
  reference_list references = depend_list(n, model_heaviest(&p->model, loop), NO_OP);
  bool *tried = NEW_ARRAY(n->arena, bool, n->arrays.count);
  plan copied = *from;
  EACH (r, references) {
    int array = reference_memref(*r)->array;
    if (tried[array] || !is_worth_copying(p, *r, loop))
      continue;
    domain later = depend_carried(n, loop);
    if (depend_find(n, loop, loop, &later, CLASH_ANY, NULL))
      return *from;
    tried[array] = true;
    plan next = plan_then(p, &copied, "pad(%s,%s)", n->arrays.at[array].name, name);
    copied = next.root ? next : copied;
  }
  return copied.root == from->root ? *from : plan_refine(p, &copied, with_lanes(p, &copied, name));
}

/* Whether rows of the skewed loop would depend on each other within one of its iterations. */
static bool rows_meet(planner *p, const node *outer, const node *inner, long factor) {
  nest *n = p->nest;
  affine rows = depend_distance(outer->counter);
  domain relation = depend_same_iteration(n, outer->parent);
  domain_require(n->arena, &relation, affine_offset(rows, -1));
  domain_require(n->arena, &relation,
                 affine_scale(affine_add(depend_distance(inner->counter), factor, rows), -1));
  return depend_find(n, inner, inner, &relation, CLASH_ORDERED, NULL);
}

/* Rows of a recurrence that each lag the one above are independent chains. */
plan blocks_on_wavefront(planner *p, const plan *from, const char *name) {
  const node *outer = plan_loop(from, name);
  const node *inner = tree_only_loop(outer);
  long factor = 0;
  if (!inner || !tree_is_innermost(inner) || planner_is_spent(p))
    return *from;
  while (factor <= LARGEST_SKEW && rows_meet(p, outer, inner, factor))
    factor++;
  if (!factor || factor > LARGEST_SKEW)
    return *from;
  draft d = draft_begin(p, from);
  draft_step(&d, "skew(%s,%s,%ld)", inner->name, name, factor);
  draft in_lanes = draft_begin(p, from);
  draft_step(&in_lanes, "skew(%s,%s,%ld)", inner->name, name, factor);
  blocks_draft_jam(&d, name, USUAL_COPIES);
  blocks_draft_jam(&d, inner->name, 1);
  blocks_draft_lanes(&in_lanes, name, 1);
  blocks_draft_jam(&in_lanes, inner->name, 1);
  return plan_better(plan_refine(p, from, draft_finish(&d)),
                     plan_refine(p, from, draft_finish(&in_lanes)));
}

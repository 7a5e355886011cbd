/* privatize(j, work): each iteration of j gets its own copy of a scratch array, which it writes
   before it reads. The last iteration's values go to the array itself. */
#include "transform/transform.h"

#include "nest/local.h"
#include "nest/shape.h"

static bool is_sure_store(reference r) {
  return reference_writes(r) && reference_op(r)->guard == NO_OP;
}

static bool is_regular(nest *n, const node *loop, const reference_list *references) {
  EACH (r, *references)
    if (memref_uses(n, reference_memref(*r), loop->counter))
      return false;
  return local_can_replace(n, references, tree_path(n, loop).count);
}

/* Whether a condition on the parameters can hold, or `must`, when sizes are near the usual ones. */
static bool holds_usually(nest *n, const domain *assumed, affine condition, bool must) {
  enum { NEAR = 6 };
  const double *usual = shape_usual_sizes(n);
  domain near = domain_with(n->arena, assumed, must ? affine_complement(condition) : condition);
  for (int i = 0; i < condition.count; i++) {
    int v = condition.variable[i];
    if (v >= n->parameter_count || usual[v] == 1)
      continue;
    affine off = affine_offset(affine_variable(v), -(long)usual[v]);
    domain_require(n->arena, &near, affine_offset(off, NEAR));
    domain_require(n->arena, &near, affine_subtract(affine_constant(NEAR), off));
  }
  return solver_empty(n, &near) == must;
}

/* Programs keep sizes in several variables that differ by a little, and the guard can check that.
 */
static bool rule_out(schedule *s, const domain *gap) {
  nest *n = s->nest;
  domain *assumed = &s->root->assumed;
  if (solver_disjoint(n, (const domain *[]){gap, assumed}, 2))
    return true;
  for (int must = 1; must >= 0; must--)
    EACH (condition, *gap) {
      affine outside = affine_complement(*condition);
      if (condition->broken || (!must && condition->count < 2) ||
          !holds_usually(n, assumed, outside, must))
        continue;
      *assumed = domain_with(n->arena, assumed, outside);
      return true;
    }
  return false;
}

static bool is_covered(schedule *s, const node *loop, reference use,
                       const reference_list *references) {
  nest *n = s->nest;
  EACH (store, *references)
    if (store->leaf == use.leaf && store->op < use.op && is_sure_store(*store) &&
        memref_same_cell(n, reference_memref(*store), reference_memref(use)))
      return true;
  domain together = depend_same_iteration(n, loop);
  domain_list sources = {0};
  EACH (store, *references) {
    domain same_cell;
    if (!is_sure_store(*store) || !depend_overlap(n, *store, use, &same_cell))
      continue;
    domain_require_all(n->arena, &same_cell, &store->leaf->statement->domain);
    domain_list pieces = depend_reference_earlier(n, *store, use, loop, &together);
    for (int i = pieces.count - 1; i >= 0; i--) {
      domain source = domain_meet(n->arena, &same_cell, &pieces.at[i]);
      if (!solver_empty(n, &source))
        PUSH(n->arena, sources, depend_reverse(n, &source));
    }
  }
  domain where =
      domain_meet(n->arena, &use.leaf->statement->domain, &reference_memref(use)->conditions);
  domain_require_all(n->arena, &where, &s->root->assumed);
  domain_list gaps = {0};
  bool covered = sources.count && solver_gaps(n, &where, &sources, &gaps);
  EACH (gap, gaps)
    covered = covered && rule_out(s, gap);
  return covered;
}

/* Whether whatever a statement stores in some iteration, it also stores in the `last`. */
static bool stores_at_last(nest *n, const node *loop, const statement *s, affine last) {
  EACH (condition, s->domain)
    if (!solver_implies(n, &s->domain, nest_substitute(n, *condition, loop->counter, last)))
      return false;
  return true;
}

typedef struct {
  nest *nest;
  node *loop;
  int array, local;
  variable_list counters;
  domain at_last;
} privatizing;

static void add_write_back(const privatizing *p, node *leaf) {
  nest *n = p->nest;
  statement *copy = statement_restrict(n, statement_empty_like(n, leaf->statement), &p->at_last);
  copy->thin = true;
  reference_list references = depend_list(n, leaf, p->array);
  EACH (r, references) {
    memref ref = *reference_memref(*r);
    bool wanted = is_sure_store(*r);
    EACH (known, copy->refs)
      wanted &= !memref_same_cell(n, known, &ref);
    if (!wanted)
      continue;
    ref.reduces = false;
    local_append_copy(n, copy, reference_op(*r)->type, local_ref(n, &ref, p->local, &p->counters),
                      ref);
  }
  if (!copy->ops.count)
    return;
  node *whole = tree_new_statement(n, copy);
  for (node *inner = leaf->parent; inner != p->loop; inner = inner->parent) {
    node *outer = tree_offshoot(n, inner);
    tree_append(n, outer, whole);
    whole = outer;
  }
  tree_append(n, p->loop, whole);
}

const char *transform_privatize(schedule *s, const operand *operands, int count) {
  (void)count;
  nest *n = s->nest;
  node *loop = operands[0].loop;
  privatizing p = {n, loop, operands[1].array, NO_OP, tree_counters(n, loop), {0}};
  nest_array array = n->arrays.at[p.array];
  reference_list references = depend_list(n, loop, p.array);
  if (!is_regular(n, loop, &references))
    return "the iterations do not all use the same cells of the array";
  domain highs = tree_shared_bounds(n, loop, -1, &(domain){0});
  EACH (r, references) {
    if (!is_sure_store(*r) && !s->unchecked && !is_covered(s, loop, *r, &references))
      return arena_printf(n->arena, "line %d may use a value from an earlier iteration",
                          reference_memref(*r)->line);
    if (is_sure_store(*r) &&
        (!highs.count || !stores_at_last(n, loop, r->leaf->statement, highs.at[0])))
      return "the last iteration may not write all that earlier ones do";
  }
  p.local = nest_add_local(n, array.name, reference_op(references.at[0])->type,
                           p.counters.count + array.rank);
  domain_require_zero(n->arena, &p.at_last,
                      affine_subtract(affine_variable(loop->counter), highs.at[0]));
  int all_references = depend_list(n, s->root, p.array).count;
  node_list leaves = tree_statements(n, loop);
  EACH (leaf, leaves)
    if (depend_list(n, *leaf, p.array).count) {
      if (!array.dies || references.count < all_references)
        add_write_back(&p, *leaf);
      local_redirect(n, *leaf, p.array, p.local, &p.counters);
    }
  local_forward(n, loop);
  return NULL;
}

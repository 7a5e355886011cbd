/* pad(a, i): each iteration of i, or else the whole nest, works on a copy of the cells of a that it
   uses. Lowering lays the copy out in the order of the loops, with rows that do not collide in the
   cache. */
#include "transform/transform.h"

#include "nest/local.h"

typedef struct {
  nest *nest;
  int local;
  variable_list outer; /* the counters of the scope and the loops around it */
} padding;

/* The points of the `kept` counters at which a statement runs. False if no domain says exactly. */
static bool exact_shadow(nest *n, const node *leaf, const variable_list *kept, domain *shadow) {
  *shadow = solver_project(n, &leaf->statement->domain, kept);
  domain whole = leaf->statement->domain;
  CLONE_LIST(n->arena, whole);
  variable_list counters = tree_counters(n, leaf);
  EACH (counter, counters) {
    bool dropped = true;
    EACH (own, *kept)
      dropped &= *own != *counter;
    for (int i = 0; dropped && i < whole.count; i++) {
      if (nest_uses_in_floor(n, &leaf->statement->domain.at[i], *counter))
        return false;
      whole.at[i] = affine_substitute(whole.at[i], *counter, affine_variable(*counter + PRIME));
    }
  }
  return solver_covers(n, shadow, &(domain_list){&whole, 1, 1});
}

/* The loops of the scope that a reference moves in, those along its rows last. */
static node_list loops_of(const padding *p, reference r) {
  node_list path = tree_path(p->nest, r.leaf);
  node_list loops = {0};
  for (int along_rows = 0; along_rows <= 1; along_rows++)
    for (int depth = p->outer.count; depth < path.count; depth++)
      if (memref_uses(p->nest, reference_memref(r), path.at[depth]->counter) &&
          nest_uses(p->nest, reference_memref(r)->subscripts, path.at[depth]->counter) ==
              along_rows)
        PUSH(p->nest->arena, loops, path.at[depth]);
  return loops;
}

/* Loops that copy a load's cells in, or a store's out; NULL if they could touch other cells. */
static node *copy_loops(const padding *p, reference r) {
  nest *n = p->nest;
  node_list loops = loops_of(p, r);
  variable_list kept = p->outer;
  CLONE_LIST(n->arena, kept);
  EACH (loop, loops)
    PUSH(n->arena, kept, (*loop)->counter);
  statement *copy = statement_empty_like(n, r.leaf->statement);
  if (!exact_shadow(n, r.leaf, &kept, &copy->domain))
    return NULL;
  memref original = *reference_memref(r);
  original.reduces = false;
  original.iterations.count = 0;
  memref ends[] = {original, local_ref(n, &original, p->local, &p->outer)};
  local_append_copy(n, copy, reference_op(r)->type, ends[reference_writes(r)],
                    ends[!reference_writes(r)]);
  node *whole = tree_new_statement(n, copy);
  while (loops.count--) {
    node *outer = tree_offshoot(n, loops.at[loops.count]);
    tree_append(n, outer, whole);
    whole = outer;
  }
  return whole;
}

static bool repeats_earlier(const nest *n, const reference_list *references, const reference *r) {
  for (const reference *earlier = references->at; earlier < r; earlier++)
    if (earlier->leaf == r->leaf && reference_writes(*earlier) == reference_writes(*r) &&
        memref_same_cell(n, reference_memref(*earlier), reference_memref(*r)))
      return true;
  return false;
}

const char *transform_pad(schedule *s, const operand *operands, int count) {
  enum { MOST_COPIES = 32 };
  nest *n = s->nest;
  node *scope = count > 1 ? operands[1].loop : s->root;
  padding p = {n, NO_OP, tree_counters(n, scope)};
  reference_list references = depend_list(n, scope, operands[0].array);
  if (!local_can_replace(n, &references, p.outer.count) || references.count > MOST_COPIES)
    return "the array is not used there, or by too many references, or not cell by cell";
  const nest_array *array = &n->arrays.at[operands[0].array];
  p.local = nest_add_local(n, array->name, reference_op(references.at[0])->type,
                           p.outer.count + array->rank);
  EACH (r, references) {
    if (repeats_earlier(n, &references, r))
      continue;
    node *copy = reference_op(*r)->guard == NO_OP ? copy_loops(&p, *r) : NULL;
    if (!copy)
      return arena_printf(n->arena, "which cells line %d uses is not known beforehand",
                          reference_memref(*r)->line);
    tree_insert(n, scope, reference_writes(*r) ? scope->body.count : 0, copy);
  }
  EACH (r, references)
    local_redirect(n, (node *)r->leaf, operands[0].array, p.local, &p.outer);
  return NULL;
}

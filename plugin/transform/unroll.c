/* unroll(k, N): a loop of at most N iterations is replaced by them; a longer innermost one runs N
   in each turn. */
#include "transform/transform.h"

#include "nest/fold.h"
#include "nest/narrow.h"
#include "nest/statement.h"

enum { MOST_COPIES = 64, MOST_OPERATIONS = 20000 };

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

static bool is_loaded(nest *n, const node *t, int array) {
  reference_list references = depend_list(n, t, array);
  EACH (r, references)
    if (!reference_writes(*r))
      return true;
  return false;
}

/* A local whose loads have all been given their values directly needs no stores. */
static const statement *without_spent_locals(nest *n, const node *leaf, const statement *before) {
  const statement *s = leaf->statement;
  bool *spent = NEW_ARRAY(n->arena, bool, n->arrays.count);
  bool *seen = NEW_ARRAY(n->arena, bool, n->arrays.count);
  EACH (o, before->ops) {
    int array = o->code == OP_LOAD ? statement_ref(before, o)->array : NO_OP;
    if (array == NO_OP || n->arrays.at[array].kind != ARRAY_LOCAL || seen[array])
      continue;
    seen[array] = true;
    spent[array] = !is_loaded(n, tree_root(leaf), array);
  }
  bool *kept = NEW_ARRAY(n->arena, bool, s->ops.count);
  for (int at = 0; at < s->ops.count; at++)
    kept[at] = s->ops.at[at].code == OP_STORE && !spent[statement_ref(s, &s->ops.at[at])->array];
  return statement_slice(n, s, kept);
}

static void fold_body(nest *n, node *parent) {
  EACH (leaf, parent->body) {
    const statement *before = (*leaf)->statement;
    if (!before || (*leaf)->serial)
      continue;
    (*leaf)->statement = statement_fold(n, before, NULL);
    (*leaf)->statement = statement_narrow(n, without_spent_locals(n, *leaf, before));
  }
  tree_tidy(n, parent);
}

const char *transform_unroll(schedule *s, const operand *operands, int count) {
  nest *n = s->nest;
  node *loop = operands[0].loop;
  affine first;
  long trips = unroll_trips(n, loop, &first);
  if (!trips || trips > operands[1].number)
    return tree_is_innermost(loop) ? transform_jam(s, operands, count)
                                   : "an outer loop can only be unrolled whole; try jam";
  long operations = 0;
  node_list leaves = tree_statements(n, loop);
  EACH (leaf, leaves)
    operations += trips * (*leaf)->statement->ops.count;
  if (trips > MOST_COPIES || operations > MOST_OPERATIONS)
    return "it would make too much code";
  node *parent = loop->parent;
  for (long i = 0; i < trips; i++)
    EACH (child, loop->body) {
      node *copy = tree_duplicate(n, *child);
      tree_substitute(n, copy, loop->counter, affine_offset(first, i));
      tree_insert(n, parent, tree_position(loop), copy);
    }
  tree_detach(loop);
  tree_tidy(n, parent);
  fold_body(n, parent);
  return NULL;
}

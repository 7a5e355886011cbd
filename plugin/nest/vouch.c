#include "nest/vouch.h"

#include "base/number.h"
#include "nest/statement.h"

static bool is_claimed(const nest *n, int counter, int array) {
  EACH (claim, n->independences)
    if (claim->counter == counter && (claim->array == NO_OP || claim->array == array))
      return true;
  return false;
}

static void mark_reference(nest *n, const variable_list *counters, memref *ref) {
  const nest_array *array = &n->arrays.at[ref->array];
  int depth = array->written && array->kind != ARRAY_LOCAL ? counters->count : 0;
  while (depth && !is_claimed(n, counters->at[depth - 1], ref->array))
    depth--;
  ref->iterations = (memref){0}.iterations;
  for (const int *counter = counters->at; ref->iterations.count < depth; counter++)
    PUSH(n->arena, ref->iterations,
         (source_iteration){*counter, is_claimed(n, *counter, ref->array),
                            affine_variable(*counter)});
}

void vouch_mark(nest *n) {
  node_list leaves = n->independences.count ? tree_statements(n, n->root) : (node_list){0};
  EACH (leaf, leaves) {
    variable_list counters = tree_counters(n, *leaf);
    statement *marked = statement_derive(n, (*leaf)->statement);
    CLONE_LIST(n->arena, marked->refs);
    EACH (ref, marked->refs)
      mark_reference(n, &counters, ref);
    (*leaf)->statement = marked;
  }
}

static bool is_undecided(const nest *n, const memref *a, const memref *b) {
  const nest_array *array = &n->arrays.at[a->array];
  bool undecided = a->scattered || b->scattered;
  for (int d = 0; d < array->rank; d++)
    undecided |= !affine_same_terms(&a->subscripts[d], &b->subscripts[d]);
  return undecided && array->kind != ARRAY_LOCAL;
}

domain_list vouch_cases(nest *n, reference first, reference second, const domain *overlap) {
  const memref *a = reference_memref(first), *b = reference_memref(second);
  long depth = lesser(a->iterations.count, b->iterations.count);
  domain_list cases = {0};
  domain tie = *overlap;
  for (int d = 0; d < depth && is_undecided(n, a, b); d++) {
    const source_iteration *x = &a->iterations.at[d], *y = &b->iterations.at[d];
    affine gap = affine_subtract(depend_prime(n, y->value), x->value);
    if (x->counter != y->counter || gap.broken)
      break;
    if (!x->independent || !y->independent) {
      PUSH(n->arena, cases, domain_with(n->arena, &tie, affine_offset(gap, -1)));
      PUSH(n->arena, cases, domain_with(n->arena, &tie, affine_complement(gap)));
    }
    CLONE_LIST(n->arena, tie);
    domain_require_zero(n->arena, &tie, gap);
  }
  PUSH(n->arena, cases, tie);
  return cases;
}

void vouch_key_add(nest *n, affine_key *key, const memref *ref) {
  EACH (iteration, ref->iterations) {
    PUSH(n->arena, *key, 2L * iteration->counter + iteration->independent);
    affine_key_add(n->arena, key, &iteration->value, 1);
  }
}

bool vouch_would_help(nest *n, const node *loop) {
  reference_list references = depend_list(n, loop, NO_OP);
  domain carried = depend_carried(n, loop);
  EACH (x, references)
    EACH (y, references)
      if (reference_memref(*x)->array == reference_memref(*y)->array &&
          is_undecided(n, reference_memref(*x), reference_memref(*y)) &&
          depend_references(n, *x, *y, &carried))
        return true;
  return false;
}

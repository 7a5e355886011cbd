#include "nest/memref.h"

#include <stdlib.h>

memref memref_private(nest *n, int local, const variable_list *counters, int line) {
  affine *subscripts = NEW_ARRAY(n->arena, affine, counters->count);
  for (int d = 0; d < counters->count; d++)
    subscripts[d] = affine_variable(counters->at[d]);
  return (memref){.array = local, .line = line, .subscripts = subscripts};
}

memref memref_substitute(nest *n, const memref *ref, int variable, affine value) {
  memref copy = *ref;
  copy.conditions = nest_substitute_domain(n, &ref->conditions, variable, value);
  CLONE_LIST(n->arena, copy.iterations);
  EACH (iteration, copy.iterations)
    iteration->value = nest_substitute(n, iteration->value, variable, value);
  if (!memref_uses(n, ref, variable))
    return copy;
  int rank = n->arrays.at[ref->array].rank;
  affine *subscripts = NEW_ARRAY(n->arena, affine, rank);
  for (int d = 0; d < rank; d++)
    subscripts[d] = nest_substitute(n, ref->subscripts[d], variable, value);
  copy.subscripts = subscripts;
  return copy;
}

bool memref_uses(const nest *n, const memref *ref, int variable) {
  for (int d = 0; d < n->arrays.at[ref->array].rank; d++)
    if (nest_uses(n, &ref->subscripts[d], variable))
      return true;
  return false;
}

bool memref_advances(const nest *n, const memref *ref, int counter) {
  for (int d = 0; d < n->arrays.at[ref->array].rank; d++)
    if (nest_pace(n, &ref->subscripts[d], counter) != 0)
      return true;
  return false;
}

bool memref_same_cell(const nest *n, const memref *a, const memref *b) {
  return !a->scattered && !b->scattered && memref_same_subscripts(n, a, b);
}

bool memref_same_subscripts(const nest *n, const memref *a, const memref *b) {
  if (a->array != b->array)
    return false;
  for (int d = 0; d < n->arrays.at[a->array].rank; d++)
    if (!affine_equal(&a->subscripts[d], &b->subscripts[d]))
      return false;
  return true;
}

bool memref_same_row(const nest *n, const memref *a, const memref *b) {
  bool same = a->array == b->array && affine_same_terms(a->subscripts, b->subscripts);
  for (int d = 1; same && d < n->arrays.at[a->array].rank; d++)
    same = affine_equal(&a->subscripts[d], &b->subscripts[d]);
  return same;
}

bool memref_differs_in(const nest *n, const memref *a, scalar a_type, const memref *b,
                       scalar b_type, int d) {
  long gap = b->subscripts[d].constant - a->subscripts[d].constant;
  bool in_bytes = !d && n->arrays.at[a->array].kind != ARRAY_LOCAL;
  return labs(gap) >= (in_bytes ? scalar_bytes(gap > 0 ? a_type : b_type) : 1) && !a->scattered &&
         !b->scattered && affine_same_terms(&a->subscripts[d], &b->subscripts[d]);
}

bool memref_differs(const nest *n, const memref *a, scalar a_type, const memref *b, scalar b_type) {
  for (int d = 0; d < n->arrays.at[a->array].rank; d++)
    if (memref_differs_in(n, a, a_type, b, b_type, d))
      return true;
  return false;
}

bool memref_step(const nest *n, const memref *ref, int counter, long *bytes) {
  const nest_array *array = &n->arrays.at[ref->array];
  *bytes = 0;
  for (int d = 0; d < array->rank; d++) {
    if (!nest_uses(n, &ref->subscripts[d], counter))
      continue;
    const array_stride *stride = &array->strides[d];
    long factor = affine_factor(&ref->subscripts[d], counter);
    if (nest_uses_in_floor(n, &ref->subscripts[d], counter))
      return false;
    if (array->kind == ARRAY_LOCAL)
      *bytes = factor * scalar_bytes(array->type);
    else if (!stride->bytes || stride->invariant != NO_OP)
      return false;
    else
      *bytes += factor * stride->bytes;
  }
  return true;
}

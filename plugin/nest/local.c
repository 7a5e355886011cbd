#include "nest/local.h"

static bool counts_elements(const affine *bytes, long size) {
  bool whole = bytes->constant % size == 0;
  for (int i = 0; i < bytes->count; i++)
    whole &= bytes->factor[i] % size == 0;
  return whole;
}

bool local_can_replace(const nest *n, const reference_list *references, int counter_count) {
  EACH (r, *references) {
    const memref *ref = reference_memref(*r);
    const nest_array *array = &n->arrays.at[ref->array];
    scalar type = reference_op(*r)->type;
    if (array->kind != ARRAY_MEMORY || counter_count + array->rank > MAX_RANK || ref->scattered ||
        type != reference_op(references->at[0])->type ||
        !counts_elements(&ref->subscripts[0], scalar_bytes(type)))
      return false;
  }
  return references->count > 0;
}

memref local_ref(nest *n, const memref *ref, int local, const variable_list *counters) {
  const nest_array *array = &n->arrays.at[local];
  affine *subscripts = NEW_ARRAY(n->arena, affine, array->rank);
  for (int d = 0; d < array->rank; d++)
    subscripts[d] = d < counters->count ? affine_variable(counters->at[d])
                                        : ref->subscripts[d - counters->count];
  affine *elements = &subscripts[counters->count];
  elements->constant /= scalar_bytes(array->type);
  for (int i = 0; i < elements->count; i++)
    elements->factor[i] /= scalar_bytes(array->type);
  memref own = *ref;
  own.array = local;
  own.subscripts = subscripts;
  return own;
}

void local_redirect(nest *n, node *leaf, int array, int local, const variable_list *counters) {
  statement *redirected = statement_derive(n, leaf->statement);
  CLONE_LIST(n->arena, redirected->refs);
  EACH (ref, redirected->refs)
    if (ref->array == array)
      *ref = local_ref(n, ref, local, counters);
  leaf->statement = redirected;
}

void local_append_copy(nest *n, statement *s, scalar type, memref from, memref to) {
  int value = statement_append_access(n, s, op_leaf(OP_LOAD, type, 0), from);
  statement_append_access(n, s, op_make(OP_STORE, type, NO_OP, value, NO_OP), to);
}

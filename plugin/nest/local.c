#include "nest/local.h"

#include "nest/fold.h"
#include "nest/narrow.h"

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

static bool is_loaded(nest *n, const node *t, int array) {
  reference_list references = depend_list(n, t, array);
  EACH (r, references)
    if (!reference_writes(*r))
      return true;
  return false;
}

static bool is_overwritten(const nest *n, const statement *s, int at) {
  const memref *ref = statement_ref(s, &s->ops.at[at]);
  for (const op *o = &s->ops.at[at + 1];
       n->arrays.at[ref->array].kind == ARRAY_LOCAL && o < s->ops.at + s->ops.count; o++) {
    if (!opcode_is_memory(o->code) || statement_ref(s, o)->array != ref->array)
      continue;
    if (o->code == OP_LOAD)
      return false;
    if (o->guard == NO_OP && !statement_ref(s, o)->reduces &&
        memref_same_cell(n, statement_ref(s, o), ref))
      return true;
  }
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
    kept[at] = s->ops.at[at].code == OP_STORE && !spent[statement_ref(s, &s->ops.at[at])->array] &&
               !is_overwritten(n, s, at);
  return statement_slice(n, s, kept);
}

void local_forward(nest *n, node *parent) {
  EACH (leaf, parent->body) {
    const statement *before = (*leaf)->statement;
    if (!before || (*leaf)->serial)
      continue;
    (*leaf)->statement = statement_fold(n, before, NULL);
    (*leaf)->statement = statement_narrow(n, without_spent_locals(n, *leaf, before));
  }
  tree_tidy(n, parent);
}

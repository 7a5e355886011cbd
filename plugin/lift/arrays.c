/* Groups addresses into arrays by the pointer that they start from. */
#include "lift/lifter.h"

#include "nest/statement.h"

#include <stdlib.h>
#include <string.h>

int lift_address(lifter *l, int at) {
  if (l->ops[at].address)
    return l->ops[at].address - 1;
  const source_op *o = lift_op(l, at);
  poly p = lift_poly(l, o->op.arg[0]);
  address found = {.at = at, .base = p.base, .table = NO_OP, .ref = {.line = o->line}};
  if (found.base == NO_ATOM) {
    p = lift_data_atom(l, o->op.arg[0]);
    found.base = DATA_ATOM + o->op.arg[0];
  }
  lift_rely_on(l, &p);
  found.offset = poly_add(l->arena, p, -1, poly_atom(l->nest, found.base));
  found.ref.scattered = poly_has_data(&found.offset);
  if (found.base >= DATA_ATOM) {
    if (lift_op(l, found.base - DATA_ATOM)->op.code == OP_LOAD)
      found.table = lift_address(l, found.base - DATA_ATOM);
    found.ref.scattered |= found.table == NO_OP || l->addresses.at[found.table].ref.scattered;
  }
  PUSH(l->arena, l->addresses, found);
  l->ops[at].address = l->addresses.count;
  return l->addresses.count - 1;
}

static bool same_base(const lifter *l, const address *a, const address *b) {
  if (a->table == NO_OP || b->table == NO_OP)
    return a->base == b->base;
  return same_base(l, &l->addresses.at[a->table], &l->addresses.at[b->table]);
}

static bool is_store(const lifter *l, const address *a) {
  return lift_op(l, a->at)->op.code == OP_STORE;
}

bool lift_base_is_written(lifter *l, int number) {
  EACH (other, l->addresses)
    if (is_store(l, other) && same_base(l, other, &l->addresses.at[number]))
      return true;
  return false;
}

static const char *name_of(const lifter *l, const address *a) {
  if (a->table != NO_OP)
    return arena_printf(l->arena, "%s_rows", name_of(l, &l->addresses.at[a->table]));
  const char *name = a->base < l->parameter_names.count ? l->parameter_names.at[a->base] : NULL;
  return name ? name : "array";
}

static void merge_facts(alias_facts *all, const alias_facts *one) {
  all->type_class = all->type_class == one->type_class ? all->type_class : 0;
  all->restrict_base = all->restrict_base == one->restrict_base ? all->restrict_base : 0;
  all->object = all->object == one->object ? all->object : 0;
  all->object_bytes = all->object_bytes == one->object_bytes ? all->object_bytes : 0;
}

/* A row's subscripts continue with those of its pointer in the table. */
static void append_table_subscripts(lifter *l, const address_list *group, nest_array *array) {
  const memref *model = &l->addresses.at[group->at[0]->table].ref;
  int table_rank = l->nest->arrays.at[model->array].rank;
  if (array->rank + table_rank > MAX_RANK) {
    lift_refuse(l, model->line, "an array here has too many dimensions");
    return;
  }
  EACH (a, *group) {
    const memref *pointer = &l->addresses.at[(*a)->table].ref;
    affine *subscripts = NEW_ARRAY(l->arena, affine, array->rank + table_rank);
    memcpy(subscripts, (*a)->ref.subscripts, array->rank * sizeof *subscripts);
    (*a)->ref.scattered |= pointer->array != model->array;
    if (pointer->array == model->array)
      memcpy(subscripts + array->rank, pointer->subscripts, table_rank * sizeof *subscripts);
    (*a)->ref.subscripts = subscripts;
  }
  for (int d = 0; d < table_rank; d++)
    array->strides[array->rank++] = (array_stride){0, NO_OP};
}

static bool bounds_a_loop(const lifter *l, int variable) {
  for (int loop = 0; loop < l->source->loops.count; loop++)
    EACH (condition, l->loops[loop].domain)
      if (nest_uses(l->nest, condition, variable))
        return true;
  return false;
}

/* As the offset in a Fortran descriptor is. */
static bool is_common(const address_list *group, int d, int variable) {
  long factor = affine_factor(&group->at[0]->ref.subscripts[d], variable);
  EACH (a, *group)
    if (affine_factor(&(*a)->ref.subscripts[d], variable) != factor)
      return false;
  return true;
}

/* The parameters that say which part of a larger block an address is in. No loop bound relates
   them, so it takes a test at run time to tell two such parts apart. */
static affine part_of(const lifter *l, const nest_array *array, const address_list *group,
                      const address *a) {
  const nest *n = l->nest;
  bool by_product = array->rank == 1;
  EACH (m, a->offset.terms)
    by_product |= m->moving == NO_ATOM && m->degree > 1;
  affine part = affine_constant(0);
  for (int d = 0; d < array->rank; d++) {
    const affine *e = &a->ref.subscripts[d];
    for (int i = 0; (d ? d == array->rank - 1 : by_product) && i < e->count; i++)
      if (n->variables.at[e->variable[i]].kind == VARIABLE_PARAMETER &&
          !bounds_a_loop(l, e->variable[i]) && !is_common(group, d, e->variable[i]))
        part = affine_add(part, e->factor[i], affine_variable(e->variable[i]));
  }
  return part;
}

/* Rows of unknown length cannot be told from planes that a large constant separates. */
static bool are_far_apart(const nest_array *array, const address *a, const address *b) {
  enum { LONGEST_OFFSET_IN_ROW = 4096 };
  return array->rank > 1 && array->strides[1].invariant != NO_OP &&
         labs(a->ref.subscripts[0].constant - b->ref.subscripts[0].constant) >
             LONGEST_OFFSET_IN_ROW;
}

static void add_array(lifter *l, const address_list *members, nest_array array) {
  array.name = lift_name(l, array.name);
  array.facts = lift_op(l, members->at[0]->at)->facts;
  EACH (a, *members) {
    merge_facts(&array.facts, &lift_op(l, (*a)->at)->facts);
    (*a)->ref.array = l->nest->arrays.count;
  }
  PUSH(l->arena, l->nest->arrays, array);
}

static void add_parts(lifter *l, address_list rest, nest_array array) {
  while (rest.count) {
    address_list members = {0};
    address_list others = {0};
    affine part = part_of(l, &array, &rest, rest.at[0]);
    array.written = false;
    EACH (a, rest) {
      affine own = part_of(l, &array, &rest, *a);
      if (a != rest.at && (!affine_equal(&own, &part) || are_far_apart(&array, *a, rest.at[0]))) {
        PUSH(l->arena, others, *a);
        continue;
      }
      PUSH(l->arena, members, *a);
      array.written |= is_store(l, *a);
    }
    add_array(l, &members, array);
    rest = others;
  }
}

static void add_group(lifter *l, const address_list *group) {
  enum { LARGEST_WITHOUT_PARTS = 64 * 1024 };
  const address *first = group->at[0];
  bool rows = first->base >= DATA_ATOM;
  nest_array array = {.name = name_of(l, first),
                      .kind = rows ? ARRAY_ROWS : ARRAY_MEMORY,
                      .base = rows ? NO_OP : l->nest->variables.at[first->base].invariant};
  origin start = source_origin(l->source, lift_op(l, first->at)->op.arg[0]);
  if (!rows && l->ops[start.root].invariant_progress == DONE &&
      l->ops[start.root].invariant == array.base)
    array.contents = lift_op(l, start.root)->contents;
  array.dies = !rows && lift_op(l, start.root)->dies;
  bool scattered = false;
  EACH (a, *group) {
    array.written |= is_store(l, *a);
    scattered |= (*a)->ref.scattered;
  }
  lift_subscripts(l, group, &array);
  if (first->table != NO_OP)
    append_table_subscripts(l, group, &array);
  long size = lift_op(l, first->at)->facts.object_bytes;
  if (array.written && !rows && !scattered && (!size || size > LARGEST_WITHOUT_PARTS))
    add_parts(l, *group, array);
  else
    add_array(l, group, array);
}

static void check_move(lifter *l, const address *store) {
  int from = l->ops[lift_op(l, store->at)->op.arg[1]].address - 1;
  if (from < 0 || same_base(l, store, &l->addresses.at[from]))
    lift_refuse(l, store->ref.line, "it moves a block within one array; write that as a loop");
}

/* A table's address is always listed before those of its rows. */
void lift_arrays(lifter *l) {
  EACH (first, l->addresses) {
    if (lift_op(l, first->at)->may_overlap)
      check_move(l, first);
    if (first->ref.subscripts || l->refusal.text)
      continue;
    address_list group = {0};
    EACH (a, l->addresses)
      if (same_base(l, a, first))
        PUSH(l->arena, group, a);
    add_group(l, &group);
  }
}

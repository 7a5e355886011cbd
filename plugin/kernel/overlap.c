/* The checks that make dependence tests true of real memory. */
#include "kernel/guard.h"

#include "nest/statement.h"

static const variable_list none;

static span subscript_range(lowering *l, const reference_list *references, int d,
                            const variable_list *fixed) {
  sample_list samples = {0};
  EACH (r, *references) {
    const memref *ref = reference_memref(*r);
    samples_add(
        l->arena, &samples,
        (sample){ref->conditions.count ? footprint_domain(l->nest, *r) : r->leaf->statement->domain,
                 ref->subscripts[d], d ? 0 : scalar_bytes(reference_op(*r)->type) - 1});
  }
  return samples_range(l, &samples, fixed);
}

static const nest_array *array_of(const lowering *l, const reference_list *references) {
  return &l->nest->arrays.at[reference_memref(references->at[0])->array];
}

span *guard_subscripts(lowering *l, const reference_list *references, const variable_list *fixed) {
  int rank = array_of(l, references)->rank;
  span *ranges = NEW_ARRAY(l->arena, span, rank);
  for (int d = 0; d < rank; d++)
    ranges[d] = subscript_range(l, references, d, fixed);
  return ranges;
}

static int stride_value(lowering *l, const array_stride *stride) {
  return stride->invariant == NO_OP
             ? kernel_long(l->k, stride->bytes)
             : kernel_scale(l->k, lower_invariant(l, stride->invariant), stride->bytes);
}

static span moved(kernel *k, span s, span by) {
  return (span){kernel_add(k, s.low, by.low), kernel_add(k, s.high, by.high), s.live};
}

span guard_affine_bytes(lowering *l, const reference_list *references, const variable_list *fixed) {
  const nest_array *array = array_of(l, references);
  const span *ranges = guard_subscripts(l, references, fixed);
  span bytes = ranges[0];
  for (int d = 1; d < array->rank; d++)
    bytes = moved(l->k, bytes, guard_scaled(l->k, ranges[d], stride_value(l, &array->strides[d])));
  return bytes;
}

/* Each stride must step over everything that the strides no larger than it can reach. */
static int cells_are_distinct(lowering *l, const reference_list *references) {
  kernel *k = l->k;
  const nest_array *array = array_of(l, references);
  const span *ranges = guard_subscripts(l, references, &none);
  int sizes[MAX_RANK];
  int steps[MAX_RANK];
  for (int d = 0; d < array->rank; d++) {
    long known = 0;
    sizes[d] = stride_value(l, &array->strides[d]);
    if (!kernel_is_constant(k, sizes[d], &known))
      sizes[d] = kernel_unary(k, OP_ABS, T_I64, sizes[d]);
    steps[d] = kernel_subtract(k, ranges[d].high, ranges[d].low);
  }
  int distinct = kernel_true(k);
  for (int d = 1; d < array->rank && array->strides[d].bytes; d++) {
    int reached = steps[0];
    for (int e = 1; e < array->rank; e++)
      if (e != d)
        reached =
            kernel_add(k, reached,
                       kernel_select(k, kernel_at_most(k, sizes[e], sizes[d]),
                                     kernel_multiply(k, sizes[e], steps[e]), kernel_long(k, 0)));
    distinct = kernel_and(k, distinct,
                          kernel_or(k, kernel_at_most(k, steps[d], kernel_long(k, 0)),
                                    kernel_binary(k, OP_LESS, reached, sizes[d])));
  }
  return kernel_or(k, kernel_not(k, ranges[0].live), distinct);
}

static span scattered_bytes(lowering *l, reference r) {
  kernel *k = l->k;
  reach how = footprint_reach(l->nest, r);
  span own = guard_affine_bytes(l, &(reference_list){&r, 1, 1}, &none);
  if (how.kind == REACH_OBJECT) {
    long bytes = l->nest->arrays.at[reference_memref(r)->array].facts.object_bytes;
    return (span){kernel_long(k, 0), kernel_long(k, bytes - 1), own.live};
  }
  if (how.kind == REACH_BOUNDED)
    return moved(k, own,
                 (span){kernel_long(k, how.offsets.low), kernel_long(k, how.offsets.high), 0});
  for (int term = 0; term < how.terms.count; term++) {
    span offsets = inspect_offsets(l, r, &how, term);
    own.live = kernel_and(k, own.live, offsets.live);
    own = moved(k, own, offsets);
  }
  return own;
}

static bool has_constant_subscripts(const nest *n, const reference_list *references) {
  enum { MOST_PIECES = 12 };
  EACH (r, *references) {
    const memref *ref = reference_memref(*r);
    if (n->arrays.at[ref->array].rank > 1 || ref->subscripts[0].count)
      return false;
  }
  return references->count <= MOST_PIECES;
}

static void add_extent(lowering *l, extent_list *extents, int number, span bytes) {
  const nest_array *array = &l->nest->arrays.at[number];
  int base = kernel_unary(l->k, OP_CONVERT, T_I64, lower_invariant(l, array->base));
  PUSH(l->arena, *extents, (extent){*array, number, moved(l->k, bytes, (span){base, base, 0})});
}

/* Members of a structure count one by one, since an array member may lie between them. */
static void add_array_extents(lowering *l, extent_list *extents, int number,
                              const reference_list *plain, const reference_list *scattered) {
  span bytes = lower_no_span(l);
  if (has_constant_subscripts(l->nest, plain)) {
    EACH (r, *plain)
      add_extent(l, extents, number, guard_affine_bytes(l, &(reference_list){r, 1, 1}, &none));
  } else {
    bytes = guard_affine_bytes(l, plain, &none);
  }
  EACH (r, *scattered)
    bytes = lower_hull(l, bytes, scattered_bytes(l, *r));
  add_extent(l, extents, number, bytes);
}

/* Parts of one object count as arrays of their own, and may well read each other's cells. */
static bool shares_base(const nest *n, const nest_array *array) {
  EACH (other, n->arrays)
    if (other != array && other->kind == ARRAY_MEMORY && other->base == array->base)
      return true;
  return false;
}

/* Gives the loads an extent that counts as not written, and leaves the stores in `plain`. */
static void add_loaded_extent(lowering *l, extent_list *extents, int number,
                              reference_list *plain) {
  reference_list loads = {0};
  reference_list stores = {0};
  EACH (r, *plain)
    PUSH(l->arena, *(reference_writes(*r) ? &stores : &loads), *r);
  if (!loads.count || !stores.count)
    return;
  add_extent(l, extents, number, guard_affine_bytes(l, &loads, &none));
  extents->at[extents->count - 1].array.written = false;
  *plain = stores;
}

static void add_hoisted_extents(lowering *l, extent_list *extents) {
  kernel *k = l->k;
  EACH (load, l->nest->hoisted) {
    const op *o = &l->nest->invariants.ops.at[load->invariant];
    int at = kernel_unary(k, OP_CONVERT, T_I64, lower_invariant(l, o->arg[0]));
    span bytes = {at, kernel_add_constant(k, at, scalar_bytes(o->type) - 1), kernel_true(k)};
    PUSH(l->arena, *extents, (extent){{.facts = load->facts}, NO_OP, bytes});
  }
}

static int are_apart(kernel *k, const span *a, const span *b) {
  int apart = kernel_or(k, kernel_binary(k, OP_LESS, a->high, b->low),
                        kernel_binary(k, OP_LESS, b->high, a->low));
  return kernel_or(k, apart, kernel_not(k, kernel_and(k, a->live, b->live)));
}

/* Programs pass one array for two dummy arguments, though they must not, and GCC lets most pass. */
static int bases_differ(lowering *l) {
  kernel *k = l->k;
  int differ = kernel_true(k);
  EACH (a, l->nest->arrays)
    for (const nest_array *b = l->nest->arrays.at; b < a; b++) {
      nest_array unrestricted = *b;
      unrestricted.facts.restrict_base = 0;
      if (a->kind != ARRAY_MEMORY || b->kind != ARRAY_MEMORY || a->base == b->base ||
          footprint_may_clash(a, b) || !footprint_may_clash(a, &unrestricted))
        continue;
      differ = kernel_and(
          k, differ,
          kernel_binary(k, OP_NOT_EQUAL,
                        kernel_unary(k, OP_CONVERT, T_I64, lower_invariant(l, a->base)),
                        kernel_unary(k, OP_CONVERT, T_I64, lower_invariant(l, b->base))));
    }
  return differ;
}

static int extents_are_apart(lowering *l, const extent_list *extents) {
  int apart = bases_differ(l);
  EACH (a, *extents)
    for (const extent *b = extents->at; b < a; b++)
      if (a->number != b->number && footprint_may_clash(&a->array, &b->array))
        apart = kernel_and(l->k, apart, are_apart(l->k, &a->bytes, &b->bytes));
  return apart;
}

void guard_memory(guard *g) {
  lowering *l = g->lowering;
  nest *n = l->nest;
  extent_list extents = {0};
  reference_list rows = {0};
  for (int number = 0; number < n->arrays.count; number++) {
    const nest_array *array = &n->arrays.at[number];
    reference_list all =
        array->kind == ARRAY_LOCAL ? (reference_list){0} : depend_list(n, n->root, number);
    reference_list ahead = n->premises ? depend_list(n, n->premises, number) : (reference_list){0};
    EACH (r, ahead)
      PUSH(l->arena, all, *r);
    reference_list plain = {0};
    reference_list scattered = {0};
    EACH (r, all)
      PUSH(l->arena, *(reference_memref(*r)->scattered ? &scattered : &plain), *r);
    if (array->written && plain.count)
      guard_require(g, cells_are_distinct(l, &plain), ASSUMPTION_FAILED);
    if (!all.count || !footprint_matters(n, number))
      continue;
    if (array->kind == ARRAY_MEMORY && shares_base(n, array) && !has_constant_subscripts(n, &plain))
      add_loaded_extent(l, &extents, number, &plain);
    if (array->kind == ARRAY_MEMORY)
      add_array_extents(l, &extents, number, &plain, &scattered);
    else
      EACH (r, all)
        PUSH(l->arena, rows, *r);
  }
  add_hoisted_extents(l, &extents);
  guard_require(g, extents_are_apart(l, &extents), ARRAYS_OVERLAP);
  if (rows.count)
    inspect_rows(g, &rows, &extents);
}

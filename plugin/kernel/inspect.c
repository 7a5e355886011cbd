/* Inspectors: loops that read index arrays and row tables ahead of the nest. */
#include "kernel/guard.h"

#include "nest/statement.h"

/* Opens loops over the points at which a reference's offset can differ. */
static scan begin_scan(lowering *l, reference r, const variable_list *counters) {
  domain where = footprint_domain(l->nest, r);
  return scan_begin(l, &where, counters);
}

/* Opens a branch for the points at which the offset is really used, as far as that is known. */
static int begin_offset(lowering *l, reference r, const reach *how, int term) {
  instance in = body_instance(l, r.leaf);
  const op *o = reference_op(r);
  int offset = body_value(l, &in, how->terms.at[term].op);
  kernel_if(l->k, how->guarded ? body_value(l, &in, o->guard) : kernel_true(l->k));
  return offset;
}

span inspect_offsets(lowering *l, reference r, const reach *how, int term) {
  kernel *k = l->k;
  if (how->terms.at[term].is_formula) {
    domain where = footprint_domain(l->nest, r);
    span all = guard_interval(l, &where, r.leaf->statement, how->terms.at[term].op);
    all.live = kernel_true(k);
    return all;
  }
  span none = lower_no_span(l);
  int low = kernel_variable(k, none.low);
  int high = kernel_variable(k, none.high);
  scan s = begin_scan(l, r, &how->terms.at[term].counters);
  int offset = begin_offset(l, r, how, term);
  kernel_set(k, low, kernel_binary(k, OP_MIN, kernel_get(k, low), offset));
  kernel_set(k, high, kernel_binary(k, OP_MAX, kernel_get(k, high), offset));
  kernel_end_if(k);
  scan_end(l, &s);
  span found = {kernel_get(k, low), kernel_get(k, high), NO_OP};
  found.live = kernel_at_most(k, found.low, found.high);
  return found;
}

void inspect_expectations(guard *g, const node *root) {
  lowering *l = g->lowering;
  kernel *k = l->k;
  node_list leaves = tree_statements(l->nest, root);
  EACH (leaf, leaves) {
    const statement *s = (*leaf)->statement;
    if (!s->expects)
      continue;
    int holds = kernel_variable(k, kernel_true(k));
    variable_list counters = footprint_counters(l->nest, *leaf, s->expects - 1);
    scan points = scan_begin(l, &s->domain, &counters);
    instance in = body_instance(l, *leaf);
    kernel_if_rarely(k, kernel_not(k, body_value(l, &in, s->expects - 1)));
    kernel_set(k, holds, kernel_not(k, kernel_true(k)));
    kernel_end_if(k);
    points.while_true = holds + 1;
    scan_end(l, &points);
    guard_require(g, kernel_get(k, holds), ASSUMPTION_FAILED);
  }
}

/* A record of the addresses that one owner touches. Its lowest bit says whether it writes there. */
enum { RECORD_LOW = 0, RECORD_HIGH = 8, RECORD_OWNER = 16, RECORD_BYTES = 24 };

static int field(kernel *k, int record, long which) {
  return kernel_load(k, T_I64, 1, record, which, NO_OP, false);
}

static int record_at(kernel *k, int records, int number) {
  return kernel_offset(k, records, kernel_scale(k, number, RECORD_BYTES));
}

static void increment(kernel *k, int variable) {
  kernel_set(k, variable, kernel_add_constant(k, kernel_get(k, variable), 1));
}

static void append_record(kernel *k, int records, int count, span bytes, int owner, bool written) {
  kernel_if(k, bytes.live);
  int record = record_at(k, records, kernel_get(k, count));
  kernel_store(k, bytes.low, record, RECORD_LOW, NO_OP);
  kernel_store(k, bytes.high, record, RECORD_HIGH, NO_OP);
  kernel_store(k, kernel_add_constant(k, kernel_scale(k, owner, 2), written), record, RECORD_OWNER,
               NO_OP);
  increment(k, count);
  kernel_end_if(k);
}

/* References through one pointer in one statement. */
typedef struct {
  reference_list members;
  reach how;
} row_family;

typedef LIST(row_family) family_list;

static family_list find_families(lowering *l, const reference_list *rows) {
  family_list families = {0};
  EACH (r, *rows) {
    row_family *own = NULL;
    EACH (f, families) {
      reference model = f->members.at[0];
      if (model.leaf == r->leaf && reference_op(model)->arg[0] == reference_op(*r)->arg[0] &&
          reference_op(model)->guard == reference_op(*r)->guard)
        own = f;
    }
    if (!own) {
      PUSH(l->arena, families, (row_family){.how = footprint_reach(l->nest, *r)});
      own = &families.at[families.count - 1];
    }
    PUSH(l->arena, own->members, *r);
  }
  return families;
}

/* A number for each row that dependence tests tell from the others, and for each array. */
static int owner_of(lowering *l, const memref *ref, const span *ranges) {
  kernel *k = l->k;
  const nest_array *array = &l->nest->arrays.at[ref->array];
  int row = kernel_long(k, 0);
  for (int d = 0; d < array->rank && !ref->scattered; d++) {
    if (array->strides[d].bytes)
      continue;
    int length = kernel_add_constant(k, kernel_subtract(k, ranges[d].high, ranges[d].low), 1);
    row = kernel_add(k, kernel_multiply(k, row, length),
                     kernel_subtract(k, lower_affine(l, ref->subscripts[d]), ranges[d].low));
  }
  row = kernel_add_constant(k, row, !ref->scattered);
  return kernel_add_constant(k, kernel_scale(k, row, l->nest->arrays.count + 1), ref->array + 1);
}

static void record_family(lowering *l, const row_family *f, int records, int count) {
  kernel *k = l->k;
  reference model = f->members.at[0];
  const memref *ref = reference_memref(model);
  reference_list all = depend_list(l->nest, l->nest->root, ref->array);
  const span *ranges = guard_subscripts(l, &all, &(variable_list){0});
  span within = {kernel_long(k, 0), kernel_long(k, 0), NO_OP};
  for (int term = 1; term < f->how.terms.count; term++) {
    span offsets = inspect_offsets(l, model, &f->how, term);
    within.low = kernel_add(k, within.low, offsets.low);
    within.high = kernel_add(k, within.high, offsets.high);
  }
  scan s = begin_scan(l, model, &f->how.terms.at[0].counters);
  int pointer = begin_offset(l, model, &f->how, 0);
  span bytes = guard_affine_bytes(l, &f->members, &f->how.terms.at[0].counters);
  bytes.low = kernel_add(k, kernel_add(k, pointer, within.low), bytes.low);
  bytes.high = kernel_add(k, kernel_add(k, pointer, within.high), bytes.high);
  append_record(k, records, count, bytes, owner_of(l, ref, ranges),
                l->nest->arrays.at[ref->array].written);
  kernel_end_if(k);
  scan_end(l, &s);
}

static int most_records(lowering *l, const row_family *f) {
  int count = kernel_long(l->k, 1);
  domain where = footprint_domain(l->nest, f->members.at[0]);
  EACH (counter, f->how.terms.at[0].counters) {
    sample only = {where, affine_variable(*counter), 0};
    count = storage_product(
        l, count, storage_side(l, &(sample_list){&only, 1, 1}, &(variable_list){0}).extent);
  }
  return count;
}

/* The end of the ascending run that begins at `start`. */
static int end_of_run(kernel *k, int records, int start, int count) {
  int end = kernel_variable(k, start);
  kernel_if(k, kernel_binary(k, OP_LESS, start, count));
  kernel_do(k);
  int last = kernel_get(k, end);
  int next = kernel_add_constant(k, last, 1);
  kernel_set(k, end, next);
  int more = kernel_binary(k, OP_LESS, next, count);
  int following = record_at(k, records, kernel_select(k, more, next, last));
  kernel_while(k, kernel_and(k, more,
                             kernel_at_most(k, field(k, record_at(k, records, last), RECORD_LOW),
                                            field(k, following, RECORD_LOW))));
  kernel_end_if(k);
  return kernel_get(k, end);
}

static void merge_runs(kernel *k, int from, int to, int start, int middle, int end) {
  int left = kernel_variable(k, start);
  int right = kernel_variable(k, middle);
  counting out = kernel_count_from(k, start);
  int a = kernel_get(k, left);
  int b = kernel_get(k, right);
  int has_right = kernel_binary(k, OP_LESS, b, end);
  int right_is_lower = kernel_binary(
      k, OP_LESS, field(k, record_at(k, from, kernel_select(k, has_right, b, a)), RECORD_LOW),
      field(k, record_at(k, from, a), RECORD_LOW));
  int takes_right = kernel_or(k, kernel_at_most(k, middle, a), right_is_lower);
  int taken = record_at(k, from, kernel_select(k, takes_right, b, a));
  for (long which = 0; which < RECORD_BYTES; which += sizeof(long))
    kernel_store(k, field(k, taken, which), record_at(k, to, out.now), which, NO_OP);
  kernel_set(k, left, kernel_select(k, takes_right, a, kernel_add_constant(k, a, 1)));
  kernel_set(k, right, kernel_select(k, takes_right, kernel_add_constant(k, b, 1), b));
  kernel_count_to(k, out, kernel_add_constant(k, end, -1), 1);
}

/* Rows mostly come in a few ascending runs, so merging runs takes a few passes. Gives the sorted
   records, of which there is at least one. */
static int sort_records(kernel *k, int records, int spare, int count) {
  int from = kernel_variable(k, records);
  int to = kernel_variable(k, spare);
  kernel_do(k);
  int source = kernel_get(k, from);
  int target = kernel_get(k, to);
  int merges = kernel_variable(k, kernel_long(k, 0));
  counting start = kernel_count_from(k, kernel_long(k, 0));
  int middle = end_of_run(k, source, start.now, count);
  int end = end_of_run(k, source, middle, count);
  merge_runs(k, source, target, start.now, middle, end);
  increment(k, merges);
  start.now = end;
  kernel_count_to(k, start, kernel_add_constant(k, count, -1), 0);
  kernel_set(k, from, target);
  kernel_set(k, to, source);
  kernel_while(k, kernel_binary(k, OP_LESS, kernel_long(k, 1), kernel_get(k, merges)));
  return kernel_get(k, from);
}

/* Records that overlap form a cluster. One with several owners, of which any writes, fails. */
static int clusters_are_clean(kernel *k, int records, int count) {
  int no = kernel_not(k, kernel_true(k));
  int high = kernel_variable(k, kernel_long(k, -1));
  int owner = kernel_variable(k, kernel_long(k, 0));
  int written = kernel_variable(k, no);
  int mixed = kernel_variable(k, no);
  int clean = kernel_variable(k, kernel_true(k));
  counting at = kernel_count_from(k, kernel_long(k, 0));
  int record = record_at(k, records, at.now);
  int own = field(k, record, RECORD_OWNER);
  int joins = kernel_at_most(k, field(k, record, RECORD_LOW), kernel_get(k, high));
  int writes = kernel_binary(k, OP_NOT_EQUAL, kernel_binary(k, OP_AND, own, kernel_long(k, 1)),
                             kernel_long(k, 0));
  int now_written = kernel_or(k, writes, kernel_and(k, joins, kernel_get(k, written)));
  int now_mixed = kernel_and(k, joins,
                             kernel_or(k, kernel_get(k, mixed),
                                       kernel_binary(k, OP_NOT_EQUAL, own, kernel_get(k, owner))));
  kernel_set(
      k, clean,
      kernel_and(k, kernel_get(k, clean), kernel_not(k, kernel_and(k, now_written, now_mixed))));
  kernel_set(k, written, now_written);
  kernel_set(k, mixed, now_mixed);
  kernel_set(k, owner, own);
  kernel_set(k, high, kernel_binary(k, OP_MAX, kernel_get(k, high), field(k, record, RECORD_HIGH)));
  kernel_count_to(k, at, kernel_add_constant(k, count, -1), 1);
  return kernel_get(k, clean);
}

static bool may_meet_rows(const lowering *l, const extent *e, const reference_list *rows) {
  EACH (r, *rows)
    if (footprint_may_clash(&e->array, &l->nest->arrays.at[reference_memref(*r)->array]))
      return true;
  return false;
}

void inspect_rows(guard *g, const reference_list *rows, const extent_list *others) {
  lowering *l = g->lowering;
  kernel *k = l->k;
  family_list families = find_families(l, rows);
  int most = kernel_long(k, others->count);
  EACH (f, families)
    most = kernel_add(k, most, most_records(l, f));
  int records = scratch_take(k, kernel_scale(k, most, 2L * RECORD_BYTES));
  guard_require(g, kernel_not(k, scratch_is_missing(k, records)), OUT_OF_MEMORY);
  int count = kernel_variable(k, kernel_long(k, 0));
  EACH (e, *others)
    if (may_meet_rows(l, e, rows))
      append_record(k, records, count, e->bytes, kernel_long(k, e->number + 1), e->array.written);
  EACH (f, families)
    record_family(l, f, records, count);
  int total = kernel_get(k, count);
  int clean = kernel_variable(k, kernel_true(k));
  kernel_if(k, kernel_binary(k, OP_LESS, kernel_long(k, 1), total));
  int sorted = sort_records(k, records, record_at(k, records, most), total);
  kernel_set(k, clean, clusters_are_clean(k, sorted, total));
  kernel_end_if(k);
  scratch_give_back(k, records);
  guard_require(g, kernel_get(k, clean), ARRAYS_OVERLAP);
}

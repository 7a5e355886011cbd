/* Prefetches of the lines that a later iteration of a loop will touch. They come in one block at
   the start of each iteration. */
#include "kernel/guard.h"
#include "kernel/region.h"

#include "base/number.h"
#include "nest/statement.h"
#include "nest/stop.h"

#include <stdlib.h>

/* Whether an address is made only of what can be computed early and without harm. */
static bool is_foreseeable(nest *n, reference r) {
  const statement *s = r.leaf->statement;
  for (const node *loop = r.leaf->parent; loop; loop = loop->parent)
    if (stop_is_possible(n, loop->counter))
      return false;
  bool *marks = NEW_ARRAY(n->arena, bool, s->ops.count);
  if (reference_op(r)->arg[0] != NO_OP)
    marks[reference_op(r)->arg[0]] = true;
  return n->arrays.at[reference_memref(r)->array].kind != ARRAY_LOCAL &&
         footprint_can_run_ahead(n, s, marks);
}

static bool moves_alike(const nest *n, reference a, reference b) {
  return reference_op(a)->arg[0] == reference_op(b)->arg[0] &&
         memref_same_row(n, reference_memref(a), reference_memref(b));
}

/* Whether steps of `counter` take a reference to other runs of lines; if not, `step` has their
   bytes. */
static bool jumps(lowering *l, reference r, int counter, long *step) {
  return statement_offset_varies(l->nest, r.leaf->statement, reference_op(r), counter) ||
         !memref_step(l->nest, reference_memref(r), counter, step) ||
         labs(*step) > 4L * l->k->machine->line_bytes;
}

static void prefetch_lines(lowering *l, int base, span bytes) {
  kernel *k = l->k;
  int line = k->machine->line_bytes;
  int low = kernel_binary(k, OP_ADD, base, bytes.low);
  counting at = kernel_count_from(k, kernel_binary(k, OP_AND, low, kernel_long(k, -line)));
  kernel_prefetch(k, kernel_unary(k, OP_CONVERT, T_POINTER, at.now), 0);
  kernel_count_to(k, at, kernel_binary(k, OP_ADD, base, bytes.high), line);
}

/* The scan keeps to the statement's domain, so an index is read only where the source reads it. */
static void prefetch_family(lowering *l, const reference_list *members, long below, long above) {
  kernel *k = l->k;
  reference r = members->at[0];
  variable_list counters = tree_counters(l->nest, r.leaf);
  variable_list jumping = {0};
  for (int depth = l->levels.count; depth < counters.count; depth++)
    if (jumps(l, r, counters.at[depth], &(long){0}))
      PUSH(l->arena, jumping, counters.at[depth]);
  scan s = scan_begin(l, &r.leaf->statement->domain, &jumping);
  const nest_array *array = &l->nest->arrays.at[reference_memref(r)->array];
  int base = array->kind == ARRAY_ROWS
                 ? kernel_long(k, 0)
                 : kernel_unary(k, OP_CONVERT, T_I64, lower_invariant(l, array->base));
  instance in = body_instance(l, r.leaf);
  if (reference_op(r)->arg[0] != NO_OP)
    base = kernel_binary(k, OP_ADD, base, body_value(l, &in, reference_op(r)->arg[0]));
  span bytes = guard_affine_bytes(l, members, &s.fixed);
  kernel_if(k, bytes.live);
  prefetch_lines(l, base,
                 (span){kernel_add_constant(k, bytes.low, below),
                        kernel_add_constant(k, bytes.high, above), 0});
  kernel_end_if(k);
  scan_end(l, &s);
}

/* Copies and lanes that lie close together widen the run of lines; the others take turns. */
static void prefetch_blocks(lowering *l, const reference_list *members) {
  __typeof__(l->levels) before = l->levels;
  CLONE_LIST(l->arena, l->levels);
  long below = 0;
  long above = 0;
  unsigned jumping = 0;
  EACH (open, l->levels) {
    long step = 0;
    long further = (long)open->copies * open->lanes - 1;
    if (further && jumps(l, members->at[0], open->counter, &step)) {
      jumping |= 1U << (open - l->levels.at);
      continue;
    }
    below += lesser(0, step * further);
    above += greater(0, step * further);
    open->copies = open->lanes = 1;
  }
  level *own = &l->levels.at[l->levels.count - 1];
  own->value = kernel_add_constant(l->k, own->value, own->loop->prefetch);
  rolling rolled = region_roll(l, jumping);
  prefetch_family(l, members, below, above);
  region_unroll(l, &rolled);
  l->levels = before;
}

void prefetch_ahead(lowering *l, const node *loop, const region *r) {
  nest *n = l->nest;
  EACH (leaf, r->active) {
    reference_list all = depend_list(n, *leaf, NO_OP);
    bool *done = NEW_ARRAY(l->arena, bool, all.count);
    for (int i = 0; i < all.count && !(*leaf)->statement->thin; i++) {
      if (done[i] ||
          !statement_address_varies(n, (*leaf)->statement, reference_op(all.at[i]),
                                    reuse_counter(n, loop)) ||
          !is_foreseeable(n, all.at[i]))
        continue;
      reference_list members = {0};
      for (int other = i; other < all.count; other++)
        if (moves_alike(n, all.at[i], all.at[other])) {
          PUSH(l->arena, members, all.at[other]);
          done[other] = true;
        }
      prefetch_blocks(l, &members);
    }
  }
}

/* The iterations of one stretch of a loop: whole blocks, and what they leave. */
#include "kernel/region.h"

#include "nest/statement.h"
#include "nest/stop.h"

#include <stdlib.h>

enum { HALF_VECTOR_LANES = 8, SMALL_BODY = 150 };

/* Whether, in every iteration of `loop`, each active statement inside it runs at least once and for
   all copies and lanes alike. */
static bool runs_throughout(lowering *l, const node *loop, const region *r) {
  nest *n = l->nest;
  variable_list counters = tree_counters(n, loop);
  EACH (leaf, r->active) {
    for (const node *inner = (*leaf)->parent; inner != loop; inner = inner->parent)
      if (inner->lanes > 1 ||
          (!tree_is_innermost(inner) && (inner->body.count > 1 || inner->copies > 1)))
        return false;
    domain shadow = solver_project(n, &(*leaf)->statement->domain, &counters);
    domain rest = region_unknown(l, &(*leaf)->statement->domain, &r->known);
    if (region_unknown(l, &shadow, &r->known).count || region_disagreeing_in(l, &rest) ||
        ((*leaf)->parent == loop && rest.count) || (*leaf)->parent != r->active.at[0]->parent)
      return false;
    EACH (condition, rest)
      for (const node *inner = (*leaf)->parent; inner != loop; inner = inner->parent)
        if (labs(affine_factor(condition, inner->counter)) > 1 ||
            nest_uses_in_floor(n, condition, inner->counter))
          return false;
  }
  return true;
}

static void iterate_innermost(lowering *l, const region *r, const cell_list *carried) {
  carry_enter(l, carried);
  do {
    EACH (leaf, r->active)
      turns_run(l, *leaf);
  } while (lower_next_copy(l));
  carry_leave(l, carried, &r->active);
  cells_forget(l);
}

/* Whether some copy or lane of the loops around one that may stop still runs it. */
static int goes_on(lowering *l, const node *loop) {
  kernel *k = l->k;
  reference flag = stop_find_flag(l->nest, loop);
  if (!flag.leaf) {
    lower_fail(l, "a loop that may stop early has lost its flag");
    return kernel_true(k);
  }
  node in_lanes = *flag.leaf;
  in_lanes.serial = false;
  int zero = kernel_constant(k, reference_op(flag)->type, 0);
  int flags = zero;
  do {
    instance in = body_instance(l, &in_lanes);
    flags = kernel_binary(k, OP_OR, flags, cells_load(l, &in, flag.op, NO_OP));
  } while (lower_next_copy(l));
  cells_forget(l);
  return kernel_any(k, kernel_binary(k, OP_LESS, flags, zero));
}

void iterate_blocks(lowering *l, const node *loop, const region *r, span range, int copies,
                    int lanes) {
  kernel *k = l->k;
  lower_open(l, loop, range.low, copies, lanes);
  bool throughout = runs_throughout(l, loop, r);
  bool straight = throughout && r->active.at[0]->parent == loop;
  int outer_cells = throughout ? promote_begin(l, loop, &r->active) : l->promoted.count;
  cell_list carried = straight ? carry_begin(l, &r->active) : (cell_list){0};
  if (straight)
    prefix_begin(l, &r->active);
  lower_close(l);
  counting c = kernel_count_from(k, range.low);
  lower_open(l, loop, c.now, copies, lanes);
  if (loop->prefetch && !r->edge)
    prefetch_ahead(l, loop, r);
  if (straight)
    iterate_innermost(l, r, &carried);
  else
    lower_sequence(l, loop, r);
  int more = stop_is_possible(l->nest, loop->counter) ? goes_on(l, loop) : kernel_true(k);
  lower_close(l);
  kernel_count_while(k, c, range.high, (long)copies * lanes, more);
  prefix_end(l);
  promote_end(l, outer_cells);
}

/* Runs as many whole blocks as fit, and gives the first iteration that is left. */
static int run_blocks(lowering *l, const node *loop, const region *r, span range, int copies,
                      int lanes) {
  kernel *k = l->k;
  long width = (long)copies * lanes;
  int count = kernel_add_constant(k, kernel_subtract(k, range.high, range.low), 1);
  int rest = kernel_add(k, range.low, kernel_scale(k, kernel_floor_divide(k, count, width), width));
  range.high = kernel_add_constant(k, range.high, 1 - width);
  int any = kernel_at_most(k, range.low, range.high);
  long always = 0;
  if (!kernel_is_constant(k, any, &always) || always) {
    kernel_if(k, any);
    iterate_blocks(l, loop, r, range, copies, lanes);
    kernel_end_if(k);
  }
  return rest;
}

/* The iterations from `at` until the first store of a vector loop reaches a vector's boundary. */
static int steps_to_alignment(lowering *l, const node *loop, const region *r, int at) {
  kernel *k = l->k;
  reference_list references = depend_list(l->nest, r->active.at[0], NO_OP);
  reference store = references.at[references.count - 1];
  int steps = kernel_long(k, 0);
  if (reference_op(store)->arg[0] != NO_OP)
    return steps;
  lower_open(l, loop, at, 1, loop->lanes);
  instance in = body_instance(l, store.leaf);
  location where = memory_locate(l, &in, store.op);
  lower_close(l);
  if (where.step <= 0 || l->nest->arrays.at[reference_memref(store)->array].kind == ARRAY_LOCAL)
    return steps;
  int address = kernel_add_constant(k, kernel_unary(k, OP_CONVERT, T_I64, where.pointers[0]),
                                    where.offsets[0]);
  steps = kernel_floor_divide(k, kernel_subtract(k, steps, address), where.step);
  return kernel_binary(k, OP_AND, steps, kernel_long(k, loop->lanes - 1));
}

/* Where iterations may be repeated, one vector at each end covers what aligned ones leave. */
static void run_overlapping(lowering *l, const node *loop, const region *r, span range) {
  kernel *k = l->k;
  int last = kernel_add_constant(k, range.high, 1 - loop->lanes);
  kernel_if(k, kernel_at_most(k, range.low, last));
  span middle = range;
  middle.low = kernel_add(k, range.low, steps_to_alignment(l, loop, r, range.low));
  int rest = run_blocks(l, loop, r, middle, r->edge ? 1 : loop->copies, loop->lanes);
  int at = kernel_variable(
      k, kernel_select(k, kernel_at_most(k, middle.low, range.low), rest, range.low));
  kernel_if(k, kernel_at_most(k, kernel_get(k, at), range.high));
  kernel_do(k);
  int start = kernel_get(k, at);
  lower_open(l, loop, kernel_binary(k, OP_MIN, start, last), 1, loop->lanes);
  iterate_innermost(l, r, &(cell_list){0});
  lower_close(l);
  int next = kernel_binary(k, OP_MAX, kernel_add_constant(k, start, loop->lanes), rest);
  kernel_set(k, at, next);
  kernel_while(k, kernel_at_most(k, next, range.high));
  kernel_end_if(k);
  kernel_else(k);
  run_blocks(l, loop, r, range, 1, 1);
  kernel_end_if(k);
}

/* Whole blocks, then single vectors, then single iterations. */
static void run_narrowing(lowering *l, const node *loop, const region *r, span range) {
  region remainder = *r;
  remainder.edge |= !tree_is_innermost(loop) && loop->lanes > 1;
  if (loop->copies > 1 && !(r->edge && (loop->lanes > 1 || tree_is_innermost(loop))))
    range.low = run_blocks(l, loop, r, range, loop->copies, loop->lanes);
  if (loop->lanes > 1)
    range.low = run_blocks(l, loop, loop->copies > 1 ? &remainder : r, range, 1, loop->lanes);
  if (loop->lanes >= HALF_VECTOR_LANES && !r->edge && tree_operations(&r->active) < SMALL_BODY)
    range.low = run_blocks(l, loop, &remainder, range, 1, loop->lanes / 2);
  run_blocks(l, loop, &remainder, range, 1, 1);
}

/* Blocks that start on a packed buffer's grid find their rows filled, so what comes before the
   first point of the grid has a turn of its own. */
static void run_on_grid(lowering *l, const node *loop, const region *r, span range, int grid) {
  kernel *k = l->k;
  int width = tree_width(loop);
  int blocks = kernel_floor_divide(
      k, kernel_add_constant(k, kernel_subtract(k, range.low, grid), width - 1), width);
  int aligned = kernel_add(k, grid, kernel_scale(k, blocks, width));
  counting turn = kernel_count_from(k, range.low);
  span part = {turn.now, range.high, range.live};
  part.high = kernel_select(
      k, kernel_binary(k, OP_LESS, turn.now, aligned),
      kernel_binary(k, OP_MIN, kernel_add_constant(k, aligned, -1), range.high), range.high);
  run_narrowing(l, loop, r, part);
  turn.now = part.high;
  kernel_count_to(k, turn, range.high, 1);
}

void iterate_full(lowering *l, const node *loop, const region *r, span range) {
  bool straight = tree_is_innermost(loop) && runs_throughout(l, loop, r);
  int grid = pack_grid(l, loop);
  if (straight)
    pack_fill(l, loop, &r->active, range.low, range.high);
  if (straight && loop->lanes > 1 && tree_operations(&r->active) < SMALL_BODY &&
      reuse_can_repeat(l->nest, &r->active))
    run_overlapping(l, loop, r, range);
  else if (grid != NO_OP && grid != range.low && !r->edge)
    run_on_grid(l, loop, r, range, grid);
  else
    run_narrowing(l, loop, r, range);
  if (straight)
    pack_release(l);
}

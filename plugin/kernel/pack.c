/* Packing. An operand's buffer has a row for each block of the loops around the innermost one, laid
   out in the order in which that loop reads it. A row's tag says which part of it is filled. A run
   of the innermost loop first fills what it lacks, so nothing is read that the source would not. */
#include "kernel/lowering.h"

#include "nest/statement.h"

/* A tag: the first and last counter that the row holds, and where in their blocks its loops were.
 */
enum { TAG_FIRST = 0, TAG_LAST = 8, TAG_PHASE = 16, TAG_BYTES = 24 };

static int outer_count(const pack *p) { return p->loops.count - 1; }

static int blocks_in(kernel *k, const box_side *side, const node *loop) {
  int width = tree_width(loop);
  return kernel_floor_divide(k, kernel_add_constant(k, side->extent, width - 1), width);
}

static void plan_operand(lowering *l, const node *scope, const node *leaf, int at) {
  nest *n = l->nest;
  kernel *k = l->k;
  const statement *s = leaf->statement;
  node_list path = tree_path(n, leaf);
  variable_list counters = tree_counters(n, leaf);
  variable_list fixed = tree_counters(n, scope->parent);
  unsigned variance = statement_variance(n, s, &counters)[at];
  pack p = {.scope = scope, .leaf = leaf, .op = at, .row = NO_OP, .row_count = kernel_long(k, 1)};
  p.sides = NEW_ARRAY(l->arena, box_side, path.count);
  p.step_bytes = scalar_bytes(s->ops.at[at].type);
  for (int depth = fixed.count; depth < path.count; depth++) {
    if (!(variance >> depth & 1))
      continue;
    sample only = {s->domain, affine_variable(counters.at[depth]), 0};
    box_side *side = &p.sides[p.loops.count];
    *side = storage_side(l, &(sample_list){&only, 1, 1}, &fixed);
    PUSH(l->arena, p.loops, path.at[depth]);
    if (depth == path.count - 1)
      break;
    p.step_bytes *= tree_width(path.at[depth]);
    p.row_count = storage_product(l, p.row_count, blocks_in(k, side, path.at[depth]));
  }
  p.row_bytes = storage_product(l, p.sides[outer_count(&p)].extent, kernel_long(k, p.step_bytes));
  p.data = storage_reserve(l, storage_product(l, p.row_count, p.row_bytes));
  p.tags = storage_reserve(l, storage_product(l, p.row_count, kernel_long(k, TAG_BYTES)));
  PUSH(l->arena, l->packs, p);
}

static pack *find_pack(const lowering *l, const node *leaf, int at) {
  EACH (p, l->packs)
    if (p->leaf == leaf && p->op == at)
      return p;
  return NULL;
}

void pack_plan(lowering *l, const node *root) {
  node_list loops = tree_loops(l->nest, root);
  EACH (scope, loops) {
    node_list leaves = (*scope)->packs ? tree_statements(l->nest, *scope) : (node_list){0};
    EACH (leaf, leaves) {
      variable_list operands = reuse_operands(l->nest, *scope, *leaf, true);
      EACH (at, operands)
        if (!find_pack(l, *leaf, *at))
          plan_operand(l, *scope, *leaf, *at);
    }
  }
}

void pack_reset(lowering *l, const node *scope) {
  kernel *k = l->k;
  EACH (p, l->packs) {
    if (p->scope != scope)
      continue;
    counting row = kernel_count_from(k, kernel_long(k, 0));
    int tag = kernel_offset(k, storage_address(l, p->tags), kernel_scale(k, row.now, TAG_BYTES));
    for (long field = 0; field < TAG_BYTES; field += sizeof(long))
      kernel_store(k, kernel_long(k, -1), tag, field, NO_OP);
    kernel_count_to(k, row, kernel_add_constant(k, p->row_count, -1), 1);
  }
}

static int origin_of(lowering *l, const box_side *side) {
  return side->width ? lower_affine(l, side->origin) : side->low;
}

int pack_grid(lowering *l, const node *loop) {
  EACH (p, l->packs)
    for (int i = 0; i < outer_count(p); i++)
      if (p->loops.at[i] == loop && tree_width(loop) > 1)
        return origin_of(l, &p->sides[i]);
  return NO_OP;
}

/* Where the current copy and lane are within one step of the row: lanes are adjacent. */
static long place_in_step(const lowering *l, const pack *p) {
  long place = 0;
  for (int lanes = 0; lanes <= 1; lanes++)
    for (int i = 0; i < outer_count(p); i++)
      if ((p->loops.at[i]->lanes > 1) == lanes)
        place =
            place * tree_width(p->loops.at[i]) + lower_level(l, p->loops.at[i]->counter)->offset;
  return place * scalar_bytes(p->leaf->statement->ops.at[p->op].type);
}

static bool depends_on(const pack *p, const node *loop) {
  EACH (own, p->loops)
    if (*own == loop)
      return true;
  return false;
}

static bool is_first_sharing_copy(const lowering *l, const pack *p) {
  EACH (open, l->levels)
    if (open->offset && !depends_on(p, open->loop))
      return false;
  return true;
}

static void copy_range(lowering *l, const pack *p, int row, int first, int last) {
  kernel *k = l->k;
  const node *innermost = p->leaf->parent;
  kernel_if_rarely(k, kernel_at_most(k, first, last));
  counting step = kernel_count_from(k, first);
  lower_open(l, innermost, step.now, 1, 1);
  int to = kernel_offset(k, row, kernel_scale(k, step.now, p->step_bytes));
  const level *lanes = lower_lane_level(l);
  node in_lanes = *p->leaf;
  in_lanes.serial = false;
  do {
    if (!is_first_sharing_copy(l, p))
      continue;
    instance in = body_instance(l, &in_lanes);
    int value = body_value(l, &in, p->op);
    if (lanes && depends_on(p, lanes->loop))
      value = kernel_splat(k, value, lanes->lanes);
    kernel_store(k, value, to, place_in_step(l, p), NO_OP);
  } while (lower_next_copy(l));
  cells_forget(l);
  lower_close(l);
  kernel_count_to(k, step, last, 1);
  kernel_end_if(k);
}

static int load_tag(kernel *k, int tag, long field) {
  return kernel_load(k, T_I64, 1, tag, field, NO_OP, false);
}

/* Grows the filled part at one end if the wanted part touches it, and otherwise starts afresh. */
static void fill_row(lowering *l, const pack *p, int row, int tag, int phase, int first, int last) {
  kernel *k = l->k;
  int low = load_tag(k, tag, TAG_FIRST);
  int high = load_tag(k, tag, TAG_LAST);
  int valid = kernel_binary(k, OP_EQUAL, load_tag(k, tag, TAG_PHASE), phase);
  int after = kernel_add_constant(k, high, 1);
  int before = kernel_add_constant(k, low, -1);
  int has_start = kernel_and(
      k, valid, kernel_and(k, kernel_at_most(k, low, first), kernel_at_most(k, first, after)));
  int has_end = kernel_and(
      k, valid, kernel_and(k, kernel_at_most(k, before, last), kernel_at_most(k, last, high)));
  kernel_store(k, kernel_select(k, has_start, low, first), tag, TAG_FIRST, NO_OP);
  kernel_store(k, kernel_select(k, has_end, high, last), tag, TAG_LAST, NO_OP);
  kernel_store(k, phase, tag, TAG_PHASE, NO_OP);
  copy_range(l, p, row, kernel_select(k, has_start, after, first),
             kernel_select(k, has_end, before, last));
}

static int open_row(lowering *l, const pack *p, int first, int last) {
  kernel *k = l->k;
  int number = kernel_long(k, 0);
  int phase = number;
  for (int i = 0; i < outer_count(p); i++) {
    const node *loop = p->loops.at[i];
    int width = tree_width(loop);
    int place =
        kernel_subtract(k, lower_level(l, loop->counter)->value, origin_of(l, &p->sides[i]));
    int block = kernel_floor_divide(k, place, width);
    number = kernel_add(k, kernel_multiply(k, number, blocks_in(k, &p->sides[i], loop)), block);
    phase = kernel_add(k, kernel_scale(k, phase, width),
                       kernel_subtract(k, place, kernel_scale(k, block, width)));
  }
  int start = kernel_scale(k, origin_of(l, &p->sides[outer_count(p)]), p->step_bytes);
  int row = kernel_offset(k, storage_address(l, p->data),
                          kernel_subtract(k, kernel_multiply(k, number, p->row_bytes), start));
  int tag = kernel_offset(k, storage_address(l, p->tags), kernel_scale(k, number, TAG_BYTES));
  fill_row(l, p, row, tag, phase, first, last);
  return row;
}

static bool runs_whole_blocks(const lowering *l, const pack *p) {
  for (int i = 0; i < outer_count(p); i++) {
    const level *open = lower_level(l, p->loops.at[i]->counter);
    if (open->copies * open->lanes != tree_width(open->loop))
      return false;
  }
  return true;
}

void pack_fill(lowering *l, const node *innermost, const node_list *leaves, int first, int last) {
  EACH (p, l->packs)
    EACH (leaf, *leaves)
      if (p->leaf == *leaf && p->leaf->parent == innermost && runs_whole_blocks(l, p))
        p->row = open_row(l, p, first, last);
}

void pack_release(lowering *l) {
  EACH (p, l->packs)
    p->row = NO_OP;
}

bool pack_holds(const lowering *l, const node *leaf, int at) {
  const pack *p = find_pack(l, leaf, at);
  return p && p->row != NO_OP;
}

int pack_value(lowering *l, const instance *in, int at) {
  if (!pack_holds(l, in->leaf, at))
    return NO_OP;
  kernel *k = l->k;
  const pack *p = find_pack(l, in->leaf, at);
  const level *innermost = lower_level(l, p->leaf->parent->counter);
  const level *lanes = in->varies && in->varies[at] ? lower_lane_level(l) : NULL;
  scalar type = p->leaf->statement->ops.at[at].type;
  int from = kernel_offset(k, p->row, kernel_scale(k, innermost->value, p->step_bytes));
  long offset = innermost->offset * p->step_bytes + place_in_step(l, p);
  if (lanes != innermost || p->step_bytes == scalar_bytes(type))
    return kernel_load(k, type, lanes ? lanes->lanes : 1, from, offset, NO_OP, true);
  int values[MOST_LANES];
  for (int lane = 0; lane < lanes->lanes; lane++)
    values[lane] = kernel_load(k, type, 1, from, offset + lane * p->step_bytes, NO_OP, true);
  return kernel_build(k, values, lanes->lanes);
}

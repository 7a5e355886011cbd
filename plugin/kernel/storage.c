/* Room for locals. A local has a cell for every iteration that it is private to, but needs room
   only for those that are alive together in the order that the loops have now. */
#include "kernel/lowering.h"

#include "nest/statement.h"

#include "base/number.h"

enum { STACK_BUDGET = 6 * 1024, LARGEST_ON_STACK = 2 * 1024, ALIGNMENT = 64 };

/* More than any scratch block, and small enough to be multiplied by another such number. */
static const long too_many = 1L << 31;

static bool holds_for_all(nest *n, const sample_list *samples, long sign, affine bound) {
  EACH (s, *samples) {
    affine extreme = affine_offset(s->value, sign > 0 ? 0 : s->spread);
    if (!solver_implies(n, &s->where, affine_scale(affine_subtract(extreme, bound), sign)))
      return false;
  }
  return true;
}

/* Looks among one sample's bounds for two that are a constant apart and hold for all. */
static void find_constant_side(nest *n, const sample_list *samples, const domain *bounds,
                               long spread, box_side *side) {
  EACH (lower, *bounds)
    EACH (upper, *bounds) {
      affine gap = affine_offset(affine_add(*lower, 1, *upper), spread);
      if (affine_factor(lower, n->probe) != 1 || gap.count || gap.broken || gap.constant < 0 ||
          (side->width && gap.constant >= side->width - 1))
        continue;
      affine origin = affine_scale(affine_without(*lower, n->probe), -1);
      if (holds_for_all(n, samples, 1, origin) &&
          holds_for_all(n, samples, -1, affine_offset(origin, gap.constant))) {
        side->origin = origin;
        side->width = gap.constant + 1;
      }
    }
}

static bool only_uses(const nest *n, const affine *e, const variable_list *counters) {
  affine rest = *e;
  EACH (counter, *counters)
    rest = affine_without(rest, *counter);
  return nest_is_invariant(n, &rest);
}

/* The bounds as the domain itself gives them; projection may drop those of a tile as redundant. */
static domain stated_bounds(nest *n, const sample *s, const variable_list *fixed) {
  domain bounds = {0};
  affine beyond = affine_subtract(affine_variable(n->probe), s->value);
  if (only_uses(n, &s->value, fixed))
    domain_require_zero(n->arena, &bounds, beyond);
  EACH (condition, s->where)
    for (long sign = -1; sign <= 1; sign += 2) {
      affine bound = affine_add(*condition, sign, beyond);
      if (only_uses(n, &(affine[]){affine_without(bound, n->probe)}[0], fixed))
        domain_require(n->arena, &bounds, bound);
    }
  return bounds;
}

box_side storage_side(lowering *l, const sample_list *samples, const variable_list *fixed) {
  nest *n = l->nest;
  kernel *k = l->k;
  box_side side = {.low = NO_OP};
  for (int projected = 0; projected <= 1 && !side.width; projected++)
    EACH (s, *samples) {
      if (side.width)
        break;
      domain bounds =
          projected ? solver_bounds(n, &s->where, s->value, fixed) : stated_bounds(n, s, fixed);
      find_constant_side(n, samples, &bounds, s->spread, &side);
    }
  if (side.width) {
    side.extent = kernel_long(k, lesser(side.width, too_many));
    return side;
  }
  span all = samples_range(l, samples, &(variable_list){0});
  side.low = kernel_select(k, all.live, all.low, kernel_long(k, 0));
  int high = kernel_select(k, all.live, all.high, kernel_long(k, 0));
  side.extent =
      kernel_binary(k, OP_MIN, kernel_add_constant(k, kernel_subtract(k, high, side.low), 1),
                    kernel_long(k, too_many));
  return side;
}

int storage_product(lowering *l, int a, int b) {
  return kernel_binary(l->k, OP_MIN, kernel_multiply(l->k, a, b), kernel_long(l->k, too_many));
}

room storage_reserve(lowering *l, int bytes) {
  kernel *k = l->k;
  long known = 0;
  if (kernel_is_constant(k, bytes, &known) && known <= LARGEST_ON_STACK &&
      l->stack_bytes + known <= STACK_BUDGET) {
    l->stack_bytes += round_up(known, ALIGNMENT);
    return (room){kernel_effect(k, K_SLOT, op_leaf(OP_CONSTANT, T_POINTER, known), NULL), NO_OP};
  }
  room r = {NO_OP, l->scratch_bytes};
  int lines = kernel_floor_divide(k, kernel_add_constant(k, bytes, ALIGNMENT - 1), ALIGNMENT);
  l->scratch_bytes = kernel_add(k, l->scratch_bytes, kernel_scale(k, lines, ALIGNMENT));
  return r;
}

int storage_address(lowering *l, room r) {
  return r.slot != NO_OP ? r.slot : kernel_offset(l->k, l->scratch, r.offset);
}

static bool crosses_iterations(nest *n, const node *loop, const reference_list *references) {
  domain later = depend_carried(n, loop);
  bool same_cell = true;
  bool has_counter = false;
  const memref *model = reference_memref(references->at[0]);
  for (int d = 0; d < n->arrays.at[model->array].rank; d++) {
    same_cell = true;
    EACH (r, *references)
      same_cell &= affine_equal(&reference_memref(*r)->subscripts[d], &model->subscripts[d]);
    affine own = affine_variable(loop->counter);
    has_counter |= same_cell && affine_equal(&model->subscripts[d], &own);
  }
  if (has_counter)
    return false;
  EACH (first, *references)
    EACH (second, *references)
      if (depend_references(n, *first, *second, &later))
        return true;
  return false;
}

/* The innermost loop such that no value of the local outlives one of its iterations. */
static const node *find_home(nest *n, const node *root, const reference_list *references) {
  const node *common = references->at[0].leaf->parent;
  EACH (r, *references)
    common = tree_common_ancestor(common, r->leaf);
  node_list path = tree_path(n, common);
  const node *home = root;
  EACH (loop, path) {
    if (crosses_iterations(n, *loop, references))
      break;
    home = *loop;
  }
  return home;
}

/* Dimensions along lanes come first, then those that inner loops walk. */
static int urgency(nest *n, const reference_list *references, int d) {
  long most = 0;
  EACH (r, *references) {
    node_list path = tree_path(n, r->leaf);
    for (int depth = 0; depth < path.count; depth++)
      if (!r->leaf->statement->thin &&
          affine_factor(&reference_memref(*r)->subscripts[d], path.at[depth]->counter))
        most = greater(most, path.at[depth]->lanes > 1 ? 2 * MAX_DEPTH : depth + 1);
  }
  return (int)most;
}

static void order_dimensions(nest *n, const reference_list *references, int rank, int *order) {
  int urgencies[MAX_RANK];
  for (int d = 0; d < rank; d++) {
    urgencies[d] = urgency(n, references, d);
    int at = d;
    for (; at > 0 && urgencies[order[at - 1]] < urgencies[d]; at--)
      order[at] = order[at - 1];
    order[at] = d;
  }
}

static sample_list samples_of(nest *n, const reference_list *references, int d) {
  sample_list samples = {0};
  EACH (r, *references)
    samples_add(n->arena, &samples,
                (sample){r->leaf->statement->domain, reference_memref(*r)->subscripts[d], 0});
  return samples;
}

/* Rows that are an odd number of lines long spread over all the sets of a cache. */
static void pad_rows(lowering *l, local_layout *layout, const nest_array *array) {
  enum { LEAST_LINES = 8 };
  kernel *k = l->k;
  box_side *row = NULL;
  int sides = 0;
  for (int i = array->rank - 1; i >= 0; i--)
    if (layout->sides[layout->order[i]].width != 1) {
      row = &layout->sides[layout->order[i]];
      sides++;
    }
  long line = k->machine->line_bytes / scalar_bytes(array->type);
  if (sides < 2 || (row->width && row->width < LEAST_LINES * line))
    return;
  int lines = kernel_floor_divide(k, kernel_add_constant(k, row->extent, line - 1), line);
  row->extent = kernel_scale(k, kernel_binary(k, OP_OR, lines, kernel_long(k, 1)), line);
  if (row->width)
    kernel_is_constant(k, row->extent, &row->width);
}

static void plan_local(lowering *l, const node *root, int number,
                       const reference_list *references) {
  nest *n = l->nest;
  const nest_array *array = &n->arrays.at[number];
  local_layout *layout = l->locals[number];
  const node *home = find_home(n, root, references);
  node_list blocks = reuse_blocks(n, home);
  int bytes = kernel_long(l->k, scalar_bytes(array->type));
  for (int lanes = 1; lanes >= 0; lanes--)
    EACH (block, blocks)
      if (((*block)->lanes > 1) == lanes) {
        PUSH(l->arena, layout->blocks, *block);
        bytes = kernel_scale(l->k, bytes, tree_width(*block));
      }
  variable_list fixed = tree_counters(n, home);
  for (int d = 0; d < array->rank; d++) {
    sample_list samples = samples_of(n, references, d);
    layout->sides[d] = storage_side(l, &samples, &fixed);
  }
  order_dimensions(n, references, array->rank, layout->order);
  pad_rows(l, layout, array);
  for (int d = 0; d < array->rank; d++)
    bytes = storage_product(l, bytes, layout->sides[d].extent);
  layout->room = storage_reserve(l, bytes);
}

void storage_plan_locals(lowering *l, const node *root) {
  nest *n = l->nest;
  l->locals = NEW_ARRAY(l->arena, local_layout *, n->arrays.count);
  reference_list all = depend_list(n, root, NO_OP);
  EACH (r, all) {
    int number = reference_memref(*r)->array;
    if (n->arrays.at[number].kind != ARRAY_LOCAL || l->locals[number])
      continue;
    reference_list references = depend_list(n, root, number);
    l->locals[number] = NEW(l->arena, local_layout);
    plan_local(l, root, number, &references);
  }
}

/* A block's dimension goes first if it has the lanes, and otherwise last. */
static void add_block_terms(lowering *l, const local_layout *layout, bool lanes, term_list *terms,
                            address_term *next) {
  EACH (block, layout->blocks) {
    if (((*block)->lanes > 1) != lanes)
      continue;
    next->subscript = affine_variable((*block)->counter);
    next->origin = lower_level(l, (*block)->counter)->base;
    PUSH(l->arena, *terms, *next);
    next->bytes *= tree_width(*block);
  }
}

term_list storage_local_terms(lowering *l, const memref *ref) {
  const nest_array *array = &l->nest->arrays.at[ref->array];
  const local_layout *layout = l->locals[ref->array];
  term_list terms = {0};
  address_term next = {.bytes = scalar_bytes(array->type), .stride = NO_OP};
  add_block_terms(l, layout, true, &terms, &next);
  for (int i = 0; i < array->rank; i++) {
    const box_side *side = &layout->sides[layout->order[i]];
    if (side->width == 1)
      continue;
    next.subscript = affine_subtract(ref->subscripts[layout->order[i]], side->origin);
    next.origin = side->low;
    PUSH(l->arena, terms, next);
    if (side->width)
      next.bytes *= lesser(side->width, too_many / next.bytes + 1);
    else
      next.stride =
          next.stride == NO_OP ? side->extent : kernel_multiply(l->k, next.stride, side->extent);
  }
  add_block_terms(l, layout, false, &terms, &next);
  return terms;
}

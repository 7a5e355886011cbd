/* Loops and their bounds.

   Where the statements of a loop differ in their bounds, or the copies and lanes of outer loops do,
   the range is cut into stretches at run time. In a full stretch some statements run for all copies
   and lanes and the others not at all, so its code has no tests. Any other stretch is an edge,
   where the outer loops that disagree run their iterations one at a time. */
#include "kernel/lowering.h"

#include "nest/statement.h"

#include <stdlib.h>

enum { MOST_INSTRUCTIONS = 150000, MOST_GROUPS = 3, HALF_VECTOR_LANES = 8, SMALL_BODY = 150 };

/* What is known at some place in the kernel. */
typedef struct {
  node_list active; /* the statements that may run there */
  domain known;
  bool edge; /* rarely reached, so not worth unrolled code */
} region;

/* Statements whose conditions at one loop are the same, less what is known. */
typedef struct {
  node_list members;
  domain conditions;
  domain required; /* those that a full stretch makes true */
  bool thin;
  span any, all;
} cohort;

typedef LIST(cohort) cohort_list;

static void lower_sequence(lowering *l, const node *parent, const region *r);
static void lower_loop(lowering *l, const node *loop, const region *r, const span *window);

static bool is_listed(const node_list *list, const node *wanted) {
  EACH (member, *list)
    if (*member == wanted)
      return true;
  return false;
}

static domain unknown_part(lowering *l, const domain *d, const domain *known) {
  domain rest = {0};
  EACH (condition, *d)
    if (!solver_implies(l->nest, known, *condition))
      PUSH(l->arena, rest, *condition);
  return rest;
}

/* A bit for each open loop with copies or lanes on which `condition` depends. */
static unsigned disagreeing(const lowering *l, const affine *condition) {
  unsigned bits = 0;
  for (int i = 0; i < l->levels.count; i++) {
    const level *open = &l->levels.at[i];
    if (open->copies * open->lanes > 1 && nest_uses(l->nest, condition, open->counter))
      bits |= 1U << i;
  }
  return bits;
}

static unsigned disagreeing_in(const lowering *l, const domain *d) {
  unsigned bits = 0;
  EACH (condition, *d)
    bits |= disagreeing(l, condition);
  return bits;
}

/* Open loops that take their copies and lanes one at a time. */
typedef struct {
  unsigned bits;
  level saved[MAX_DEPTH];
  counting counters[MAX_DEPTH];
} rolling;

static rolling roll(lowering *l, unsigned bits) {
  rolling r = {.bits = bits};
  for (int i = 0; i < l->levels.count; i++) {
    level *open = &l->levels.at[i];
    if (!(bits >> i & 1))
      continue;
    r.saved[i] = *open;
    r.counters[i] = kernel_count_from(l->k, open->value);
    open->value = r.counters[i].now;
    open->copies = open->lanes = 1;
  }
  return r;
}

static void unroll(lowering *l, const rolling *r) {
  for (int i = l->levels.count - 1; i >= 0; i--) {
    if (!(r->bits >> i & 1))
      continue;
    const level *saved = &r->saved[i];
    l->levels.at[i] = *saved;
    kernel_count_to(l->k, r->counters[i],
                    kernel_add_constant(l->k, saved->value, saved->copies * saved->lanes - 1), 1);
  }
}

static int holds(lowering *l, const domain *conditions, quantifier q) {
  return lower_span(l, conditions, NO_VARIABLE, q).live;
}

/* Neighbouring statements run copy by copy. */
static void lower_run(lowering *l, const node_list *run, const region *r) {
  kernel *k = l->k;
  domain *rest = NEW_ARRAY(l->arena, domain, run->count);
  unsigned bits = 0;
  int any = kernel_not(k, kernel_true(k));
  for (int i = 0; i < run->count; i++) {
    rest[i] = unknown_part(l, &run->at[i]->statement->domain, &r->known);
    bits |= disagreeing_in(l, &rest[i]);
    any = kernel_or(k, any, holds(l, &rest[i], FOR_ANY));
  }
  kernel_if(k, any);
  rolling rolled = roll(l, bits);
  do {
    for (int i = 0; i < run->count; i++) {
      bool tested = rest[i].count && (bits || run->count > 1);
      if (tested) {
        cells_forget(l);
        kernel_if(k, holds(l, &rest[i], FOR_ALL));
      }
      body_statement(l, run->at[i]);
      if (tested) {
        cells_forget(l);
        kernel_end_if(k);
      }
    }
  } while (lower_next_copy(l));
  cells_forget(l);
  unroll(l, &rolled);
  kernel_end_if(k);
}

static void lower_sequence(lowering *l, const node *parent, const region *r) {
  node_list run = {0};
  for (int i = 0; i <= parent->body.count && !l->failure; i++) {
    node *child = i < parent->body.count ? parent->body.at[i] : NULL;
    if (child && child->statement) {
      if (is_listed(&r->active, child))
        PUSH(l->arena, run, child);
      continue;
    }
    if (run.count)
      lower_run(l, &run, r);
    run = (node_list){0};
    if (child)
      lower_loop(l, child, r, NULL);
  }
  if (l->k->instructions.count > MOST_INSTRUCTIONS)
    lower_fail(l, "its kernel would be over the budget for code size");
}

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
    domain rest = unknown_part(l, &(*leaf)->statement->domain, &r->known);
    if (unknown_part(l, &shadow, &r->known).count || disagreeing_in(l, &rest) ||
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
      body_statement(l, *leaf);
  } while (lower_next_copy(l));
  carry_leave(l, carried, &r->active);
  cells_forget(l);
}

/* The iterations from `first` to `last`, which are a whole number of blocks and at least one. */
static void iterate(lowering *l, const node *loop, const region *r, span range, int copies,
                    int lanes) {
  kernel *k = l->k;
  lower_open(l, loop, range.low, copies, lanes);
  bool throughout = runs_throughout(l, loop, r);
  bool straight = throughout && r->active.at[0]->parent == loop;
  int outer_cells = throughout ? promote_begin(l, loop, &r->active) : l->promoted.count;
  cell_list carried = straight ? carry_begin(l, &r->active) : (cell_list){0};
  lower_close(l);
  counting c = kernel_count_from(k, range.low);
  lower_open(l, loop, c.now, copies, lanes);
  if (straight)
    iterate_innermost(l, r, &carried);
  else
    lower_sequence(l, loop, r);
  lower_close(l);
  kernel_count_to(k, c, range.high, (long)copies * lanes);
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
    iterate(l, loop, r, range, copies, lanes);
    kernel_end_if(k);
  }
  return rest;
}

static int operation_count(const region *r) {
  int count = 0;
  EACH (leaf, r->active)
    count += (*leaf)->statement->ops.count;
  return count;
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
  if (loop->lanes >= HALF_VECTOR_LANES && !r->edge && operation_count(r) < SMALL_BODY)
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

static void lower_full(lowering *l, const node *loop, const region *r, span range) {
  bool straight = tree_is_innermost(loop) && runs_throughout(l, loop, r);
  int grid = pack_grid(l, loop);
  if (straight)
    pack_fill(l, loop, &r->active, range.low, range.high);
  if (straight && loop->lanes > 1 && operation_count(r) < SMALL_BODY &&
      reuse_can_repeat(l->nest, &r->active))
    run_overlapping(l, loop, r, range);
  else if (grid != NO_OP && grid != range.low && !r->edge)
    run_on_grid(l, loop, r, range, grid);
  else
    run_narrowing(l, loop, r, range);
  if (straight)
    pack_release(l);
}

static void add_to_cohorts(lowering *l, cohort_list *cohorts, const node *loop, node *leaf,
                           domain conditions) {
  EACH (c, *cohorts)
    if (domain_equal(&c->conditions, &conditions)) {
      PUSH(l->arena, c->members, leaf);
      c->thin &= leaf->statement->thin;
      return;
    }
  cohort c = {.conditions = conditions, .thin = leaf->statement->thin};
  PUSH(l->arena, c.members, leaf);
  EACH (condition, conditions)
    if (tree_is_innermost(loop) || affine_factor(condition, loop->counter) ||
        disagreeing(l, condition))
      PUSH(l->arena, c.required, *condition);
  PUSH(l->arena, *cohorts, c);
}

static cohort_list find_cohorts(lowering *l, const node *loop, const region *r) {
  nest *n = l->nest;
  variable_list counters = tree_counters(n, loop);
  cohort_list cohorts = {0};
  EACH (leaf, r->active) {
    const domain *parts[] = {&(*leaf)->statement->domain, &r->known};
    if (!tree_contains(loop, *leaf) || solver_disjoint(n, parts, 2))
      continue;
    domain shadow = solver_project(n, parts[0], &counters);
    add_to_cohorts(l, &cohorts, loop, *leaf, unknown_part(l, &shadow, &r->known));
  }
  return cohorts;
}

/* The region inside a stretch where the cohorts in `full` run and those in `possible` may. */
static region narrowed(lowering *l, const region *r, const cohort_list *cohorts, unsigned full,
                       unsigned possible) {
  region inside = {.known = domain_meet(l->arena, &r->known, &(domain){0}), .edge = r->edge};
  EACH (leaf, r->active)
    for (int i = 0; i < cohorts->count; i++)
      if ((full | possible) >> i & 1 && is_listed(&cohorts->at[i].members, *leaf))
        PUSH(l->arena, inside.active, *leaf);
  for (int i = 0; i < cohorts->count; i++)
    if (full >> i & 1)
      domain_require_all(l->arena, &inside.known, &cohorts->at[i].required);
  EACH (condition, cohorts->at[0].conditions) {
    bool shared = !disagreeing(l, condition);
    EACH (c, *cohorts)
      shared &= domain_lists(&c->conditions, condition);
    if (shared)
      domain_require(l->arena, &inside.known, *condition);
  }
  return inside;
}

typedef LIST(unsigned) group_list;

/* Sets of cohorts that can run together, as bits. Thin ones join none, unless all are thin. */
static group_list find_groups(lowering *l, const cohort_list *cohorts, const region *r) {
  group_list groups = {0};
  unsigned covered = 0;
  for (int seed = 0; seed < cohorts->count && groups.count < MOST_GROUPS; seed++) {
    if (cohorts->at[seed].thin || covered >> seed & 1)
      continue;
    unsigned group = 1U << seed;
    domain together = domain_meet(l->arena, &r->known, &cohorts->at[seed].required);
    for (int i = 0; i < cohorts->count; i++) {
      domain with = domain_meet(l->arena, &together, &cohorts->at[i].required);
      if (!cohorts->at[i].thin && !solver_empty(l->nest, &with)) {
        together = with;
        group |= 1U << i;
      }
    }
    covered |= group;
    PUSH(l->arena, groups, group);
  }
  return groups;
}

static int is_inside(kernel *k, const span *s, int at) {
  return kernel_and(k, s->live,
                    kernel_and(k, kernel_at_most(k, s->low, at), kernel_at_most(k, at, s->high)));
}

/* Ends a stretch before the next place where `s` begins or has ended. */
static void cut(kernel *k, span *stretch, const span *s) {
  int ahead = kernel_binary(k, OP_LESS, stretch->low, s->low);
  int end = kernel_select(k, ahead, kernel_add_constant(k, s->low, -1), s->high);
  int matters = kernel_and(k, s->live, kernel_at_most(k, stretch->low, s->high));
  stretch->high =
      kernel_select(k, matters, kernel_binary(k, OP_MIN, stretch->high, end), stretch->high);
}

typedef struct {
  const node *loop;
  const region *region;
  cohort_list cohorts;
  unsigned everyone, disagreeing;
  unsigned passed_down; /* thin cohorts that inner loops will deal with */
} dispatch;

static void lower_edge(lowering *l, const dispatch *d, span stretch) {
  if (!d->disagreeing) {
    region inside = narrowed(l, d->region, &d->cohorts, 0, d->everyone);
    inside.edge = true;
    iterate(l, d->loop, &inside, stretch, 1, 1);
    return;
  }
  region edge = *d->region;
  edge.edge = true;
  rolling rolled = roll(l, d->disagreeing);
  lower_loop(l, d->loop, &edge, &stretch);
  unroll(l, &rolled);
}

static int is_full(kernel *k, const dispatch *d, unsigned group, int at) {
  int full = kernel_true(k);
  for (int i = 0; i < d->cohorts.count; i++) {
    const cohort *c = &d->cohorts.at[i];
    if (group >> i & 1)
      full = kernel_and(k, full, is_inside(k, &c->all, at));
    else if (!(d->passed_down >> i & 1))
      full = kernel_and(k, full, kernel_not(k, is_inside(k, &c->any, at)));
  }
  return full;
}

static void lower_stretches(lowering *l, dispatch *d, span whole) {
  kernel *k = l->k;
  group_list groups = find_groups(l, &d->cohorts, d->region);
  if (!groups.count) {
    lower_edge(l, d, whole);
    return;
  }
  EACH (c, d->cohorts)
    c->all = lower_span(l, &c->required, d->loop->counter, FOR_ALL);
  counting start = kernel_count_from(k, whole.low);
  span stretch = {start.now, whole.high, whole.live};
  for (int i = 0; i < d->cohorts.count; i++)
    if (!(d->passed_down >> i & 1)) {
      cut(k, &stretch, &d->cohorts.at[i].any);
      cut(k, &stretch, &d->cohorts.at[i].all);
    }
  EACH (group, groups) {
    region inside = narrowed(l, d->region, &d->cohorts, *group, d->passed_down);
    kernel_if(k, is_full(k, d, *group, stretch.low));
    lower_full(l, d->loop, &inside, stretch);
    kernel_else(k);
  }
  lower_edge(l, d, stretch);
  for (int i = 0; i < groups.count; i++)
    kernel_end_if(k);
  start.now = stretch.high;
  kernel_count_to(k, start, whole.high, 1);
}

static void lower_loop(lowering *l, const node *loop, const region *r, const span *window) {
  enum { MOST_COHORTS = 31 };
  kernel *k = l->k;
  dispatch d = {.loop = loop, .region = r, .cohorts = find_cohorts(l, loop, r)};
  if (d.cohorts.count > MOST_COHORTS)
    lower_fail(l, "it is over the budget for statements with different bounds in one loop");
  if (!d.cohorts.count || l->failure)
    return;
  span whole = lower_no_span(l);
  for (int i = 0; i < d.cohorts.count; i++) {
    cohort *c = &d.cohorts.at[i];
    c->any = lower_span(l, &c->conditions, loop->counter, FOR_ANY);
    whole = lower_hull(l, whole, c->any);
    d.everyone |= 1U << i;
    d.disagreeing |= disagreeing_in(l, &c->conditions);
    d.passed_down |= (unsigned)(c->thin && !tree_is_innermost(loop)) << i;
  }
  if (window) {
    whole.low = kernel_binary(k, OP_MAX, whole.low, window->low);
    whole.high = kernel_binary(k, OP_MIN, whole.high, window->high);
    whole.live = kernel_and(k, whole.live, kernel_at_most(k, whole.low, whole.high));
  }
  kernel_if(k, whole.live);
  pack_reset(l, loop);
  if (!d.disagreeing && (d.cohorts.count == 1 || !tree_is_innermost(loop))) {
    region inside = narrowed(l, r, &d.cohorts, 0, d.everyone);
    lower_full(l, loop, &inside, whole);
  } else {
    lower_stretches(l, &d, whole);
  }
  kernel_end_if(k);
}

void loops_lower(lowering *l, const node *root) {
  region everywhere = {.active = tree_statements(l->nest, root), .known = root->assumed};
  lower_sequence(l, root, &everywhere);
}

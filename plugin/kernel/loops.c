/* Loops and their bounds.

   Where the statements of a loop differ in their bounds, or the copies and lanes of outer loops do,
   the range is cut into stretches at run time. In a full stretch some statements run for all copies
   and lanes and the others not at all, so its code has no tests. Any other stretch is an edge,
   where the outer loops that disagree run their iterations one at a time. */
#include "kernel/region.h"

#include "nest/statement.h"

enum { MOST_GROUPS = 3 };

/* Statements whose conditions at one loop are the same, less what is known. */
typedef struct {
  node_list members;
  domain conditions;
  domain required; /* those that a full stretch makes true */
  bool thin;
  span any, all;
} cohort;

typedef LIST(cohort) cohort_list;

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
        region_disagreeing(l, condition))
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
    add_to_cohorts(l, &cohorts, loop, *leaf, region_unknown(l, &shadow, &r->known));
  }
  return cohorts;
}

/* The region inside a stretch where the cohorts in `full` run and those in `possible` may. */
static region narrowed(lowering *l, const region *r, const cohort_list *cohorts, unsigned full,
                       unsigned possible) {
  region inside = {.known = domain_meet(l->arena, &r->known, &(domain){0}), .edge = r->edge};
  EACH (leaf, r->active)
    for (int i = 0; i < cohorts->count; i++)
      if ((full | possible) >> i & 1 && region_lists(&cohorts->at[i].members, *leaf))
        PUSH(l->arena, inside.active, *leaf);
  for (int i = 0; i < cohorts->count; i++)
    if (full >> i & 1)
      domain_require_all(l->arena, &inside.known, &cohorts->at[i].required);
  EACH (condition, cohorts->at[0].conditions) {
    bool shared = !region_disagreeing(l, condition);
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

/* Whether copies and lanes disagree only on where the innermost loop begins and ends. Its edges are
   then a few iterations long, and not worth a loop for each copy. */
static bool has_short_edges(const lowering *l, const dispatch *d) {
  EACH (c, d->cohorts)
    EACH (condition, c->conditions)
      if (region_disagreeing(l, condition) && !affine_factor(condition, d->loop->counter))
        return false;
  return tree_is_innermost(d->loop);
}

static void lower_edge(lowering *l, const dispatch *d, span stretch) {
  if (!d->disagreeing || has_short_edges(l, d)) {
    region inside = narrowed(l, d->region, &d->cohorts, 0, d->everyone);
    inside.edge = true;
    iterate_blocks(l, d->loop, &inside, stretch, 1, 1);
    return;
  }
  region edge = *d->region;
  edge.edge = true;
  rolling rolled = region_roll(l, d->disagreeing);
  lower_loop(l, d->loop, &edge, &stretch);
  region_unroll(l, &rolled);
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
    iterate_full(l, d->loop, &inside, stretch);
    kernel_else(k);
  }
  lower_edge(l, d, stretch);
  for (int i = 0; i < groups.count; i++)
    kernel_end_if(k);
  start.now = stretch.high;
  kernel_count_to(k, start, whole.high, 1);
}

void lower_loop(lowering *l, const node *loop, const region *r, const span *window) {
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
    d.disagreeing |= region_disagreeing_in(l, &c->conditions);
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
    iterate_full(l, loop, &inside, whole);
  } else {
    lower_stretches(l, &d, whole);
  }
  kernel_end_if(k);
}

void loops_lower(lowering *l, const node *root) {
  region everywhere = {.active = tree_statements(l->nest, root), .known = root->assumed};
  lower_sequence(l, root, &everywhere);
}

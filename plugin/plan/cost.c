#include "plan/cost.h"

#include "nest/statement.h"
#include "nest/stop.h"

#include <math.h>

model model_new(nest *n, const machine *m, const double *parameters) {
  return (model){.nest = n, .machine = m, .parameters = parameters};
}

static const shape *shape_of(model *m, const statement *s) {
  arena *a = m->nest->lasting;
  table_value *known = table_slot(a, &m->shapes, &s->id, sizeof s->id);
  if (!known->pointer) {
    shape found = shape_of_domain(m->nest, &s->domain, m->parameters);
    known->pointer = arena_copy(a, &found, sizeof found);
  }
  return known->pointer;
}

/* Each tile loop divides what is left of its counter's range. */
static void count_trips(const nest *n, site *s) {
  for (int depth = 0; depth < s->path.count; depth++) {
    const node *loop = s->path.at[depth];
    int counter = reuse_counter(n, loop);
    double left = shape_extent(s->shape, counter);
    for (int outer = 0; outer < depth; outer++)
      if (reuse_counter(n, s->path.at[outer]) == counter)
        left /= s->trips[outer];
    long size = n->variables.at[loop->counter].divisor;
    s->trips[depth] = size ? fmax(1, left / (double)size) : left;
  }
}

/* A loop that may stop runs until the last of the copies and lanes around it has. */
static void wait_for_slowest(const nest *n, site *s) {
  const double longer_per_doubling = 0.35;
  double width = 1;
  for (int depth = 0; depth < s->path.count; depth++) {
    width *= tree_width(s->path.at[depth]);
    if (stop_is_possible(n, s->path.at[depth]->counter))
      s->points *= 1 + longer_per_doubling * log2(width);
  }
}

static void find_packs(model *m, site *s) {
  nest *n = m->nest;
  const statement *body = s->statement;
  s->pack_depth = NEW_ARRAY(n->arena, int, body->ops.count);
  s->hidden = NEW_ARRAY(n->arena, bool, body->ops.count);
  bool any = false;
  for (int depth = s->path.count - 1; depth >= 0; depth--) {
    if (!s->path.at[depth]->packs)
      continue;
    variable_list operands = reuse_operands(n, s->path.at[depth], s->leaf, false);
    EACH (at, operands)
      s->pack_depth[*at] = depth + 1;
    any |= operands.count;
  }
  for (int at = 0; any && at < body->ops.count; at++)
    s->hidden[at] = body->ops.at[at].code != OP_STORE;
  for (int at = body->ops.count - 1; any && at >= 0; at--)
    for (int i = 0; !s->hidden[at] && !s->pack_depth[at] && i < OP_OPERANDS; i++)
      if (op_operand(&body->ops.at[at], i) != NO_OP)
        s->hidden[op_operand(&body->ops.at[at], i)] = false;
}

/* For a store, what counts is where it goes. */
static const unsigned *variance_of_addresses(nest *n, const node *leaf) {
  const statement *s = leaf->statement;
  variable_list counters = tree_counters(n, leaf);
  unsigned *variance = statement_variance(n, s, &counters);
  for (int at = 0; at < s->ops.count; at++) {
    const op *o = &s->ops.at[at];
    if (o->code != OP_STORE)
      continue;
    variance[at] = o->arg[0] == NO_OP ? 0 : variance[o->arg[0]];
    for (int c = 0; c < counters.count; c++)
      variance[at] |= (unsigned)memref_uses(n, statement_ref(s, o), counters.at[c]) << c;
  }
  return variance;
}

site model_site(model *m, const node *leaf) {
  nest *n = m->nest;
  site s = {.leaf = leaf,
            .statement = leaf->statement,
            .path = tree_path(n, leaf),
            .shape = shape_of(m, leaf->statement)};
  s.variance = variance_of_addresses(n, leaf);
  s.points = s.shape->points;
  /* How often the source skips a loop is unknown, and a kernel never does. */
  if (m->by_compiler && s.statement->skippable)
    s.points /= 8;
  count_trips(n, &s);
  wait_for_slowest(n, &s);
  find_packs(m, &s);
  m->work += s.statement->ops.count + s.path.count;
  return s;
}

double site_points_from(const site *s, int depth) {
  double points = 1;
  for (; depth < s->path.count; depth++)
    points *= s->trips[depth];
  return points;
}

/* Misses overlap with computation, though not perfectly. */
static estimate estimate_tree(model *m, const node *root) {
  const double unhidden = 0.35;
  node_list leaves = tree_statements(m->nest, root);
  site_list sites = {0};
  double compute = 0;
  double last = 0;
  EACH (leaf, leaves) {
    PUSH(m->nest->arena, sites, model_site(m, *leaf));
    bool follows = leaf > leaves.at && leaf[-1]->parent == (*leaf)->parent;
    last = compute_cycles(m, &sites.at[sites.count - 1], follows ? last : 0);
    compute += last;
  }
  double traffic = traffic_cycles(m, root, &sites);
  return (estimate){fmax(compute, traffic) + unhidden * fmin(compute, traffic), compute};
}

/* The planner asks thousands of times, so what an estimate allocates is freed at once. */
estimate model_estimate(model *m, const node *root) {
  arena *own = m->nest->arena;
  m->nest->arena = m->nest->scratch;
  arena_mark before = arena_save(m->nest->arena);
  estimate result = estimate_tree(m, root);
  arena_restore(m->nest->arena, before);
  m->nest->arena = own;
  return result;
}

const node *model_heaviest(model *m, const node *t) {
  node_list leaves = tree_statements(m->nest, t);
  const node *heaviest = NULL;
  double most = -1;
  EACH (leaf, leaves) {
    double weight = shape_of(m, (*leaf)->statement)->points * (*leaf)->statement->ops.count;
    if (weight > most) {
      most = weight;
      heaviest = *leaf;
    }
  }
  return heaviest;
}

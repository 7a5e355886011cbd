#include "nest/tree.h"

#include "base/number.h"
#include "nest/statement.h"

#include <string.h>
#include <strings.h>

node *tree_new_loop(nest *n, const char *name, int counter, int line) {
  node *loop = NEW(n->arena, node);
  *loop = (node){.name = name, .counter = counter, .line = line, .copies = 1, .lanes = 1};
  return loop;
}

node *tree_new_root(nest *n) { return tree_new_loop(n, NULL, NO_VARIABLE, 0); }

node *tree_new_statement(nest *n, const statement *s) {
  node *leaf = tree_new_loop(n, NULL, NO_VARIABLE, s->line);
  leaf->statement = s;
  return leaf;
}

node *tree_clone(nest *n, const node *t) {
  node *copy = arena_copy(n->arena, t, sizeof *t);
  copy->parent = NULL;
  CLONE_LIST(n->arena, copy->body);
  EACH (child, copy->body) {
    *child = tree_clone(n, *child);
    (*child)->parent = copy;
  }
  return copy;
}

void tree_insert(nest *n, node *parent, int position, node *child) {
  PUSH(n->arena, parent->body, child);
  node **at = &parent->body.at[position];
  memmove(at + 1, at, (parent->body.count - 1 - position) * sizeof(node *));
  *at = child;
  child->parent = parent;
}

void tree_append(nest *n, node *parent, node *child) {
  tree_insert(n, parent, parent->body.count, child);
}

void tree_detach(node *child) {
  node *parent = child->parent;
  int position = tree_position(child);
  node **at = &parent->body.at[position];
  memmove(at, at + 1, (--parent->body.count - position) * sizeof(node *));
  child->parent = NULL;
}

void tree_wrap(nest *n, node *inner, node *outer) {
  tree_insert(n, inner->parent, tree_position(inner), outer);
  tree_detach(inner);
  tree_append(n, outer, inner);
}

void tree_move_body(nest *n, node *from, node *to) {
  EACH (child, from->body)
    tree_append(n, to, *child);
  from->body.count = 0;
}

bool tree_is_loop(const node *t) { return t->counter != NO_VARIABLE; }
bool tree_is_innermost(const node *loop) { return tree_height(loop) == 1; }

bool tree_contains(const node *ancestor, const node *t) {
  while (t && t != ancestor)
    t = t->parent;
  return t != NULL;
}

int tree_position(const node *t) {
  int position = 0;
  while (t->parent->body.at[position] != t)
    position++;
  return position;
}

node *tree_root(const node *t) { return t->parent ? tree_root(t->parent) : (node *)t; }

node *tree_common_ancestor(const node *a, const node *b) {
  while (!tree_contains(a, b))
    a = a->parent;
  return (node *)a;
}

static int position_under(const node *ancestor, const node *t) {
  while (t->parent != ancestor)
    t = t->parent;
  return tree_position(t);
}

bool tree_precedes(const node *a, const node *b) {
  const node *common = tree_common_ancestor(a, b);
  return a != b && position_under(common, a) < position_under(common, b);
}

int tree_height(const node *t) {
  long below = 0;
  EACH (child, t->body)
    below = greater(below, tree_height(*child));
  return (int)below + tree_is_loop(t);
}

node *tree_only_loop(const node *loop) {
  return loop->body.count == 1 && tree_is_loop(loop->body.at[0]) ? loop->body.at[0] : NULL;
}

static void collect(nest *n, const node *t, bool loops, node_list *found) {
  if (loops ? tree_is_loop(t) : t->statement != NULL)
    PUSH(n->arena, *found, (node *)t);
  EACH (child, t->body)
    collect(n, *child, loops, found);
}

node_list tree_statements(nest *n, const node *t) {
  node_list found = {0};
  collect(n, t, false, &found);
  return found;
}

node_list tree_loops(nest *n, const node *t) {
  node_list found = {0};
  collect(n, t, true, &found);
  return found;
}

node_list tree_path(nest *n, const node *t) {
  node_list path = t->parent ? tree_path(n, t->parent) : (node_list){0};
  if (tree_is_loop(t))
    PUSH(n->arena, path, (node *)t);
  return path;
}

variable_list tree_counters(nest *n, const node *t) {
  variable_list counters = {0};
  node_list path = tree_path(n, t);
  EACH (loop, path)
    PUSH(n->arena, counters, (*loop)->counter);
  return counters;
}

node_list tree_band(nest *n, node *loop) {
  node_list band = {0};
  for (; loop; loop = tree_only_loop(loop))
    PUSH(n->arena, band, loop);
  return band;
}

node *tree_find_loop(const node *t, const char *name) {
  if (t->name && strcasecmp(t->name, name) == 0)
    return (node *)t;
  EACH (child, t->body) {
    node *found = tree_find_loop(*child, name);
    if (found)
      return found;
  }
  return NULL;
}

node *tree_offshoot(nest *n, node *loop) {
  const char *name = arena_printf(n->arena, "%s.%d", loop->name, ++loop->offshoots + 1);
  return tree_new_loop(n, name, loop->counter, loop->line);
}

node *tree_duplicate(nest *n, node *t) {
  node *copy = t->statement ? tree_clone(n, t) : tree_offshoot(n, t);
  EACH (child, t->body)
    tree_append(n, copy, tree_duplicate(n, *child));
  return copy;
}

domain tree_shared_bounds(nest *n, const node *loop, long side, const domain *context) {
  node_list leaves = tree_statements(n, loop);
  variable_list counters = tree_counters(n, loop);
  domain bounds = {0};
  EACH (leaf, leaves) {
    if (context->count &&
        solver_disjoint(n, (const domain *[]){&(*leaf)->statement->domain, context}, 2))
      continue;
    domain shadow = solver_project(n, &(*leaf)->statement->domain, &counters);
    EACH (condition, shadow) {
      bool shared = affine_factor(condition, loop->counter) == side;
      EACH (other, leaves) {
        domain there = domain_meet(n->arena, &(*other)->statement->domain, context);
        shared = shared && solver_implies(n, &there, *condition);
      }
      if (shared)
        domain_require(n->arena, &bounds, *condition);
    }
  }
  EACH (bound, bounds)
    *bound = affine_scale(affine_without(*bound, loop->counter), -side);
  return bounds;
}

int tree_width(const node *loop) { return loop->copies * loop->lanes; }

node *tree_lane_loop(const node *t) {
  while (t && t->lanes == 1)
    t = t->parent;
  return (node *)t;
}

void tree_substitute(nest *n, node *t, int variable, affine value) {
  if (t->statement)
    t->statement = statement_substitute(n, t->statement, variable, value);
  EACH (child, t->body)
    tree_substitute(n, *child, variable, value);
}

void tree_restrict(nest *n, node *t, const domain *conditions) {
  if (t->statement)
    t->statement = statement_restrict(n, t->statement, conditions);
  EACH (child, t->body)
    tree_restrict(n, *child, conditions);
}

static bool can_join(const node *a, const node *b) {
  return a->statement && b->statement && a->statement->thin == b->statement->thin && !a->serial &&
         !b->serial && domain_equal(&a->statement->domain, &b->statement->domain);
}

void tree_tidy(nest *n, node *t) {
  for (int i = t->body.count - 1; i >= 0; i--) {
    node *child = t->body.at[i];
    tree_tidy(n, child);
    if (child->statement ? !child->statement->ops.count : !child->body.count)
      tree_detach(child);
  }
  for (int first = 0; first < t->body.count; first++) {
    node *leaf = t->body.at[first];
    statement_list run = {0};
    PUSH(n->arena, run, leaf->statement);
    while (first + 1 < t->body.count && can_join(leaf, t->body.at[first + 1])) {
      PUSH(n->arena, run, t->body.at[first + 1]->statement);
      tree_detach(t->body.at[first + 1]);
    }
    if (run.count > 1)
      leaf->statement = statement_join(n, &run);
  }
}

int tree_operations(const node_list *leaves) {
  int count = 0;
  EACH (leaf, *leaves)
    count += (*leaf)->statement->ops.count;
  return count;
}

int tree_size(nest *n, const node *t) {
  node_list leaves = tree_statements(n, t);
  return tree_operations(&leaves);
}

affine tree_for_all(nest *n, affine condition, const node *leaf, const node *last) {
  for (const node *loop = leaf->parent; tree_is_loop(loop) && loop != last; loop = loop->parent) {
    long factor = affine_factor(&condition, loop->counter);
    condition.broken |= nest_uses_in_floor(n, &condition, loop->counter);
    if (!factor)
      continue;
    node alone = *loop;
    alone.body.at = (node *[]){(node *)leaf};
    alone.body.count = 1;
    domain bounds = tree_shared_bounds(n, &alone, factor > 0 ? 1 : -1, &(domain){0});
    condition = affine_substitute(condition, loop->counter,
                                  bounds.count ? bounds.at[0] : (affine){.broken = true});
  }
  return condition;
}

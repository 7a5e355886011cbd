#include "nest/depend.h"

#include "base/number.h"
#include "nest/statement.h"
#include "nest/vouch.h"

/* One way in which two statements can touch the same bytes; many pairs of references share it. */
typedef struct {
  int first, second;
  bool commutes, forward;
  domain conditions;
} clash;

typedef struct {
  domain second_domain;
  LIST(clash) clashes;
} statement_pair;

const op *reference_op(reference r) { return &r.leaf->statement->ops.at[r.op]; }
bool reference_writes(reference r) { return reference_op(r)->code == OP_STORE; }

const memref *reference_memref(reference r) {
  return statement_ref(r.leaf->statement, reference_op(r));
}

affine depend_prime(const nest *n, affine e) {
  affine result = affine_constant(e.constant);
  result.broken = e.broken;
  for (int i = 0; i < e.count; i++) {
    affine term = affine_variable(e.variable[i]);
    if (!nest_is_invariant(n, &term))
      term = affine_variable(e.variable[i] + PRIME);
    result = affine_add(result, e.factor[i], term);
  }
  return result;
}

domain depend_prime_domain(nest *n, const domain *d) {
  domain primed = *d;
  CLONE_LIST(n->arena, primed);
  EACH (condition, primed)
    *condition = depend_prime(n, *condition);
  return primed;
}

domain depend_reverse(nest *n, const domain *relation) {
  domain reversed = {0};
  EACH (condition, *relation) {
    affine e = {.constant = condition->constant, .broken = condition->broken};
    for (int i = 0; i < condition->count; i++) {
      int variable = condition->variable[i];
      e = affine_add(e, condition->factor[i],
                     variable >= PRIME ? affine_variable(variable - PRIME)
                                       : depend_prime(n, affine_variable(variable)));
    }
    PUSH(n->arena, reversed, e);
  }
  return reversed;
}

affine depend_distance(int counter) {
  return affine_subtract(affine_variable(counter + PRIME), affine_variable(counter));
}

static void require_within(nest *n, domain *d, affine value, long below, long above) {
  domain_require(n->arena, d, affine_offset(value, below));
  domain_require(n->arena, d, affine_subtract(affine_constant(above), value));
}

static domain close_iterations(nest *n, const node *t, bool by_block) {
  domain relation = {0};
  for (; t; t = t->parent)
    if (tree_is_loop(t)) {
      long slack = by_block ? tree_width(t) - 1 : 0;
      require_within(n, &relation, depend_distance(t->counter), slack, slack);
    }
  return relation;
}

domain depend_same_iteration(nest *n, const node *t) { return close_iterations(n, t, false); }
domain depend_same_block(nest *n, const node *t) { return close_iterations(n, t, true); }

domain depend_carried(nest *n, const node *loop) {
  domain relation = depend_same_iteration(n, loop->parent);
  domain_require(n->arena, &relation, affine_offset(depend_distance(loop->counter), -1));
  return relation;
}

/* The subscripts that say where it is. */
static int rank_of(const nest *n, const memref *ref) {
  return ref->scattered ? 0 : n->arrays.at[ref->array].rank;
}

/* The cells after its own that a reference covers in dimension `d`. */
static long overhang(const nest *n, reference r, int d) {
  bool in_bytes = !d && n->arrays.at[reference_memref(r)->array].kind != ARRAY_LOCAL;
  return in_bytes ? scalar_bytes(reference_op(r)->type) - 1 : 0;
}

/* Whether two references to one array are a fixed distance apart, which spares most pairs of a
   large body any further look. */
static bool lie_apart(const nest *n, reference first, reference second) {
  const memref *a = reference_memref(first);
  const memref *b = reference_memref(second);
  for (int d = 0; d < rank_of(n, a); d++)
    if (memref_differs_in(n, a, reference_op(first)->type, b, reference_op(second)->type, d) &&
        nest_is_invariant(n, &a->subscripts[d]))
      return true;
  return false;
}

bool depend_overlap(nest *n, reference first, reference second, domain *conditions) {
  const memref *a = reference_memref(first);
  const memref *b = reference_memref(second);
  if (a->array != b->array || lie_apart(n, first, second))
    return false;
  *conditions = depend_prime_domain(n, &b->conditions);
  domain_require_all(n->arena, conditions, &a->conditions);
  for (int d = 0; d < rank_of(n, a) && !b->scattered; d++)
    require_within(n, conditions,
                   affine_subtract(depend_prime(n, b->subscripts[d]), a->subscripts[d]),
                   overhang(n, second, d), overhang(n, first, d));
  return true;
}

static bool clash_within(nest *n, reference first, reference second, const domain *relation) {
  domain conditions;
  if (!depend_overlap(n, first, second, &conditions))
    return false;
  domain second_domain = depend_prime_domain(n, &second.leaf->statement->domain);
  domain_list cases = vouch_cases(n, first, second, &conditions);
  EACH (c, cases) {
    const domain *parts[] = {c, relation, &first.leaf->statement->domain, &second_domain};
    if (!solver_disjoint(n, parts, 4))
      return true;
  }
  return false;
}

bool depend_references(nest *n, reference first, reference second, const domain *relation) {
  arena_mark before = arena_save(n->arena);
  bool clashes = (reference_writes(first) || reference_writes(second)) &&
                 clash_within(n, first, second, relation);
  arena_restore(n->arena, before);
  return clashes;
}

static void list_references(nest *n, const node *t, int array, reference_list *found) {
  for (int at = 0; t->statement && at < t->statement->ops.count; at++) {
    reference r = {t, at};
    if (opcode_is_memory(reference_op(r)->code) &&
        (array == NO_OP || reference_memref(r)->array == array))
      PUSH(n->arena, *found, r);
  }
  EACH (child, t->body)
    list_references(n, *child, array, found);
}

reference_list depend_list(nest *n, const node *t, int array) {
  reference_list found = {0};
  list_references(n, t, array, &found);
  return found;
}

/* A number that references share when only constants tell their overlap conditions apart. */
static long shape_of(nest *n, table *shapes, reference r) {
  const memref *ref = reference_memref(r);
  const nest_array *array = &n->arrays.at[ref->array];
  affine_key key = {0};
  PUSH(n->arena, key, array->kind == ARRAY_LOCAL ? 0 : scalar_bytes(reference_op(r)->type));
  PUSH(n->arena, key, rank_of(n, ref));
  for (int d = 0; d < rank_of(n, ref); d++) {
    affine terms = ref->subscripts[d];
    terms.constant = 0;
    affine_key_add(n->arena, &key, &terms, 1);
  }
  affine_key_add(n->arena, &key, ref->conditions.at, ref->conditions.count);
  vouch_key_add(n, &key, ref);
  table_value *shape = table_slot(n->arena, shapes, key.at, key.count * sizeof *key.at);
  if (!shape->number)
    shape->number = (long)shapes->count;
  return shape->number;
}

static long *shapes_of(nest *n, table *shapes, const reference_list *references) {
  long *numbers = NEW_ARRAY(n->arena, long, references->count);
  for (int i = 0; i < references->count; i++)
    if (n->arrays.at[reference_memref(references->at[i])->array].written)
      numbers[i] = shape_of(n, shapes, references->at[i]);
  return numbers;
}

/* Whether no pair before it had these shapes at this distance. */
static bool is_new(nest *n, table *seen, long shapes, const memref *a, const memref *b) {
  long key[1 + MAX_RANK] = {-shapes};
  int rank = (int)lesser(rank_of(n, a), rank_of(n, b));
  for (int d = 0; d < rank; d++)
    key[1 + d] = b->subscripts[d].constant - a->subscripts[d].constant;
  return !table_slot(n->arena, seen, key, (1 + rank) * sizeof *key)->number++;
}

static void add_clash(nest *n, statement_pair *pair, table *seen, dependence d, long shapes) {
  if (lie_apart(n, d.first, d.second))
    return;
  const memref *a = reference_memref(d.first);
  const memref *b = reference_memref(d.second);
  clash c = {.first = d.first.op,
             .second = d.second.op,
             .commutes = a->reduces && b->reduces && a->reduction == b->reduction &&
                         reference_op(d.first)->type == reference_op(d.second)->type,
             .forward =
                 d.first.leaf->statement == d.second.leaf->statement && d.first.op < d.second.op};
  long kind = 2L * c.commutes + c.forward;
  if (!is_new(n, seen, 4 * shapes + kind, a, b) ||
      !depend_overlap(n, d.first, d.second, &c.conditions))
    return;
  domain_list cases = vouch_cases(n, d.first, d.second, &c.conditions);
  EACH (conditions, cases) {
    c.conditions = *conditions;
    affine_key text = {0};
    PUSH(n->arena, text, kind);
    affine_key_add(n->arena, &text, conditions->at, conditions->count);
    if (!table_slot(n->arena, seen, text.at, text.count * sizeof *text.at)->number++)
      PUSH(n->arena, pair->clashes, c);
  }
}

static const statement_pair *pair_of(nest *n, const node *first, const node *second) {
  int key[] = {first->statement->id, second->statement->id};
  table_value *known = table_slot(n->lasting, &n->clashes, key, sizeof key);
  if (known->pointer)
    return known->pointer;
  arena_mark before = arena_save(n->arena);
  statement_pair *pair = NEW(n->lasting, statement_pair);
  reference_list these = depend_list(n, first, NO_OP);
  reference_list those = depend_list(n, second, NO_OP);
  table shapes = {0};
  table seen = {0};
  const long *these_shapes = shapes_of(n, &shapes, &these);
  const long *those_shapes = shapes_of(n, &shapes, &those);
  variable_list *by_array = NEW_ARRAY(n->arena, variable_list, n->arrays.count);
  for (int j = 0; j < those.count; j++)
    PUSH(n->arena, by_array[reference_memref(those.at[j])->array], j);
  for (int i = 0; i < these.count; i++)
    EACH (j, by_array[reference_memref(these.at[i])->array])
      if (reference_writes(these.at[i]) || reference_writes(those.at[*j]))
        add_clash(n, pair, &seen, (dependence){these.at[i], those.at[*j], {0}},
                  these_shapes[i] << 24 | those_shapes[*j]);
  if (pair->clashes.count)
    pair->second_domain = depend_prime_domain(n, &second->statement->domain);
  CLONE_LIST(n->lasting, pair->second_domain);
  CLONE_LIST(n->lasting, pair->clashes);
  EACH (c, pair->clashes)
    CLONE_LIST(n->lasting, c->conditions);
  arena_restore(n->arena, before);
  known->pointer = pair;
  return pair;
}

bool depend_may_clash(nest *n, const node *first, const node *second) {
  return pair_of(n, first, second)->clashes.count > 0;
}

static bool is_of_kind(const clash *c, clash_kind kind) {
  switch (kind) {
  case CLASH_ORDERED:
    return !c->commutes;
  case CLASH_BACKWARD:
    return !c->forward;
  default:
    return true;
  }
}

static bool find_between(nest *n, const node *first, const node *second, const domain *relation,
                         clash_kind kind, dependence *found) {
  const statement_pair *pair = pair_of(n, first, second);
  EACH (c, pair->clashes) {
    const domain *parts[] = {&c->conditions, relation, &first->statement->domain,
                             &pair->second_domain};
    if (!is_of_kind(c, kind) || solver_disjoint(n, parts, 2) || solver_disjoint(n, parts, 4))
      continue;
    if (found)
      *found = (dependence){{first, c->first}, {second, c->second}, *relation};
    return true;
  }
  return false;
}

bool depend_find(nest *n, const node *first, const node *second, const domain *relation,
                 clash_kind kind, dependence *found) {
  if (first->statement && second->statement)
    return find_between(n, first, second, relation, kind, found);
  EACH (child, (first->statement ? second : first)->body)
    if (first->statement ? depend_find(n, first, *child, relation, kind, found)
                         : depend_find(n, *child, second, relation, kind, found))
      return true;
  return false;
}

domain_list depend_earlier(nest *n, const node *first, const node *second, const node *scope,
                           const domain *relation, domain *tie) {
  domain_list pieces = {0};
  node_list shared = tree_path(n, tree_common_ancestor(first, second));
  *tie = *relation;
  CLONE_LIST(n->arena, *tie);
  EACH (loop, shared) {
    if (tree_contains(*loop, scope))
      continue;
    affine distance = depend_distance((*loop)->counter);
    PUSH(n->arena, pieces, domain_with(n->arena, tie, affine_offset(distance, -1)));
    domain_require_zero(n->arena, tie, distance);
  }
  return pieces;
}

domain_list depend_reference_earlier(nest *n, reference first, reference second, const node *scope,
                                     const domain *relation) {
  domain tie;
  domain_list pieces = depend_earlier(n, first.leaf, second.leaf, scope, relation, &tie);
  if (first.leaf == second.leaf ? first.op < second.op : tree_precedes(first.leaf, second.leaf))
    PUSH(n->arena, pieces, tie);
  return pieces;
}

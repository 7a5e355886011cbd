#include "nest/reuse.h"

#include "nest/statement.h"

#include <stdlib.h>

node_list reuse_blocks(nest *n, const node *t) {
  node_list path = tree_path(n, t);
  node_list blocks = {0};
  EACH (loop, path)
    if (tree_width(*loop) > 1)
      PUSH(n->arena, blocks, *loop);
  return blocks;
}

/* Requires `condition` with each of the `mixed` counters taken from either instance. */
static void require_mixtures(nest *n, domain *relation, affine condition,
                             const variable_list *mixed, int from) {
  domain_require(n->arena, relation, condition);
  for (int i = from; i < mixed->count; i++)
    if (affine_factor(&condition, mixed->at[i] + PRIME))
      require_mixtures(
          n, relation,
          affine_substitute(condition, mixed->at[i] + PRIME, affine_variable(mixed->at[i])), mixed,
          i + 1);
}

domain reuse_same_run(nest *n, const node *loop, const node_list *blocks, const node *holder) {
  domain relation = {0};
  variable_list mixed = {0};
  for (const node *outer = loop->parent; tree_is_loop(outer); outer = outer->parent) {
    long slack = 0;
    EACH (block, *blocks)
      if (*block == outer) {
        slack = tree_width(outer) - 1;
        PUSH(n->arena, mixed, outer->counter);
      }
    affine distance = depend_distance(outer->counter);
    domain_require(n->arena, &relation, affine_offset(distance, slack));
    domain_require(n->arena, &relation, affine_subtract(affine_constant(slack), distance));
  }
  if (holder->parent == loop)
    PUSH(n->arena, mixed, loop->counter);
  EACH (condition, holder->statement->domain)
    require_mixtures(n, &relation, depend_prime(n, *condition), &mixed, 0);
  return relation;
}

bool reuse_can_repeat(nest *n, const node_list *leaves) {
  bool *stored = NEW_ARRAY(n->arena, bool, n->arrays.count);
  for (opcode code = OP_STORE; code >= OP_LOAD; code--)
    EACH (leaf, *leaves)
      EACH (o, (*leaf)->statement->ops) {
        if (o->code != code)
          continue;
        const memref *ref = statement_ref((*leaf)->statement, o);
        if (stored[ref->array] || (*leaf)->serial)
          return false;
        stored[ref->array] = code == OP_STORE;
      }
  return true;
}

int reuse_counter(const nest *n, const node *loop) {
  int counter = loop->counter;
  while (n->variables.at[counter].divisor) {
    const affine *tiled = &n->variables.at[counter].numerator;
    for (int i = 0; i < tiled->count; i++)
      if (n->variables.at[tiled->variable[i]].kind == VARIABLE_COUNTER)
        counter = tiled->variable[i];
  }
  return counter;
}

static bool ever_precedes(nest *n, reference first, reference second, const node *scope,
                          const domain *relation) {
  domain_list pieces = depend_reference_earlier(n, first, second, scope, relation);
  EACH (piece, pieces)
    if (depend_references(n, first, second, piece))
      return true;
  return false;
}

/* A kept value goes stale only if its cell is read, written and read again. It is also read a
   little early, when a run of the innermost loop begins. */
static bool stays_fresh(nest *n, const node *scope, reference load) {
  const node *innermost = load.leaf->parent;
  reference_list others = depend_list(n, scope, reference_memref(load)->array);
  domain in_scope = depend_same_iteration(n, scope->parent);
  node_list blocks = reuse_blocks(n, innermost);
  domain in_run = reuse_same_run(n, innermost, &blocks, load.leaf);
  bool written_before = false;
  bool written_after = false;
  bool written_in_run = false;
  EACH (store, others) {
    if (!reference_writes(*store) || !depend_references(n, *store, load, &in_scope))
      continue;
    written_before = written_before || ever_precedes(n, *store, load, scope->parent, &in_scope);
    written_after = written_after || ever_precedes(n, load, *store, scope->parent, &in_scope);
    written_in_run = written_in_run || (store->leaf->parent == innermost &&
                                        depend_references(n, *store, load, &in_run));
  }
  return !written_before || (!written_after && !written_in_run);
}

static bool can_keep(nest *n, const node *scope, reference r, bool checked) {
  const op *o = reference_op(r);
  if (o->guard != NO_OP || o->code == OP_STORE || o->code == OP_PAIR ||
      (o->code == OP_SQRT && o->value) ||
      (o->code == OP_CALL && n->functions.at[o->value].sets_errno))
    return false;
  if (o->code != OP_LOAD)
    return true;
  const nest_array *array = &n->arrays.at[reference_memref(r)->array];
  return !array->written || (array->kind != ARRAY_LOCAL && (!checked || stays_fresh(n, scope, r)));
}

/* A plain load that already walks through memory in order gains nothing from a copy. */
static bool is_in_order(nest *n, reference r) {
  const op *o = reference_op(r);
  const node *innermost = r.leaf->parent;
  enum { SHORT_STEP = 64 };
  long step = 0;
  if (o->code != OP_LOAD || reference_memref(r)->scattered ||
      !memref_step(n, reference_memref(r), innermost->counter, &step) ||
      labs(step) > (innermost->lanes > 1 ? scalar_bytes(o->type) : SHORT_STEP))
    return false;
  node_list blocks = reuse_blocks(n, innermost->parent);
  EACH (block, blocks)
    if (innermost->lanes == 1 && memref_uses(n, reference_memref(r), (*block)->counter))
      return false;
  return true;
}

variable_list reuse_operands(nest *n, const node *scope, const node *leaf, bool checked) {
  enum { IN_SCOPE = 1, INNERMOST = 2 };
  const statement *s = leaf->statement;
  variable_list roots = {0};
  if (s->thin || leaf->parent == scope || !tree_is_innermost(leaf->parent) ||
      reuse_blocks(n, scope->parent).count)
    return roots;
  int counters[] = {reuse_counter(n, scope), leaf->parent->counter};
  const unsigned *variance = statement_variance(n, s, &(variable_list){counters, 2, 2});
  bool *shared = NEW_ARRAY(n->arena, bool, s->ops.count);
  bool *loads = NEW_ARRAY(n->arena, bool, s->ops.count);
  for (int at = 0; at < s->ops.count; at++) {
    const op *o = &s->ops.at[at];
    shared[at] = !(variance[at] & IN_SCOPE) && o->type != T_BOOL;
    loads[at] = (o->code == OP_LOAD || o->code == OP_CALL) && (variance[at] & INNERMOST);
    for (int i = 0; i < OP_ARGUMENTS; i++)
      if (o->arg[i] != NO_OP) {
        shared[at] &= shared[o->arg[i]];
        loads[at] |= loads[o->arg[i]];
      }
    shared[at] = shared[at] && can_keep(n, scope, (reference){leaf, at}, checked);
  }
  bool *wanted = NEW_ARRAY(n->arena, bool, s->ops.count);
  for (int at = s->ops.count - 1; at >= 0; at--) {
    const op *o = &s->ops.at[at];
    if (wanted[at] && shared[at] && loads[at] && !is_in_order(n, (reference){leaf, at}))
      PUSH(n->arena, roots, at);
    for (int i = opcode_is_memory(o->code); !shared[at] && i < OP_OPERANDS; i++)
      if (op_operand(o, i) != NO_OP)
        wanted[op_operand(o, i)] = true;
  }
  return roots;
}

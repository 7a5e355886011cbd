/* Loops that the source skips where a factor is zero. If the guard can check beforehand that none
   is, the test goes, and the loops can be blocked as if it were not there. */
#include "lift/lifter.h"

#include "nest/footprint.h"
#include "nest/statement.h"

/* 1 if a condition holds when no two values in it are equal, -1 if it fails then, or else 0. */
static int truth_if_all_differ(const statement *s, int at, int depth) {
  const op *o = &s->ops.at[at];
  bool joins = depth && (o->code == OP_AND || o->code == OP_OR);
  int a = joins || (depth && o->code == OP_NOT) ? truth_if_all_differ(s, o->arg[0], depth - 1) : 0;
  int b = joins ? truth_if_all_differ(s, o->arg[1], depth - 1) : 0;
  switch (o->code) {
  case OP_NOT_EQUAL:
    return 1;
  case OP_EQUAL:
    return -1;
  case OP_NOT:
    return -a;
  case OP_AND:
    return a < b ? a : b;
  case OP_OR:
    return a > b ? a : b;
  default:
    return 0;
  }
}

static statement *without_test(nest *n, const statement *s, int test) {
  statement *plain = statement_derive(n, s);
  CLONE_LIST(n->arena, plain->ops);
  EACH (o, plain->ops)
    if (o->guard == test)
      o->guard = NO_OP;
  plain->skippable = false;
  plain->expects = test + 1;
  return plain;
}

/* The guard looks for overlap only with the cells that the statement goes on reading. */
static bool tests_own_factors(nest *n, const statement *s, const bool *in_test) {
  bool *needed = NEW_ARRAY(n->arena, bool, s->ops.count);
  for (int at = 0; at < s->ops.count; at++)
    needed[at] = s->ops.at[at].code == OP_STORE;
  statement_mark_operands(s, needed);
  bool any = false;
  for (int at = 0; at < s->ops.count; at++) {
    const op *o = &s->ops.at[at];
    if (!in_test[at] || o->code != OP_LOAD)
      continue;
    bool found = false;
    for (int other = 0; other < s->ops.count; other++)
      found |= needed[other] && s->ops.at[other].code == OP_LOAD &&
               memref_same_cell(n, statement_ref(s, o), statement_ref(s, &s->ops.at[other]));
    if (!found)
      return false;
    any = true;
  }
  return any;
}

static void expect_in(nest *n, node *leaf) {
  enum { DEEPEST = 8 };
  const statement *s = leaf->statement;
  int test = s->ops.at[s->ops.count - 1].guard;
  if (!s->skippable || test == NO_OP || truth_if_all_differ(s, test, DEEPEST) <= 0)
    return;
  bool *in_test = NEW_ARRAY(n->arena, bool, s->ops.count);
  in_test[test] = true;
  statement *plain = without_test(n, s, test);
  if (!statement_variance(n, s, &(variable_list){&leaf->parent->counter, 1, 1})[test] &&
      footprint_can_run_ahead(n, s, in_test) && tests_own_factors(n, plain, in_test))
    leaf->statement = plain;
}

void lift_expectations(nest *n) {
  node_list leaves = tree_statements(n, n->root);
  EACH (leaf, leaves)
    if (tree_path(n, *leaf).count == tree_height(n->root))
      expect_in(n, *leaf);
}

/* fork(j): a load whose index a test of data chooses, as in an upwind scheme, becomes one load for
   each outcome. Their lanes are adjacent where the chosen ones were scattered. */
#include "transform/transform.h"

#include "nest/fold.h"
#include "nest/statement.h"

enum { DEEPEST = 7 };

static bool is_step(const op *o) {
  return opcode_is_arithmetic(o->code) && scalar_is_integer(o->type) && o->guard == NO_OP;
}

/* The test of the first choice by data among the steps that compute an offset, or NO_OP. */
static int find_test(nest *n, const statement *s, int at, int depth) {
  const op *o = &s->ops.at[at];
  if (!is_step(o) || depth > DEEPEST)
    return NO_OP;
  if (o->code == OP_SELECT && statement_reads_data(n, s, o->arg[0]))
    return o->arg[0];
  int test = NO_OP;
  for (int i = 0; i < OP_ARGUMENTS && o->arg[i] != NO_OP && test == NO_OP; i++)
    test = find_test(n, s, o->arg[i], depth + 1);
  return test;
}

typedef struct {
  nest *nest;
  statement *to;
  int test;
  bool holds;
} outcome;

/* An operation as it is for one outcome. Folding shares what this repeats. */
static int given(const outcome *c, int at, int depth) {
  op o = c->to->ops.at[at];
  if (!is_step(&o) || depth > DEEPEST)
    return at;
  if (o.code == OP_SELECT && o.arg[0] == c->test)
    return given(c, o.arg[2 - c->holds], depth + 1);
  for (int i = 0; i < OP_ARGUMENTS && o.arg[i] != NO_OP; i++)
    o.arg[i] = given(c, o.arg[i], depth + 1);
  return statement_append(c->nest, c->to, o);
}

static int load_given(const outcome *c, op load) {
  int when = c->holds
                 ? c->test
                 : statement_append(c->nest, c->to, op_make(OP_NOT, T_BOOL, c->test, NO_OP, NO_OP));
  load.guard =
      load.guard == NO_OP
          ? when
          : statement_append(c->nest, c->to, op_make(OP_AND, T_BOOL, load.guard, when, NO_OP));
  load.arg[0] = given(c, load.arg[0], 0);
  return statement_append(c->nest, c->to, load);
}

static const statement *forked(nest *n, const statement *s) {
  statement *to = statement_derive(n, s);
  to->ops = (op_list){0};
  int *numbers = NEW_ARRAY(n->arena, int, s->ops.count);
  for (int at = 0; at < s->ops.count; at++) {
    op o = op_renumber(s->ops.at[at], numbers);
    bool gathers = o.code == OP_LOAD && o.arg[0] != NO_OP && !statement_ref(s, &o)->reduces;
    int test = gathers ? find_test(n, to, o.arg[0], 0) : NO_OP;
    if (test != NO_OP) {
      int yes = load_given(&(outcome){n, to, test, true}, o);
      o = op_make(OP_SELECT, o.type, test, yes, load_given(&(outcome){n, to, test, false}, o));
    }
    numbers[at] = statement_append(n, to, o);
  }
  return to->ops.count > s->ops.count ? to : NULL;
}

static bool fork_leaf(schedule *s, node *leaf) {
  nest *n = s->nest;
  const statement *both = leaf->serial ? NULL : forked(n, leaf->statement);
  if (!both)
    return false;
  folding away = {0};
  both = statement_fold(n, both, &away);
  domain assumed = domain_meet(n->arena, &s->root->assumed, &(domain){0});
  if (!fold_assume_in_range(n, leaf, &away, &assumed) || solver_empty(n, &assumed))
    return false;
  s->root->assumed = assumed;
  leaf->statement = both;
  return true;
}

const char *transform_fork(schedule *s, const operand *operands, int count) {
  node_list leaves = tree_statements(s->nest, operands[0].loop);
  count = 0;
  EACH (leaf, leaves)
    count += fork_leaf(s, *leaf);
  return count ? NULL : "no load has an index that a test of data chooses";
}

#include "nest/branch.h"

bool branch_has_effect(const nest *n, const statement *s, const op *o) {
  return o->code == OP_CALL || (o->code == OP_SQRT && o->value) ||
         (opcode_is_memory(o->code) && n->arrays.at[statement_ref(s, o)->array].written);
}

static bool is_stop_flag(const nest *n, int array) {
  EACH (v, n->variables)
    if (v->flag == array + 1)
      return true;
  return false;
}

/* For each operation, whether it follows from loads. NULL in a loop that may stop, whose tests
   mostly hold. */
static bool *find_data(nest *n, const statement *s) {
  bool *is_data = NEW_ARRAY(n->arena, bool, s->ops.count);
  for (int at = 0; at < s->ops.count; at++) {
    const op *o = &s->ops.at[at];
    if (o->code == OP_LOAD && n->arrays.at[statement_ref(s, o)->array].kind == ARRAY_LOCAL &&
        scalar_is_integer(o->type) && is_stop_flag(n, statement_ref(s, o)->array))
      return NULL;
    is_data[at] = o->code == OP_LOAD;
    for (int i = 0; i < OP_ARGUMENTS; i++)
      is_data[at] |= o->arg[i] != NO_OP && is_data[o->arg[i]];
  }
  return is_data;
}

/* The outermost test of data among those that a guard joins. */
static int first_test(const statement *s, const bool *is_data, int guard) {
  if (guard == NO_OP || !is_data[guard])
    return NO_OP;
  const op *o = &s->ops.at[guard];
  return o->code == OP_AND && is_data[o->arg[0]] ? first_test(s, is_data, o->arg[0]) : guard;
}

/* What only guarded operations read is under their test too. */
static void claim_operands(const nest *n, const statement *s, branch *all) {
  enum { UNREAD = -2 };
  int *wanted = NEW_ARRAY(n->arena, int, s->ops.count);
  for (int at = 0; at < s->ops.count; at++)
    wanted[at] = UNREAD;
  for (int at = s->ops.count - 1; at >= 0; at--) {
    const op *o = &s->ops.at[at];
    if (all[at].test == NO_OP && wanted[at] >= 0 && wanted[at] < at && !branch_has_effect(n, s, o))
      all[at].test = wanted[at];
    for (int i = 0; i < OP_OPERANDS; i++) {
      int operand = op_operand(o, i);
      if (operand != NO_OP)
        wanted[operand] =
            wanted[operand] == UNREAD || wanted[operand] == all[at].test ? all[at].test : NO_OP;
    }
  }
}

/* A cell that the innermost loop stays at is in a register. */
static int weight_of(const nest *n, const node *leaf, const op *o) {
  enum { ROUTINE = 20, SLOW = 8, STORE = 6, LOAD = 2 };
  if (opcode_is_memory(o->code) && o->arg[0] == NO_OP &&
      !memref_uses(n, statement_ref(leaf->statement, o), leaf->parent->counter))
    return 1;
  if (o->code == OP_CALL)
    return ROUTINE;
  if (o->code == OP_DIVIDE || o->code == OP_REMAINDER || o->code == OP_SQRT)
    return SLOW;
  return o->code == OP_STORE ? STORE : o->code == OP_LOAD ? LOAD : opcode_is_arithmetic(o->code);
}

static bool are_opposite(const statement *s, int a, int b) {
  const op *x = &s->ops.at[a];
  const op *y = &s->ops.at[b];
  if (x->code == OP_AND && y->code == OP_AND && x->arg[0] == y->arg[0])
    return are_opposite(s, x->arg[1], y->arg[1]);
  return (x->code == OP_NOT && x->arg[0] == b) || (y->code == OP_NOT && y->arg[0] == a);
}

/* Nothing else with an effect may stand in a branch's midst, and nothing else that it reads may
   wait for a part of it. */
static bool is_in_one_piece(nest *n, const statement *s, const branch *all, int test) {
  bool *follows = NEW_ARRAY(n->arena, bool, s->ops.count);
  bool begun = false;
  bool interrupted = false;
  for (int at = test + 1; at < s->ops.count; at++) {
    const op *o = &s->ops.at[at];
    bool inside = all[at].test == test;
    bool effect = branch_has_effect(n, s, o);
    for (int i = 0; i < OP_OPERANDS; i++) {
      int operand = op_operand(o, i);
      if (operand != NO_OP && inside && follows[operand])
        return false;
      follows[at] |= operand != NO_OP && !inside && (follows[operand] || all[operand].test == test);
    }
    if ((inside && effect && interrupted) || o->code == OP_RECOVER)
      return false;
    follows[at] |= begun && effect && !inside;
    interrupted |= begun && effect && !inside;
    begun |= inside;
  }
  return true;
}

static void judge(nest *n, const node *leaf, branch *all, int test) {
  const statement *s = leaf->statement;
  enum { WORTH_A_JUMP = 6, WORTH_A_GUESS = 24 };
  branch verdict = {.test = test};
  int weight = 0;
  for (int at = 0; at < s->ops.count; at++) {
    weight += all[at].test == test ? weight_of(n, leaf, &s->ops.at[at]) : 0;
    verdict.has_other |= all[at].test != NO_OP && are_opposite(s, test, all[at].test);
  }
  verdict.is_skipped = weight >= (verdict.has_other ? WORTH_A_GUESS : WORTH_A_JUMP) &&
                       is_in_one_piece(n, s, all, test);
  for (int at = 0; at < s->ops.count; at++)
    if (all[at].test == test)
      all[at] = verdict;
}

static branch *find_branches(nest *n, const node *leaf) {
  const statement *s = leaf->statement;
  const bool *is_data = find_data(n, s);
  branch *all = NEW_ARRAY(n->arena, branch, s->ops.count);
  bool *is_test = NEW_ARRAY(n->arena, bool, s->ops.count);
  bool any = false;
  for (int at = 0; is_data && at < s->ops.count; at++) {
    all[at].test = first_test(s, is_data, s->ops.at[at].guard);
    if (all[at].test != NO_OP)
      any = is_test[all[at].test] = true;
  }
  if (!any)
    return NULL;
  claim_operands(n, s, all);
  for (int test = 0; test < s->ops.count; test++)
    if (is_test[test])
      judge(n, leaf, all, test);
  return arena_copy(n->lasting, all, s->ops.count * sizeof *all);
}

const branch *branch_find(nest *n, const node *leaf) {
  static const branch none;
  int key[] = {leaf->statement->lineage, leaf->parent->counter};
  table_value *known = table_slot(n->lasting, &n->branches, key, sizeof key);
  if (!known->pointer) {
    arena_mark before = arena_save(n->arena);
    const branch *found = find_branches(n, leaf);
    arena_restore(n->arena, before);
    known->pointer = (void *)(found ? found : &none);
  }
  return known->pointer == &none ? NULL : known->pointer;
}

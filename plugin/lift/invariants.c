/* Which values are the same throughout the nest, loads from unchanging addresses included. */
#include "lift/lifter.h"

/* Only a hint: the guard proves at run time that no store reaches a hoisted load. */
static bool looks_overwritten(const lifter *l, const source_op *load) {
  origin read = source_origin(l->source, load->op.arg[0]);
  EACH (o, l->source->ops) {
    if (o->op.code != OP_STORE || facts_keep_apart(&o->facts, &load->facts))
      continue;
    origin written = source_origin(l->source, o->op.arg[0]);
    if (written.root == read.root &&
        (written.offset == read.offset || read.moves || (written.moves && !load->record)))
      return true;
  }
  return false;
}

/* Where one member of a structure is read, the others can be. Gives the outermost such place. */
static bool find_certain_read(lifter *l, int at, domain *where) {
  const source_op *load = lift_op(l, at);
  origin read = source_origin(l->source, load->op.arg[0]);
  for (int other = 0; other <= at; other++) {
    const source_op *o = lift_op(l, other);
    if (o->op.code != OP_LOAD || !source_encloses(l->source, o->loop, load->loop))
      continue;
    origin sibling = source_origin(l->source, o->op.arg[0]);
    bool is_kin = (load->record && o->record == load->record) ||
                  (sibling.offset == read.offset && o->op.type == load->op.type);
    if (other != at && (!is_kin || sibling.root != read.root || sibling.moves || read.moves))
      continue;
    bool exactly = false;
    *where = lift_op_domain(l, other, &exactly);
    if (exactly)
      return true;
  }
  return load->exists;
}

static bool is_in_unfinished_loop(const lifter *l, const source_op *o) {
  int loop = o->loop;
  while (loop != TOP_LEVEL && l->loops[loop].progress != STARTED)
    loop = l->source->loops.at[loop].parent;
  return loop != TOP_LEVEL;
}

/* A load that data may skip can be hoisted for the sake of another of the same variable. */
static bool find_read_elsewhere(lifter *l, int at, domain *where) {
  const source_op *load = lift_op(l, at);
  origin read = source_origin(l->source, load->op.arg[0]);
  EACH (o, l->source->ops) {
    if (o->op.code != OP_LOAD || o->op.type != load->op.type || read.moves ||
        is_in_unfinished_loop(l, o))
      continue;
    origin same = source_origin(l->source, o->op.arg[0]);
    int other = (int)(o - l->source->ops.at);
    bool exactly = false;
    if (same.root == read.root && same.offset == read.offset && !same.moves &&
        lift_checks(l, other))
      *where = lift_op_domain(l, other, &exactly);
    if (exactly)
      return true;
  }
  return false;
}

bool lift_cannot_fault(lifter *l, int at) {
  const source_op *load = lift_op(l, at);
  domain where = {0};
  if (load->op.code != OP_LOAD || !(load->safe || load->record) ||
      source_origin(l->source, load->op.arg[0]).moves)
    return false;
  if (load->safe)
    return true;
  if (!find_certain_read(l, at, &where))
    return false;
  EACH (condition, where)
    if (!domain_lists(lift_loop_domain(l, load->loop), condition))
      return false;
  return true;
}

static int add_hoisted(lifter *l, op load, hoisted_load hoisted) {
  nest *n = l->nest;
  int count = n->invariants.ops.count;
  hoisted.invariant = graph_add(&n->invariants, load);
  hoisted.awaits = hoisted.safe ? 0 : l->checks;
  if (hoisted.invariant == count)
    PUSH(l->arena, n->hoisted, hoisted);
  return hoisted.invariant;
}

static int hoist(lifter *l, int at, op load) {
  const source_op *original = lift_op(l, at);
  hoisted_load hoisted = {.safe = original->safe, .facts = original->facts};
  if (looks_overwritten(l, original) ||
      (!hoisted.safe && (!lift_checks(l, at) || (!find_certain_read(l, at, &hoisted.where) &&
                                                 !find_read_elsewhere(l, at, &hoisted.where)))))
    return NO_OP;
  return add_hoisted(l, load, hoisted);
}

/* Puts invariants in the place of the arguments of an integer operation, if `find` has them. */
static bool find_arguments(lifter *l, op *o, int (*find)(lifter *, int)) {
  o->guard = NO_OP;
  if ((!opcode_is_arithmetic(o->code) && o->code != OP_LOAD) || scalar_is_float(o->type))
    return false;
  for (int i = 0; i < OP_ARGUMENTS && o->arg[i] != NO_OP; i++) {
    if (scalar_is_float(lift_op(l, o->arg[i])->op.type))
      return false;
    o->arg[i] = find(l, o->arg[i]);
    if (o->arg[i] == NO_OP)
      return false;
  }
  return true;
}

/* Requires that a condition holds in the first iteration, unless that cannot be. */
static bool require_at_first(lifter *l, int condition, domain *where) {
  int holds = lift_first(l, condition);
  const op *known = holds == NO_OP ? NULL : &l->nest->invariants.ops.at[holds];
  if (!known || known->code == OP_CONSTANT)
    return known && known->value;
  domain_require(l->arena, where,
                 affine_offset(affine_variable(nest_parameter(l->nest, holds)), -1));
  return true;
}

static int hoist_first(lifter *l, int at, op load) {
  const source_op *original = lift_op(l, at);
  hoisted_load hoisted = {.facts = original->facts};
  bool reached = lift_checks(l, at) && (original->op.guard == NO_OP ||
                                        require_at_first(l, original->op.guard, &hoisted.where));
  for (int loop = original->loop; loop != TOP_LEVEL; loop = l->source->loops.at[loop].parent) {
    const source_loop *around = &l->source->loops.at[loop];
    reached =
        reached && (at < around->test_end || require_at_first(l, around->test, &hoisted.where));
  }
  return reached ? add_hoisted(l, load, hoisted) : NO_OP;
}

static int find_first(lifter *l, int at) {
  op o = lift_op(l, at)->op;
  int invariant = lift_invariant(l, at);
  if (invariant != NO_OP)
    return invariant;
  if (o.code == OP_CARRY)
    return lift_first(l, o.arg[0]);
  if (!find_arguments(l, &o, lift_first))
    return NO_OP;
  if (o.code != OP_LOAD)
    return graph_add(&l->nest->invariants, o);
  return looks_overwritten(l, lift_op(l, at)) ? NO_OP : hoist_first(l, at, o);
}

int lift_first(lifter *l, int at) {
  if (!l->ops[at].first)
    l->ops[at].first = find_first(l, at) + 2;
  return l->ops[at].first - 2;
}

/* Whether loops hand on `carry` unchanged as far as `at`. */
static bool is_handed_on(const lifter *l, int at, int carry) {
  const op *o = &lift_op(l, at)->op;
  if (at <= carry)
    return at == carry;
  return (o->code == OP_EXIT || (o->code == OP_CARRY && is_handed_on(l, o->arg[1], at))) &&
         is_handed_on(l, o->arg[0], carry);
}

static int find_row_length(lifter *l, const op *difference) {
  const op *end = &lift_op(l, difference->arg[0])->op;
  const op *start = &lift_op(l, difference->arg[1])->op;
  return difference->type == T_I64 && end->code == OP_CONVERT && start->code == OP_CONVERT
             ? lift_row_length(l, start->arg[0], end->arg[0])
             : NO_OP;
}

static int find_invariant(lifter *l, int at) {
  const op *original = &lift_op(l, at)->op;
  op o = *original;
  if (o.code == OP_CONSTANT || o.code == OP_INPUT)
    return graph_add(&l->nest->invariants, o);
  if (!scalar_is_float(o.type) &&
      (o.code == OP_EXIT || (o.code == OP_CARRY && is_handed_on(l, o.arg[1], at))))
    return lift_invariant(l, o.arg[0]);
  if (!find_arguments(l, &o, lift_invariant))
    return o.code == OP_SUBTRACT ? find_row_length(l, original) : NO_OP;
  return o.code == OP_LOAD ? hoist(l, at, o) : graph_add(&l->nest->invariants, o);
}

int lift_invariant(lifter *l, int at) {
  op_facts *facts = &l->ops[at];
  if (facts->invariant_progress == UNSEEN) {
    facts->invariant_progress = STARTED;
    facts->invariant = NO_OP;
    facts->invariant = find_invariant(l, at);
    facts->invariant_progress = DONE;
  }
  return facts->invariant;
}

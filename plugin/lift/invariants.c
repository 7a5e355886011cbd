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
    if (other != at && (!load->record || o->record != load->record || sibling.root != read.root ||
                        sibling.moves || read.moves))
      continue;
    bool exactly = false;
    *where = lift_op_domain(l, other, &exactly);
    if (exactly)
      return true;
  }
  return false;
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
    bool exactly = false;
    if (same.root == read.root && same.offset == read.offset && !same.moves)
      *where = lift_op_domain(l, (int)(o - l->source->ops.at), &exactly);
    if (exactly)
      return true;
  }
  return false;
}

bool lift_cannot_fault(lifter *l, int at) {
  const source_op *load = lift_op(l, at);
  domain where;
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

static int hoist(lifter *l, int at, op load) {
  const source_op *original = lift_op(l, at);
  hoisted_load hoisted = {.safe = original->safe, .facts = original->facts};
  if (looks_overwritten(l, original) ||
      (!hoisted.safe && !find_certain_read(l, at, &hoisted.where) &&
       !find_read_elsewhere(l, at, &hoisted.where)))
    return NO_OP;
  nest *n = l->nest;
  int count = n->invariants.ops.count;
  hoisted.invariant = graph_add(&n->invariants, load);
  if (hoisted.invariant == count)
    PUSH(l->arena, n->hoisted, hoisted);
  return hoisted.invariant;
}

static int find_invariant(lifter *l, int at) {
  op o = lift_op(l, at)->op;
  o.guard = NO_OP;
  if (o.code == OP_CONSTANT || o.code == OP_INPUT)
    return graph_add(&l->nest->invariants, o);
  if ((!opcode_is_arithmetic(o.code) && o.code != OP_LOAD) || scalar_is_float(o.type))
    return NO_OP;
  for (int i = 0; i < OP_ARGUMENTS && o.arg[i] != NO_OP; i++) {
    if (scalar_is_float(lift_op(l, o.arg[i])->op.type))
      return NO_OP;
    o.arg[i] = lift_invariant(l, o.arg[i]);
    if (o.arg[i] == NO_OP)
      return NO_OP;
  }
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

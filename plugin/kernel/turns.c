/* Whether the lanes of a statement run together or take turns, and the test that spares those that
   keep a record their turns. */
#include "kernel/lowering.h"

#include "nest/record.h"

/* All lanes can store to one cell together only as the parts of a promoted reduction. */
static bool needs_turns(lowering *l, instance *in) {
  const statement *s = in->leaf->statement;
  const level *lanes = lower_lane_level(l);
  for (int at = 0; at < s->ops.count; at++) {
    const op *o = &s->ops.at[at];
    if (o->code != OP_STORE || memref_uses(l->nest, statement_ref(s, o), lanes->counter) ||
        (o->arg[0] != NO_OP && in->varies[o->arg[0]]))
      continue;
    if (statement_ref(s, o)->scattered)
      return true;
    cell c = cells_identify(l, in, at);
    const cell *promoted = cells_find_promoted(l, &c);
    if (!promoted || promoted->copy == NO_OP)
      return true;
  }
  return false;
}

/* In which lanes storing operation `at` would change the cell of `store`. */
static int changes_cell(lowering *l, instance *in, int at, const op *store) {
  kernel *k = l->k;
  const statement *s = in->leaf->statement;
  const op *o = &s->ops.at[at];
  if (record_is_old_value(l->nest, s, at, store))
    return kernel_not(k, kernel_true(k));
  bool keeps_old = o->code == OP_SELECT && (record_is_old_value(l->nest, s, o->arg[1], store) ||
                                            record_is_old_value(l->nest, s, o->arg[2], store));
  if (!keeps_old && at != store->arg[1] && scalar_is_float(o->type) && o->code != OP_SELECT)
    return kernel_true(k);
  if ((scalar_is_float(o->type) && !keeps_old) || o->code == OP_MIN || o->code == OP_MAX)
    return kernel_differ(k, body_value(l, in, at),
                         cells_load(l, in, (int)(store - s->ops.at), NO_OP));
  if (o->code != OP_SELECT)
    return kernel_true(k);
  int condition = body_value(l, in, o->arg[0]);
  return kernel_or(k, kernel_and(k, condition, changes_cell(l, in, o->arg[1], store)),
                   kernel_and(k, kernel_not(k, condition), changes_cell(l, in, o->arg[2], store)));
}

/* If no lane changes anything from the state before the vector, none does in its turn. */
static int breaks_record(lowering *l, const node *leaf, bool in_lanes) {
  kernel *k = l->k;
  instance in = body_begin(l, leaf, in_lanes);
  int breaks = kernel_not(k, kernel_true(k));
  EACH (o, leaf->statement->ops)
    if (o->code == OP_STORE)
      breaks = kernel_or(k, breaks,
                         o->guard != NO_OP ? body_value(l, &in, o->guard)
                                           : changes_cell(l, &in, o->arg[1], o));
  return kernel_any(k, breaks);
}

static void take_turns(lowering *l, const node *leaf, bool keeps_record) {
  level *lanes = lower_lane_level(l);
  for (int lane = 0; lane < lanes->lanes; lane++, lanes->offset++) {
    instance in = body_begin(l, leaf, false);
    /* Where the values keep rising, a predicted branch is quicker than a chain of choices. */
    if (keeps_record) {
      int breaks = breaks_record(l, leaf, false);
      cells_forget(l);
      kernel_if(l->k, breaks);
    }
    body_run(l, &in);
    if (keeps_record) {
      cells_forget(l);
      kernel_end_if(l->k);
    }
  }
  lanes->offset -= lanes->lanes;
}

void turns_take(lowering *l, const node *leaf) { take_turns(l, leaf, false); }

void turns_run(lowering *l, const node *leaf) {
  const level *lanes = lower_lane_level(l);
  instance in = body_instance(l, leaf);
  if (!lanes || (!leaf->serial && !needs_turns(l, &in))) {
    body_run(l, &in);
  } else if (leaf->serial && record_is_kept(l->nest, leaf->statement, lanes->counter)) {
    int breaks = breaks_record(l, leaf, true);
    cells_forget(l);
    kernel_if_rarely(l->k, breaks);
    take_turns(l, leaf, true);
    kernel_end_if(l->k);
  } else if (!leaf->serial || !prefix_run(l, leaf)) {
    turns_take(l, leaf);
  }
}

/* Loads and stores in the source. C++ passes small values by reference, as std::max does, and GCC
   has not yet brought them back into registers. */
#include "lift/source.h"

static origin find_origin(const source *s, int at, bool whole) {
  const source_op *o = &s->ops.at[at];
  if (o->op.code != OP_ADD || !o->pointer || (o->member_array && !whole))
    return (origin){at, 0, false};
  origin inner = find_origin(s, o->op.arg[0], whole);
  const op *added = &s->ops.at[o->op.arg[1]].op;
  if (added->code == OP_CONSTANT)
    inner.offset = (long)((unsigned long)inner.offset + added->value);
  else
    inner.moves = true;
  return inner;
}

origin source_origin(const source *s, int at) { return find_origin(s, at, false); }

origin source_whole_origin(const source *s, int at) { return find_origin(s, at, true); }

bool source_implies(const source *s, int guard, int weaker) {
  if (weaker == NO_OP || guard == weaker)
    return true;
  const op *o = guard == NO_OP ? NULL : &s->ops.at[guard].op;
  return o && o->code == OP_AND &&
         (source_implies(s, o->arg[0], weaker) || source_implies(s, o->arg[1], weaker));
}

/* The value of an earlier store to the address, or if `loads` count of a load; or NO_OP. */
static int last_access(const source *s, const source_op *model, scalar type, int address,
                       bool loads) {
  enum { FARTHEST = 400 };
  origin wanted = source_whole_origin(s, address);
  for (int at = s->ops.count - 1;
       at >= 0 && at >= s->ops.count - FARTHEST && (loads || !wanted.moves); at--) {
    const source_op *o = &s->ops.at[at];
    if (o->segment != s->segment)
      break;
    bool stores = o->op.code == OP_STORE;
    if ((!stores && (!loads || o->op.code != OP_LOAD)) ||
        facts_keep_apart(&o->facts, &model->facts))
      continue;
    origin target = source_whole_origin(s, o->op.arg[0]);
    bool is_near = target.root == wanted.root && !target.moves && !wanted.moves;
    if ((o->op.arg[0] == address || (is_near && target.offset == wanted.offset)) &&
        o->op.type == type && source_implies(s, s->guard, o->op.guard))
      return stores ? o->op.arg[1] : at;
    if (stores && (!is_near || (target.offset < wanted.offset + scalar_bytes(type) &&
                                wanted.offset < target.offset + scalar_bytes(o->op.type))))
      break;
  }
  return NO_OP;
}

int source_last_stored(const source *s, const source_op *model, scalar type, int address) {
  return last_access(s, model, type, source_current(s, address), false);
}

static int load_either(source *s, source_op model, scalar type, op choice) {
  int outer = s->guard;
  int values[2];
  for (int side = 0; side < 2; side++) {
    s->guard = outer;
    s->guard = source_both(
        s, outer, side ? source_apply(s, OP_NOT, T_BOOL, choice.arg[0], NO_OP) : choice.arg[0]);
    model.facts.object = s->ops.at[source_whole_origin(s, choice.arg[1 + side]).root].facts.object;
    int held = s->ops.at[choice.arg[1 + side]].holds - 1;
    values[side] = held != NO_OP && s->ops.at[held].op.type == type
                       ? held
                       : last_access(s, &model, type, choice.arg[1 + side], true);
    if (values[side] == NO_OP)
      values[side] = source_access(s, model, type, choice.arg[1 + side], NO_OP);
  }
  s->guard = outer;
  return source_select(s, choice.arg[0], values[0], values[1]);
}

int source_access(source *s, source_op model, scalar type, int address, int stored) {
  address = source_current(s, address);
  op computed = s->ops.at[address].op;
  if (stored == NO_OP && computed.code == OP_SELECT && s->ops.at[address].segment == s->segment)
    return load_either(s, model, type, computed);
  int value = stored == NO_OP ? source_last_stored(s, &model, type, address) : NO_OP;
  if (value != NO_OP)
    return value;
  int guard = s->guard;
  s->guard = stored == NO_OP ? source_guard_of_load(s, address) : guard;
  value = source_apply(s, stored == NO_OP ? OP_LOAD : OP_STORE, type, address, stored);
  s->guard = guard;
  source_op *made = &s->ops.at[value];
  made->facts = model.facts;
  made->safe = model.safe;
  made->may_overlap = model.may_overlap;
  made->exists = model.exists;
  made->record = model.record;
  return value;
}

/* Whether a load might read the variable at `address`, directly or through a pointer to it. */
static bool may_be_read(const source *s, int address) {
  EACH (o, s->ops) {
    bool keeps = o->op.code == OP_STORE || o->op.code == OP_CARRY;
    for (int i = o->op.code == OP_STORE; keeps && i < 2; i++)
      if (o->op.arg[i] != NO_OP && source_whole_origin(s, o->op.arg[i]).root == address)
        return true;
    int root = opcode_is_memory(o->op.code) ? source_whole_origin(s, o->op.arg[0]).root : NO_OP;
    opcode made_by = root == NO_OP ? OP_INPUT : s->ops.at[root].op.code;
    if ((root == address && o->op.code == OP_LOAD) ||
        (made_by != OP_INPUT && made_by != OP_LOAD && made_by != OP_CARRY))
      return true;
  }
  return false;
}

bool source_is_unread(const source *s, int address) {
  return s->ops.at[address].dies && !may_be_read(s, address);
}

bool source_is_live_store(const source *s, int at) {
  if (s->ops.at[at].op.code != OP_STORE)
    return false;
  return !source_is_unread(s, source_whole_origin(s, s->ops.at[at].op.arg[0]).root);
}

/* Stores for the sake of a loop's test, as in `i < std::min(a, b)`, would make it a part of the
 * body.
 */
void source_end_life(source *s, int address) {
  s->ops.at[address].dies = true;
  if (s->loop == TOP_LEVEL || s->loops.at[s->loop].test != NO_OP ||
      s->segment != s->loops.at[s->loop].first_segment || may_be_read(s, address))
    return;
  for (int at = s->loops.at[s->loop].first_op; at < s->ops.count; at++) {
    op *o = &s->ops.at[at].op;
    if (o->code == OP_STORE && source_whole_origin(s, o->arg[0]).root == address &&
        source_implies(s, o->guard, s->guard))
      *o = op_leaf(OP_CONSTANT, T_BOOL, 0);
  }
}

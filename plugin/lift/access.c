/* Loads and stores in the source. C++ passes small values by reference, as std::max does, and GCC
   has not yet brought them back into registers. */
#include "lift/source.h"

origin source_origin(const source *s, int at) {
  const source_op *o = &s->ops.at[at];
  if (o->op.code != OP_ADD || !o->pointer || o->member_array)
    return (origin){at, 0, false};
  origin inner = source_origin(s, o->op.arg[0]);
  const op *added = &s->ops.at[o->op.arg[1]].op;
  if (added->code == OP_CONSTANT)
    inner.offset = (long)((unsigned long)inner.offset + added->value);
  else
    inner.moves = true;
  return inner;
}

bool source_implies(const source *s, int guard, int weaker) {
  if (weaker == NO_OP || guard == weaker)
    return true;
  const op *o = guard == NO_OP ? NULL : &s->ops.at[guard].op;
  return o && o->code == OP_AND &&
         (source_implies(s, o->arg[0], weaker) || source_implies(s, o->arg[1], weaker));
}

static int last_stored(const source *s, const source_op *model, scalar type, int address) {
  enum { FARTHEST = 400 };
  origin wanted = source_origin(s, address);
  for (int at = s->ops.count - 1; at >= 0 && at >= s->ops.count - FARTHEST && !wanted.moves; at--) {
    const source_op *o = &s->ops.at[at];
    if (o->segment != s->segment)
      break;
    if (o->op.code != OP_STORE || facts_keep_apart(&o->facts, &model->facts))
      continue;
    origin target = source_origin(s, o->op.arg[0]);
    if (target.root != wanted.root || target.moves)
      break;
    if (target.offset == wanted.offset && o->op.type == type &&
        source_implies(s, s->guard, o->op.guard))
      return o->op.arg[1];
    if (target.offset < wanted.offset + scalar_bytes(type) &&
        wanted.offset < target.offset + scalar_bytes(o->op.type))
      break;
  }
  return NO_OP;
}

static int load_either(source *s, source_op model, scalar type, op choice) {
  int outer = s->guard;
  int values[2];
  for (int side = 0; side < 2; side++) {
    s->guard = outer;
    s->guard = source_both(
        s, outer, side ? source_apply(s, OP_NOT, T_BOOL, choice.arg[0], NO_OP) : choice.arg[0]);
    model.facts.object = s->ops.at[source_origin(s, choice.arg[1 + side]).root].facts.object;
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
  int value = stored == NO_OP ? last_stored(s, &model, type, address) : NO_OP;
  if (value != NO_OP)
    return value;
  int guard = s->guard;
  s->guard = stored == NO_OP ? source_guard_of_load(s, address) : guard;
  value = source_apply(s, stored == NO_OP ? OP_LOAD : OP_STORE, type, address, stored);
  s->guard = guard;
  source_op *made = &s->ops.at[value];
  made->facts = model.facts;
  made->safe = model.safe;
  made->record = model.record;
  return value;
}

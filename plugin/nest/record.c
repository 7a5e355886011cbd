#include "nest/record.h"

bool record_is_old_value(const nest *n, const statement *s, int at, const op *store) {
  const op *o = &s->ops.at[at];
  return o->code == OP_LOAD && o->type == store->type &&
         memref_same_cell(n, statement_ref(s, o), statement_ref(s, store));
}

static bool chooses(const op *o) {
  return o->code == OP_SELECT || o->code == OP_MIN || o->code == OP_MAX;
}

/* For each operation, whether it follows from a cell that the statement stores to. */
static bool *find_followers(nest *n, const statement *s) {
  bool *follows = NEW_ARRAY(n->arena, bool, s->ops.count);
  for (int at = 0; at < s->ops.count; at++) {
    EACH (store, s->ops)
      follows[at] |= store->code == OP_STORE && record_is_old_value(n, s, at, store);
    follows[at] |= op_reads_marked(&s->ops.at[at], follows);
  }
  return follows;
}

/* Whether a value is one of those on offer, and not computed from a record. */
static bool is_chosen(const statement *s, const bool *follows, int at) {
  const op *o = &s->ops.at[at];
  if (!follows[at] || o->code == OP_LOAD)
    return true;
  int first = o->code == OP_SELECT;
  return chooses(o) && is_chosen(s, follows, o->arg[first]) &&
         is_chosen(s, follows, o->arg[first + 1]);
}

static bool is_harmless_when_stale(const statement *s, const op *o, bool varies) {
  const op *arguments[OP_ARGUMENTS];
  ops_arguments(s->ops.at, o, arguments);
  if (o->code == OP_LOAD)
    return o->guard == NO_OP && !varies;
  return chooses(o) || opcode_is_comparison(o->code) || !op_can_trap(o, arguments);
}

bool record_is_kept(nest *n, const statement *s, int counter) {
  enum { MOST_OPERATIONS = 60 };
  if (s->ops.count > MOST_OPERATIONS)
    return false;
  const bool *follows = find_followers(n, s);
  const unsigned *varies = statement_variance(n, s, &(variable_list){&counter, 1, 1});
  bool compares = false;
  for (int at = 0; at < s->ops.count; at++) {
    const op *o = &s->ops.at[at];
    if (o->code == OP_STORE) {
      bool by_choice = o->guard != NO_OP ? follows[o->guard] : chooses(&s->ops.at[o->arg[1]]);
      if (o->arg[0] != NO_OP || memref_uses(n, statement_ref(s, o), counter) || !by_choice ||
          !follows[o->guard != NO_OP ? o->guard : o->arg[1]] || !is_chosen(s, follows, o->arg[1]))
        return false;
    } else if (o->code == OP_CALL || (follows[at] && !is_harmless_when_stale(s, o, varies[at]))) {
      return false;
    }
    compares |= follows[at] && (o->code == OP_MIN || o->code == OP_MAX || o->code == OP_LESS ||
                                o->code == OP_LESS_EQUAL);
  }
  return compares;
}

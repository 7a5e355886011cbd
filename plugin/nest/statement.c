#include "nest/statement.h"

statement *statement_derive(nest *n, const statement *s) {
  statement *copy = arena_copy(n->arena, s, sizeof *s);
  copy->id = copy->lineage = n->statement_count++;
  copy->expects = 0;
  return copy;
}

statement *statement_empty_like(nest *n, const statement *s) {
  return statement_derive(
      n, &(statement){
             .line = s->line, .domain = s->domain, .thin = s->thin, .skippable = s->skippable});
}

statement *statement_restrict(nest *n, const statement *s, const domain *conditions) {
  statement *copy = statement_derive(n, s);
  copy->domain = domain_meet(n->arena, &s->domain, conditions);
  copy->lineage = s->lineage;
  return copy;
}

statement *statement_substitute(nest *n, const statement *s, int variable, affine value) {
  statement *copy = statement_derive(n, s);
  copy->domain = nest_substitute_domain(n, &s->domain, variable, value);
  CLONE_LIST(n->arena, copy->indices);
  EACH (e, copy->indices)
    *e = nest_substitute(n, *e, variable, value);
  CLONE_LIST(n->arena, copy->refs);
  EACH (ref, copy->refs)
    *ref = memref_substitute(n, ref, variable, value);
  return copy;
}

int statement_append(nest *n, statement *to, op o) {
  PUSH(n->arena, to->ops, o);
  return to->ops.count - 1;
}

int statement_append_access(nest *n, statement *to, op o, memref ref) {
  o.value = to->refs.count;
  PUSH(n->arena, to->refs, ref);
  return statement_append(n, to, o);
}

void statement_transplant(nest *n, statement *to, const statement *from, int at, int *numbers) {
  op o = op_renumber(from->ops.at[at], numbers);
  if (o.code == OP_INDEX) {
    PUSH(n->arena, to->indices, from->indices.at[o.value]);
    o.value = to->indices.count - 1;
  }
  numbers[at] = opcode_is_memory(o.code) ? statement_append_access(n, to, o, from->refs.at[o.value])
                                         : statement_append(n, to, o);
}

statement *statement_join(nest *n, const statement_list *parts) {
  statement *whole = statement_empty_like(n, parts->at[0]);
  EACH (part, *parts) {
    int *numbers = NEW_ARRAY(n->arena, int, (*part)->ops.count);
    for (int at = 0; at < (*part)->ops.count; at++)
      statement_transplant(n, whole, *part, at, numbers);
  }
  return whole;
}

void statement_mark_operands(const statement *s, bool *marks) {
  for (int at = s->ops.count - 1; at >= 0; at--)
    for (int i = 0; marks[at] && i < OP_OPERANDS; i++)
      if (op_operand(&s->ops.at[at], i) != NO_OP)
        marks[op_operand(&s->ops.at[at], i)] = true;
}

bool *statement_operands_of(nest *n, const statement *s, int at) {
  bool *marks = NEW_ARRAY(n->arena, bool, s->ops.count);
  marks[at] = true;
  statement_mark_operands(s, marks);
  return marks;
}

bool statement_reads_data(nest *n, const statement *s, int at) {
  const bool *read = statement_operands_of(n, s, at);
  for (; at >= 0; at--)
    if (read[at] && s->ops.at[at].code == OP_LOAD)
      return true;
  return false;
}

statement *statement_slice(nest *n, const statement *s, const bool *roots) {
  bool *needed = arena_copy(n->arena, roots, s->ops.count * sizeof *roots);
  statement_mark_operands(s, needed);
  statement *slice = statement_empty_like(n, s);
  int *numbers = NEW_ARRAY(n->arena, int, s->ops.count);
  for (int at = 0; at < s->ops.count; at++)
    if (needed[at])
      statement_transplant(n, slice, s, at, numbers);
  return slice;
}

statement *statement_free_load(nest *n, const statement *s, int at) {
  statement *freed = statement_derive(n, s);
  CLONE_LIST(n->arena, freed->ops);
  CLONE_LIST(n->arena, freed->refs);
  freed->ops.at[at].guard = NO_OP;
  freed->refs.at[s->ops.at[at].value].conditions.count = 0;
  return freed;
}

statement *statement_prune(nest *n, const statement *s) {
  bool *stores = NEW_ARRAY(n->arena, bool, s->ops.count);
  for (int at = 0; at < s->ops.count; at++)
    stores[at] = s->ops.at[at].code == OP_STORE;
  return statement_slice(n, s, stores);
}

const memref *statement_ref(const statement *s, const op *o) { return &s->refs.at[o->value]; }

bool statement_same_access(const nest *n, const statement *s, const op *access, const op *other) {
  return opcode_is_memory(other->code) && access->type == other->type &&
         access->arg[0] == other->arg[0] &&
         memref_same_cell(n, statement_ref(s, access), statement_ref(s, other));
}

int *statement_readers(nest *n, const statement *s) {
  int *readers = NEW_ARRAY(n->arena, int, s->ops.count);
  EACH (o, s->ops)
    for (int i = 0; i < OP_OPERANDS; i++)
      if (op_operand(o, i) != NO_OP)
        readers[op_operand(o, i)]++;
  return readers;
}

bool statement_sums_narrow_integers(const statement *s) {
  bool sums = false;
  EACH (o, s->ops) {
    if (!opcode_is_memory(o->code))
      continue;
    const memref *ref = statement_ref(s, o);
    bool adds = ref->reduces && ref->reduction == OP_ADD;
    if (!scalar_is_integer(o->type) || ref->scattered ||
        (!adds && (o->code == OP_STORE || scalar_bytes(o->type) > 2)))
      return false;
    sums |= adds;
  }
  return sums;
}

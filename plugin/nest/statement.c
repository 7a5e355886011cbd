#include "nest/statement.h"

#include <stdlib.h>
#include <string.h>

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

static domain substitute_domain(nest *n, const domain *d, int variable, affine value) {
  domain result = {0};
  EACH (condition, *d)
    domain_require(n->arena, &result, nest_substitute(n, *condition, variable, value));
  return result;
}

memref memref_substitute(nest *n, const memref *ref, int variable, affine value) {
  memref copy = *ref;
  copy.conditions = substitute_domain(n, &ref->conditions, variable, value);
  CLONE_LIST(n->arena, copy.iterations);
  EACH (iteration, copy.iterations)
    iteration->value = nest_substitute(n, iteration->value, variable, value);
  if (!memref_uses(n, ref, variable))
    return copy;
  int rank = n->arrays.at[ref->array].rank;
  affine *subscripts = NEW_ARRAY(n->arena, affine, rank);
  for (int d = 0; d < rank; d++)
    subscripts[d] = nest_substitute(n, ref->subscripts[d], variable, value);
  copy.subscripts = subscripts;
  return copy;
}

statement *statement_substitute(nest *n, const statement *s, int variable, affine value) {
  statement *copy = statement_derive(n, s);
  copy->domain = substitute_domain(n, &s->domain, variable, value);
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

/* Copies operation `at` of `from`; `numbers` maps those copied so far to their new places. */
static void transplant(nest *n, statement *to, const statement *from, int at, int *numbers) {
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
      transplant(n, whole, *part, at, numbers);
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
      transplant(n, slice, s, at, numbers);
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

scalar local_type(scalar type) { return type == T_BOOL ? T_I32 : type; }

memref memref_private(nest *n, int local, const variable_list *counters, int line) {
  affine *subscripts = NEW_ARRAY(n->arena, affine, counters->count);
  for (int d = 0; d < counters->count; d++)
    subscripts[d] = affine_variable(counters->at[d]);
  return (memref){.array = local, .line = line, .subscripts = subscripts};
}

typedef struct {
  nest *nest;
  const statement *whole;
  const variable_list *counters;
  statement *first, *second;
  int *in_first, *in_second;
} separation;

/* Whether the second part can compute a value again, at no risk and little cost. */
static bool is_repeatable(const separation *p, int at, int depth) {
  const op *o = &p->whole->ops.at[at];
  if (o->code == OP_LOAD ? p->nest->arrays.at[statement_ref(p->whole, o)->array].written
                         : o->code == OP_CALL || scalar_is_float(o->type))
    return o->code == OP_CONSTANT || o->code == OP_INVARIANT;
  for (int i = 0; i < OP_OPERANDS; i++)
    if (op_operand(o, i) != NO_OP && (!depth || !is_repeatable(p, op_operand(o, i), depth - 1)))
      return false;
  return true;
}

static int pass_in_local(separation *p, int at) {
  nest *n = p->nest;
  scalar type = p->whole->ops.at[at].type;
  scalar stored = local_type(type);
  int local = nest_add_local(n, "temporary", stored, p->counters->count);
  memref cell = memref_private(n, local, p->counters, p->whole->line);
  int value = p->in_first[at];
  if (stored != type)
    value = statement_append(n, p->first, op_make(OP_CONVERT, stored, value, NO_OP, NO_OP));
  statement_append_access(n, p->first, op_make(OP_STORE, stored, NO_OP, value, NO_OP), cell);
  value = statement_append_access(n, p->second, op_leaf(OP_LOAD, stored, 0), cell);
  if (stored == type)
    return value;
  int zero = statement_append(n, p->second, op_leaf(OP_CONSTANT, stored, 0));
  return statement_append(n, p->second, op_make(OP_NOT_EQUAL, T_BOOL, value, zero, NO_OP));
}

static void bring_operands(separation *p, int at) {
  enum { REPEATED_DEPTH = 4 };
  for (int i = 0; i < OP_OPERANDS; i++) {
    int operand = op_operand(&p->whole->ops.at[at], i);
    if (operand == NO_OP || p->in_second[operand] != NO_OP)
      continue;
    if (p->whole->ops.at[operand].code == OP_PAIR || is_repeatable(p, operand, REPEATED_DEPTH))
      bring_operands(p, operand);
    else
      p->in_second[operand] = pass_in_local(p, operand);
  }
  transplant(p->nest, p->second, p->whole, at, p->in_second);
}

void statement_separate(nest *n, const statement *s, const bool *later,
                        const variable_list *counters, const statement **first,
                        const statement **second) {
  separation p = {n,
                  s,
                  counters,
                  statement_empty_like(n, s),
                  statement_empty_like(n, s),
                  NEW_ARRAY(n->arena, int, s->ops.count),
                  NEW_ARRAY(n->arena, int, s->ops.count)};
  for (int at = 0; at < s->ops.count; at++) {
    p.in_second[at] = NO_OP;
    if (later[at])
      bring_operands(&p, at);
    else
      transplant(n, p.first, s, at, p.in_first);
  }
  *first = statement_prune(n, p.first);
  *second = p.second;
}

const memref *statement_ref(const statement *s, const op *o) { return &s->refs.at[o->value]; }

bool memref_uses(const nest *n, const memref *ref, int variable) {
  for (int d = 0; d < n->arrays.at[ref->array].rank; d++)
    if (nest_uses(n, &ref->subscripts[d], variable))
      return true;
  return false;
}

bool memref_advances(const nest *n, const memref *ref, int counter) {
  for (int d = 0; d < n->arrays.at[ref->array].rank; d++)
    if (nest_pace(n, &ref->subscripts[d], counter) != 0)
      return true;
  return false;
}

bool memref_same_cell(const nest *n, const memref *a, const memref *b) {
  return !a->scattered && !b->scattered && memref_same_subscripts(n, a, b);
}

bool memref_same_subscripts(const nest *n, const memref *a, const memref *b) {
  if (a->array != b->array)
    return false;
  for (int d = 0; d < n->arrays.at[a->array].rank; d++)
    if (!affine_equal(&a->subscripts[d], &b->subscripts[d]))
      return false;
  return true;
}

bool statement_same_access(const nest *n, const statement *s, const op *access, const op *other) {
  return opcode_is_memory(other->code) && access->type == other->type &&
         access->arg[0] == other->arg[0] &&
         memref_same_cell(n, statement_ref(s, access), statement_ref(s, other));
}

bool statement_accesses_differ(const nest *n, const statement *s, const op *a, const op *b) {
  const memref *x = statement_ref(s, a);
  const memref *y = statement_ref(s, b);
  const nest_array *array = &n->arrays.at[x->array];
  for (int d = 0; d < array->rank && !x->scattered && !y->scattered; d++) {
    long gap = y->subscripts[d].constant - x->subscripts[d].constant;
    bool in_bytes = !d && array->kind != ARRAY_LOCAL;
    if (affine_same_terms(&x->subscripts[d], &y->subscripts[d]) &&
        labs(gap) >= (in_bytes ? scalar_bytes((gap > 0 ? a : b)->type) : 1))
      return true;
  }
  return false;
}

bool memref_same_row(const nest *n, const memref *a, const memref *b) {
  bool same = a->array == b->array && affine_same_terms(a->subscripts, b->subscripts);
  for (int d = 1; same && d < n->arrays.at[a->array].rank; d++)
    same = affine_equal(&a->subscripts[d], &b->subscripts[d]);
  return same;
}

bool statement_offset_varies(nest *n, const statement *s, const op *access, int counter) {
  return access->arg[0] != NO_OP &&
         statement_variance(n, s, &(variable_list){&counter, 1, 1})[access->arg[0]];
}

bool statement_address_varies(nest *n, const statement *s, const op *access, int counter) {
  return memref_uses(n, statement_ref(s, access), counter) ||
         statement_offset_varies(n, s, access, counter);
}

bool memref_step(const nest *n, const memref *ref, int counter, long *bytes) {
  const nest_array *array = &n->arrays.at[ref->array];
  *bytes = 0;
  for (int d = 0; d < array->rank; d++) {
    if (!nest_uses(n, &ref->subscripts[d], counter))
      continue;
    const array_stride *stride = &array->strides[d];
    long factor = affine_factor(&ref->subscripts[d], counter);
    if (nest_uses_in_floor(n, &ref->subscripts[d], counter))
      return false;
    if (array->kind == ARRAY_LOCAL)
      *bytes = factor * scalar_bytes(array->type);
    else if (!stride->bytes || stride->invariant != NO_OP)
      return false;
    else
      *bytes += factor * stride->bytes;
  }
  return true;
}

unsigned *statement_variance(nest *n, const statement *s, const variable_list *counters) {
  unsigned *bits = NEW_ARRAY(n->arena, unsigned, s->ops.count);
  for (int at = 0; at < s->ops.count; at++) {
    const op *o = &s->ops.at[at];
    for (int i = 0; i < OP_OPERANDS; i++)
      if (op_operand(o, i) != NO_OP)
        bits[at] |= bits[op_operand(o, i)];
    for (int c = 0; c < counters->count; c++)
      if (o->code == OP_INDEX
              ? nest_uses(n, &s->indices.at[o->value], counters->at[c])
              : opcode_is_memory(o->code) && memref_uses(n, statement_ref(s, o), counters->at[c]))
        bits[at] |= 1U << c;
  }
  return bits;
}

int *statement_readers(nest *n, const statement *s) {
  int *readers = NEW_ARRAY(n->arena, int, s->ops.count);
  EACH (o, s->ops)
    for (int i = 0; i < OP_OPERANDS; i++)
      if (op_operand(o, i) != NO_OP)
        readers[op_operand(o, i)]++;
  return readers;
}

bool statement_is_address_step(const nest *n, const statement *s, int at) {
  const op *o = &s->ops.at[at];
  if (o->guard != NO_OP)
    return false;
  if (o->code == OP_LOAD)
    return !n->arrays.at[statement_ref(s, o)->array].written;
  return o->code == OP_INDEX || (o->type >= T_I64 && o->type <= T_U64 &&
                                 (o->code == OP_ADD || o->code == OP_MULTIPLY ||
                                  (o->code == OP_CONVERT && s->ops.at[o->arg[0]].type != T_BOOL)));
}

bool *statement_vector_ops(nest *n, const statement *s, int counter) {
  const unsigned *varies = statement_variance(n, s, &(variable_list){&counter, 1, 1});
  bool *as_vector = NEW_ARRAY(n->arena, bool, s->ops.count);
  bool *in_address = NEW_ARRAY(n->arena, bool, s->ops.count);
  for (int at = s->ops.count - 1; at >= 0; at--) {
    const op *o = &s->ops.at[at];
    as_vector[at] |=
        o->code == OP_STORE || (in_address[at] && !statement_is_address_step(n, s, at));
    for (int i = 0; i < OP_OPERANDS; i++) {
      int operand = op_operand(o, i);
      if (operand == NO_OP)
        continue;
      bool is_address = i == 0 && opcode_is_memory(o->code);
      as_vector[operand] |= as_vector[at] && !is_address;
      in_address[operand] |=
          (as_vector[at] && is_address) || (in_address[at] && statement_is_address_step(n, s, at));
    }
    as_vector[at] &= varies[at] != 0;
  }
  return as_vector;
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

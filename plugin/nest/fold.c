#include "nest/fold.h"

#include "nest/narrow.h"
#include "nest/statement.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  nest *nest;
  folding *away;
  op_graph graph;
  statement *folded;
  LIST(affine) forms; /* of the graph's operations, modulo their width; broken if there is none */
  LIST(int) stores;
} folder;

static const affine no_form = {.broken = true};

static const op *op_at(const folder *f, int at) { return &f->graph.ops.at[at]; }

static affine form_of_op(folder *f, const op *o) {
  nest *n = f->nest;
  if (!scalar_is_integer(o->type))
    return no_form;
  affine a = o->arg[0] == NO_OP ? no_form : f->forms.at[o->arg[0]];
  affine b = o->arg[1] == NO_OP ? no_form : f->forms.at[o->arg[1]];
  switch (o->code) {
  case OP_CONSTANT:
    return affine_constant(scalar_wrap(scalar_integer(scalar_bytes(o->type), true), o->value));
  case OP_INDEX:
    return f->folded->indices.at[o->value];
  case OP_INVARIANT:
    return f->away ? affine_variable(nest_parameter(n, (int)o->value)) : no_form;
  case OP_ADD:
  case OP_SUBTRACT:
    return affine_add(a, o->code == OP_ADD ? 1 : -1, b);
  case OP_NEGATE:
    return affine_scale(a, -1);
  case OP_MULTIPLY:
    return b.broken || b.count ? no_form : affine_scale(a, b.constant);
  case OP_CONVERT:
    return scalar_bytes(o->type) <= scalar_bytes(op_at(f, o->arg[0])->type) ? a : no_form;
  default:
    return no_form;
  }
}

static int add(folder *f, op o) {
  int at = graph_add(&f->graph, o);
  while (f->forms.count < f->graph.ops.count)
    PUSH(f->nest->arena, f->forms, form_of_op(f, op_at(f, f->forms.count)));
  return at;
}

static int add_constant(folder *f, scalar type, long value) {
  return add(f,
             op_leaf(OP_CONSTANT, type, scalar_is_float(type) ? value : scalar_wrap(type, value)));
}

static int add_index(folder *f, scalar type, affine e) {
  if (!e.count)
    return add_constant(f, type, e.constant);
  int number = 0;
  while (number < f->folded->indices.count && !affine_equal(&f->folded->indices.at[number], &e))
    number++;
  if (number == f->folded->indices.count)
    PUSH(f->nest->arena, f->folded->indices, e);
  return add(f, op_leaf(OP_INDEX, type, number));
}

static void owe_between(folder *f, affine e, long low, long high) {
  domain_require(f->nest->arena, &f->away->in_range, affine_offset(e, -low));
  domain_require(f->nest->arena, &f->away->in_range, affine_subtract(affine_constant(high), e));
}

static void owe_range(folder *f, int at) {
  const nest *n = f->nest;
  scalar type = op_at(f, at)->type;
  affine e = f->forms.at[at];
  if (scalar_bytes(type) < (int)sizeof(long))
    owe_between(f, e, scalar_lowest(type), scalar_highest(type));
  else if (!scalar_is_signed(type))
    domain_require(n->arena, &f->away->in_range, e);
  for (int i = 0; i < e.count; i++) {
    const nest_variable *v = &n->variables.at[e.variable[i]];
    if (v->kind == VARIABLE_PARAMETER &&
        scalar_bytes(n->invariants.ops.at[v->invariant].type) == sizeof(long))
      owe_between(f, affine_variable(e.variable[i]), -LARGEST_PARAMETER, LARGEST_PARAMETER);
  }
}

/* Whether `e` is positive over most of the counter's range. */
static bool holds_in_middle(const folder *f, affine e) {
  const double margin = 0.35;
  return labs(affine_factor(&e, f->away->counter)) == 1 &&
         !nest_uses_in_floor(f->nest, &e, f->away->counter) &&
         shape_value(f->nest, f->away->middle, &e) >=
             margin * shape_extent(f->away->middle, f->away->counter);
}

static bool is_implied(const folder *f, affine condition) {
  return !condition.broken && solver_implies(f->nest, &f->folded->domain, condition);
}

/* Whether a decision may rest on a condition. */
static bool is_granted(folder *f, affine condition) {
  if (condition.broken)
    return false;
  if (f->away->middle)
    return holds_in_middle(f, condition);
  if (is_implied(f, condition))
    return true;
  if (!is_implied(f, affine_complement(condition)))
    PUSH(f->nest->arena, f->away->open, condition);
  return false;
}

static int decided(folder *f, const op *o, const affine *conditions, int count, int result) {
  for (int i = 0; i < count; i++)
    domain_require(f->nest->arena, &f->away->interior, conditions[i]);
  owe_range(f, o->arg[0]);
  owe_range(f, o->arg[1]);
  return result;
}

/* Programs test both ends of a range at once by letting an unsigned index wrap. */
static bool may_wrap(folder *f, int at) {
  const affine *e = &f->forms.at[at];
  return !f->away->middle && !scalar_is_signed(op_at(f, at)->type) &&
         !nest_is_invariant(f->nest, e) && !is_granted(f, *e);
}

static int decide_order(folder *f, const op *o) {
  affine gap = affine_subtract(f->forms.at[o->arg[1]], f->forms.at[o->arg[0]]);
  if (gap.broken || may_wrap(f, o->arg[0]) || may_wrap(f, o->arg[1]))
    return NO_OP;
  bool picks = o->code == OP_MIN || o->code == OP_MAX;
  for (int sign = 1; sign >= -1; sign -= 2) {
    bool ties_agree = picks || o->code == (sign > 0 ? OP_LESS_EQUAL : OP_LESS);
    affine ordered = affine_offset(affine_scale(gap, sign), ties_agree ? 0 : -1);
    bool truth = o->code == OP_NOT_EQUAL || (o->code != OP_EQUAL && sign > 0);
    if (is_granted(f, ordered))
      return decided(f, o, &ordered, 1,
                     picks ? o->arg[(sign > 0) == (o->code == OP_MAX)]
                           : add_constant(f, T_BOOL, truth));
  }
  bool ties = !f->away->middle && is_implied(f, gap) && is_implied(f, affine_scale(gap, -1));
  return ties ? decided(f, o, NULL, 0, add_constant(f, T_BOOL, o->code == OP_EQUAL)) : NO_OP;
}

static int decide_remainder(folder *f, const op *o) {
  affine dividend = f->forms.at[o->arg[0]];
  affine divisor = f->forms.at[o->arg[1]];
  if (!f->away->middle && !is_implied(f, affine_subtract(affine_scale(divisor, 2), dividend)))
    return NO_OP;
  for (long turns = 0; turns <= 1; turns++) {
    affine rest = affine_add(dividend, -turns, divisor);
    affine ends[] = {rest, affine_offset(affine_subtract(divisor, rest), -1)};
    if (is_granted(f, ends[0]) && is_granted(f, ends[1]))
      return decided(f, o, ends, 2, add_index(f, o->type, rest));
  }
  return NO_OP;
}

static int decide(folder *f, const op *o) {
  if (o->code == OP_REMAINDER)
    return decide_remainder(f, o);
  if (o->code == OP_MIN || o->code == OP_MAX || opcode_is_comparison(o->code))
    return decide_order(f, o);
  if (o->code != OP_CONVERT || !scalar_is_integer(o->type) || f->forms.at[o->arg[0]].broken ||
      scalar_bytes(op_at(f, o->arg[0])->type) != sizeof(int) ||
      scalar_bytes(o->type) != sizeof(long))
    return NO_OP;
  owe_range(f, o->arg[0]);
  return add_index(f, o->type, f->forms.at[o->arg[0]]);
}

/* Moves the affine terms of an offset into `bytes`, and gives the rest, or NO_OP. */
static int take_affine_terms(folder *f, int at, affine *bytes) {
  op o = *op_at(f, at);
  if (!f->forms.at[at].broken) {
    *bytes = affine_add(*bytes, 1, f->forms.at[at]);
    return NO_OP;
  }
  if (o.code != OP_ADD)
    return at;
  o.arg[0] = take_affine_terms(f, o.arg[0], bytes);
  o.arg[1] = take_affine_terms(f, o.arg[1], bytes);
  return o.arg[0] == NO_OP ? o.arg[1] : o.arg[1] == NO_OP ? o.arg[0] : add(f, o);
}

/* Only dependence tests care how an address is split. They ignore arrays that are not written, and
   the subscripts of a reference that stays scattered. */
static void straighten(folder *f, op *o, memref *ref) {
  const nest_array *array = &f->nest->arrays.at[ref->array];
  if (!ref->scattered || o->code == OP_STORE || (array->written && array->kind != ARRAY_MEMORY))
    return;
  affine *subscripts =
      arena_copy(f->nest->arena, ref->subscripts, array->rank * sizeof *subscripts);
  int rest = take_affine_terms(f, o->arg[0], &subscripts[0]);
  if (subscripts[0].broken || (rest == NO_OP && array->kind == ARRAY_ROWS))
    return;
  o->arg[0] = rest == NO_OP && array->written ? add_constant(f, T_I64, 0) : rest;
  ref->scattered = o->arg[0] != NO_OP;
  ref->subscripts = subscripts;
}

static int table_entry(folder *f, const op *load, const memref *ref) {
  const nest_array *array = &f->nest->arrays.at[ref->array];
  long at = 0;
  for (int d = 0; d < array->rank; d++) {
    if (ref->subscripts[d].count || array->strides[d].invariant != NO_OP)
      return NO_OP;
    at += ref->subscripts[d].constant * array->strides[d].bytes;
  }
  if (ref->scattered || at < 0 || at + scalar_bytes(load->type) > array->contents.count)
    return NO_OP;
  long bits = 0;
  float single = 0;
  memcpy(load->type == T_F32 ? (void *)&single : &bits, array->contents.at + at,
         scalar_bytes(load->type));
  return add_constant(f, load->type, load->type == T_F32 ? scalar_from_double(single) : bits);
}

static int stored_value(const folder *f, const op *load, const memref *ref) {
  for (int i = f->stores.count - 1; i >= 0; i--) {
    const op *store = op_at(f, f->stores.at[i]);
    const memref *target = statement_ref(f->folded, store);
    if (target->array != ref->array ||
        memref_differs(f->nest, target, store->type, ref, load->type))
      continue;
    bool same = store->guard == NO_OP && memref_same_cell(f->nest, target, ref);
    return same && f->nest->arrays.at[ref->array].kind == ARRAY_LOCAL && store->type == load->type
               ? store->arg[1]
               : NO_OP;
  }
  return NO_OP;
}

/* Loads of one cell of an array that nothing writes share their reference, and so become one. */
static int number_of_ref(folder *f, const memref *ref) {
  EACH (known, f->folded->refs)
    if (!f->nest->arrays.at[ref->array].written && known->scattered == ref->scattered &&
        !known->conditions.count && memref_same_subscripts(f->nest, known, ref))
      return (int)(known - f->folded->refs.at);
  PUSH(f->nest->arena, f->folded->refs, *ref);
  return f->folded->refs.count - 1;
}

static bool stores_what_is_there(const folder *f, const op *store, const memref *ref) {
  const op *value = op_at(f, store->arg[1]);
  if (value->code != OP_LOAD || !memref_same_cell(f->nest, statement_ref(f->folded, value), ref))
    return false;
  EACH (other, f->stores)
    if (*other > store->arg[1] && statement_ref(f->folded, op_at(f, *other))->array == ref->array)
      return false;
  return true;
}

static int fold_access(folder *f, op o, memref ref) {
  if (o.code == OP_STORE && f->away && !f->away->middle && stores_what_is_there(f, &o, &ref))
    return o.arg[1];
  straighten(f, &o, &ref);
  int known = o.code == OP_STORE ? NO_OP : table_entry(f, &o, &ref);
  if (known == NO_OP && o.code == OP_LOAD)
    known = stored_value(f, &o, &ref);
  int old = o.code == OP_STORE && o.guard != NO_OP ? stored_value(f, &o, &ref) : NO_OP;
  if (old != NO_OP) {
    o.arg[1] = add(f, op_make(OP_SELECT, o.type, o.guard, o.arg[1], old));
    o.guard = NO_OP;
    ref.conditions.count = 0;
    ref.reduces = false;
  }
  if (known != NO_OP) {
    /* Updates that have been joined no longer stand alone. */
    EACH (other, f->folded->refs)
      other->reduces &= other->array != ref.array;
    return known;
  }
  EACH (store, f->stores)
    ref.reduces &= statement_ref(f->folded, op_at(f, *store))->array != ref.array ||
                   statement_ref(f->folded, op_at(f, *store))->reduces;
  o.value = number_of_ref(f, &ref);
  int at = add(f, o);
  if (o.code == OP_STORE)
    PUSH(f->nest->arena, f->stores, at);
  return at;
}

static int fold_op(folder *f, const statement *s, op o) {
  if (o.guard != NO_OP && op_at(f, o.guard)->code == OP_CONSTANT && !op_at(f, o.guard)->value)
    return add_constant(f, o.type, 0);
  if (o.code == OP_INDEX)
    return add_index(f, o.type, s->indices.at[o.value]);
  if (opcode_is_memory(o.code))
    return fold_access(f, o, *statement_ref(s, &o));
  int known = f->away && opcode_is_arithmetic(o.code) ? decide(f, &o) : NO_OP;
  return known == NO_OP ? add(f, o) : known;
}

statement *statement_fold(nest *n, const statement *s, folding *away) {
  folder f = {n, away, {.arena = n->arena}, statement_empty_like(n, s), {0}, {0}};
  int *numbers = NEW_ARRAY(n->arena, int, s->ops.count);
  for (int at = 0; at < s->ops.count; at++)
    numbers[at] = fold_op(&f, s, op_renumber(s->ops.at[at], numbers));
  f.folded->ops = f.graph.ops;
  return statement_prune(n, f.folded);
}

bool fold_assume_in_range(nest *n, const node *leaf, const folding *away, domain *assumed) {
  EACH (condition, away->in_range) {
    if (solver_implies(n, &leaf->statement->domain, *condition))
      continue;
    affine whole = tree_for_all(n, *condition, leaf, NULL);
    if (whole.broken)
      return false;
    domain_require(n->arena, assumed, whole);
  }
  return true;
}

#include "kernel/kernel.h"

#include "base/number.h"

#include <string.h>

static void open_new_block(kernel *k, int owner, bool is_otherwise) {
  PUSH(k->arena, k->open, (open_block){owner, is_otherwise, k->is_open.count, {0}});
  PUSH(k->arena, k->is_open, true);
}

static open_block *innermost(const kernel *k) { return &k->open.at[k->open.count - 1]; }

static int close_block(kernel *k) {
  const open_block *b = &k->open.at[--k->open.count];
  instruction *owner = &k->instructions.at[b->owner];
  *(b->is_otherwise ? &owner->otherwise : &owner->items) = b->items;
  k->is_open.at[b->number] = false;
  return b->owner;
}

kernel *kernel_new(arena *a, const nest *n, const machine *m) {
  kernel *k = NEW(a, kernel);
  *k = (kernel){.arena = a, .nest = n, .machine = m};
  open_new_block(k, NO_OP, false);
  return k;
}

const value_list *kernel_body(const kernel *k) { return &k->open.at[0].items; }
const instruction *kernel_at(const kernel *k, int value) { return &k->instructions.at[value]; }
int kernel_lanes(const kernel *k, int value) { return kernel_at(k, value)->lanes; }
scalar kernel_type(const kernel *k, int value) { return kernel_at(k, value)->op.type; }

bool kernel_is_constant(const kernel *k, int value, long *number) {
  const instruction *i = kernel_at(k, value);
  *number = i->op.value;
  return i->kind == K_OP && i->op.code == OP_CONSTANT;
}

static int append(kernel *k, instruction i) {
  i.block = innermost(k)->number;
  PUSH(k->arena, k->instructions, i);
  PUSH(k->arena, innermost(k)->items, k->instructions.count - 1);
  return k->instructions.count - 1;
}

static int append_once(kernel *k, instruction i) {
  enum { HEAD = 10 };
  long key[HEAD + MOST_LANES] = {i.kind,      i.op.code,   i.op.type,  i.op.value, i.op.arg[0],
                                 i.op.arg[1], i.op.arg[2], i.op.guard, i.lanes,    i.mask_bytes};
  for (int item = 0; item < i.items.count; item++)
    key[HEAD + item] = i.items.at[item];
  table_value *known = table_slot(k->arena, &k->known, key, (HEAD + i.items.count) * sizeof *key);
  if (!known->number || !k->is_open.at[kernel_at(k, (int)known->number - 1)->block])
    known->number = append(k, i) + 1;
  return (int)known->number - 1;
}

static instruction make(instruction_kind kind, scalar type, int lanes, int a, long value) {
  instruction i = {.kind = kind, .op = op_leaf(OP_CONSTANT, type, value), .lanes = lanes};
  i.op.arg[0] = a;
  return i;
}

int kernel_pure(kernel *k, instruction_kind kind, scalar type, int lanes, int a, long value) {
  return append_once(k, make(kind, type, lanes, a, value));
}

int kernel_constant(kernel *k, scalar type, long value) {
  return kernel_pure(k, K_OP, type, 1, NO_OP, value);
}

int kernel_splat(kernel *k, int value, int lanes) {
  if (kernel_lanes(k, value) == lanes)
    return value;
  return kernel_pure(k, K_SPLAT, kernel_type(k, value), lanes, value, 0);
}

static int as_mask(kernel *k, int truth, int lanes, int bytes) {
  if (kernel_lanes(k, truth) == 1 && lanes > 1) {
    scalar type = scalar_integer(bytes, true);
    int ones = kernel_unary(k, OP_NEGATE, type, kernel_unary(k, OP_CONVERT, type, truth));
    return kernel_binary(k, OP_LESS, kernel_splat(k, ones, lanes), kernel_constant(k, type, 0));
  }
  if (lanes == 1 || kernel_at(k, truth)->mask_bytes == bytes)
    return truth;
  instruction i = make(K_RESIZE, T_BOOL, lanes, truth, 0);
  i.mask_bytes = bytes;
  return append_once(k, i);
}

/* The size of the elements that the masks around an operation select. */
static int mask_bytes_of(const kernel *k, const op *o) {
  long bytes = o->type == T_BOOL ? 0 : scalar_bytes(o->type);
  for (int i = 0; !bytes && i < OP_ARGUMENTS && o->arg[i] != NO_OP; i++) {
    const instruction *argument = kernel_at(k, o->arg[i]);
    bytes = argument->op.type == T_BOOL ? argument->mask_bytes : scalar_bytes(argument->op.type);
  }
  return (int)bytes;
}

/* The lanes that a value takes from one other vector, or NULL. */
static const value_list *permutation_of(const kernel *k, int value) {
  const instruction *i = kernel_at(k, value);
  return i->kind == K_SHUFFLE && i->op.arg[0] == i->op.arg[1] ? &i->items : NULL;
}

/* Arithmetic on vectors whose lanes are in the same wrong order is put right afterwards, when that
   may turn out to be needless. Gives NO_OP for other operations. */
static int before_permutation(kernel *k, op o) {
  const int *shared = NULL;
  for (int i = 0; i < OP_ARGUMENTS && o.arg[i] != NO_OP; i++) {
    const value_list *own = permutation_of(k, o.arg[i]);
    if (kernel_lanes(k, o.arg[i]) == 1 || kernel_at(k, o.arg[i])->kind == K_SPLAT)
      continue;
    if (!own || (shared && memcmp(shared, own->at, own->count * sizeof *shared) != 0))
      return NO_OP;
    shared = own->at;
    o.arg[i] = kernel_at(k, o.arg[i])->op.arg[0];
  }
  if (!shared || o.type == T_BOOL)
    return NO_OP;
  int result = kernel_op(k, o);
  return kernel_shuffle(k, result, result, shared);
}

static int vector_op(kernel *k, op o, int lanes) {
  int permuted = before_permutation(k, o);
  if (permuted != NO_OP)
    return permuted;
  if (o.code == OP_CONVERT && kernel_type(k, o.arg[0]) == T_BOOL) {
    long one = scalar_is_float(o.type) ? scalar_from_double(1) : 1;
    return kernel_select(k, o.arg[0], kernel_constant(k, o.type, one),
                         kernel_constant(k, o.type, 0));
  }
  int bytes = mask_bytes_of(k, &o);
  for (int i = 0; i < OP_ARGUMENTS && o.arg[i] != NO_OP; i++) {
    bool may_stay_scalar = (o.code == OP_SELECT && i == 0) ||
                           ((o.code == OP_SHIFT_LEFT || o.code == OP_SHIFT_RIGHT) && i == 1);
    if (may_stay_scalar && kernel_lanes(k, o.arg[i]) == 1)
      continue;
    o.arg[i] = kernel_type(k, o.arg[i]) == T_BOOL ? as_mask(k, o.arg[i], lanes, bytes)
                                                  : kernel_splat(k, o.arg[i], lanes);
  }
  return append_once(
      k, (instruction){.op = o, .lanes = lanes, .mask_bytes = o.type == T_BOOL ? bytes : 0});
}

int kernel_op(kernel *k, op o) {
  const op *arguments[OP_ARGUMENTS] = {0};
  op opaque[OP_ARGUMENTS];
  long lanes = 1;
  o.guard = NO_OP;
  for (int i = 0; i < OP_ARGUMENTS && o.arg[i] != NO_OP; i++) {
    const instruction *argument = kernel_at(k, o.arg[i]);
    opaque[i] = argument->kind == K_OP ? argument->op : op_leaf(OP_INPUT, argument->op.type, 0);
    arguments[i] = &opaque[i];
    lanes = greater(lanes, argument->lanes);
  }
  int same = op_simplify(&o, arguments);
  if (same != NO_OP)
    return same;
  return lanes > 1 ? vector_op(k, o, (int)lanes)
                   : append_once(k, (instruction){.op = o, .lanes = 1});
}

int kernel_unary(kernel *k, opcode code, scalar type, int a) {
  return kernel_op(k, op_make(code, type, a, NO_OP, NO_OP));
}

int kernel_binary(kernel *k, opcode code, int a, int b) {
  return kernel_op(
      k, op_make(code, opcode_is_comparison(code) ? T_BOOL : kernel_type(k, a), a, b, NO_OP));
}

int kernel_select(kernel *k, int condition, int yes, int no) {
  return kernel_op(k, op_make(OP_SELECT, kernel_type(k, yes), condition, yes, no));
}

static int index_op(kernel *k, opcode code, int a, int b) {
  op o = op_make(code, T_I64, a, b, NO_OP);
  o.value = k->in_range ? NO_OVERFLOW : 0;
  return kernel_op(k, o);
}

int kernel_long(kernel *k, long value) { return kernel_constant(k, T_I64, value); }
int kernel_add(kernel *k, int a, int b) { return index_op(k, OP_ADD, a, b); }
int kernel_add_constant(kernel *k, int a, long b) { return kernel_add(k, a, kernel_long(k, b)); }
int kernel_multiply(kernel *k, int a, int b) { return index_op(k, OP_MULTIPLY, a, b); }
int kernel_scale(kernel *k, int a, long factor) {
  return kernel_multiply(k, a, kernel_long(k, factor));
}

int kernel_subtract(kernel *k, int a, int b) {
  return a == b ? kernel_long(k, 0) : index_op(k, OP_SUBTRACT, a, b);
}

int kernel_floor_divide(kernel *k, int a, long divisor) {
  long known = 0;
  if (kernel_is_constant(k, a, &known))
    return kernel_long(k, floor_divide(known, divisor));
  if ((divisor & (divisor - 1)) == 0)
    return kernel_binary(k, OP_SHIFT_RIGHT, a, kernel_long(k, __builtin_ctzl(divisor)));
  int negative = kernel_binary(k, OP_LESS, a, kernel_long(k, 0));
  int lowered = kernel_select(k, negative, kernel_add_constant(k, a, 1 - divisor), a);
  return kernel_binary(k, OP_DIVIDE, lowered, kernel_long(k, divisor));
}

int kernel_offset(kernel *k, int pointer, int bytes) {
  long known = 0;
  if (kernel_is_constant(k, bytes, &known) && !known)
    return pointer;
  instruction i = make(K_OFFSET, T_POINTER, 1, pointer, 0);
  i.op.arg[1] = bytes;
  return append_once(k, i);
}

int kernel_true(kernel *k) { return kernel_constant(k, T_BOOL, 1); }
int kernel_not(kernel *k, int a) { return kernel_unary(k, OP_NOT, T_BOOL, a); }
int kernel_and(kernel *k, int a, int b) { return kernel_binary(k, OP_AND, a, b); }
int kernel_or(kernel *k, int a, int b) { return kernel_binary(k, OP_OR, a, b); }

int kernel_at_most(kernel *k, int a, int b) {
  return a == b ? kernel_true(k) : kernel_binary(k, OP_LESS_EQUAL, a, b);
}

int kernel_differ(kernel *k, int a, int b) {
  scalar bits = scalar_integer(scalar_bytes(kernel_type(k, a)), true);
  return kernel_binary(k, OP_NOT_EQUAL, kernel_unary(k, OP_BITCAST, bits, a),
                       kernel_unary(k, OP_BITCAST, bits, b));
}

int kernel_build(kernel *k, const int *values, int lanes) {
  if (lanes == 1)
    return values[0];
  instruction i = make(K_BUILD, kernel_type(k, values[0]), lanes, NO_OP, 0);
  i.items = (value_list){arena_copy(k->arena, values, lanes * sizeof *values), lanes, lanes};
  return append_once(k, i);
}

int kernel_join(kernel *k, int low, int high) {
  instruction i = make(K_BUILD, kernel_type(k, low), 2 * kernel_lanes(k, low), low, 0);
  i.items = (value_list){arena_copy(k->arena, (int[]){low, high}, 2 * sizeof low), 2, 2};
  return append_once(k, i);
}

int kernel_half(kernel *k, int value, int which) {
  return kernel_pure(k, K_EXTRACT, kernel_type(k, value), kernel_lanes(k, value) / 2, value, which);
}

int kernel_product(kernel *k, const int parts[4], int which) {
  instruction i = make(K_PRODUCT, kernel_type(k, parts[0]), 1, NO_OP, which);
  i.items = (value_list){arena_copy(k->arena, parts, 4 * sizeof *parts), 4, 4};
  return append_once(k, i);
}

int kernel_shuffle(kernel *k, int a, int b, const int *picks) {
  const value_list *before = a == b ? permutation_of(k, a) : NULL;
  int composed[MOST_LANES];
  bool moves = false;
  for (int lane = 0; lane < kernel_lanes(k, a); lane++) {
    composed[lane] = before ? before->at[picks[lane] % before->count] : picks[lane];
    moves |= composed[lane] != lane;
  }
  if (before)
    a = b = kernel_at(k, a)->op.arg[0];
  if (!moves)
    return a;
  picks = composed;
  instruction i = make(K_SHUFFLE, kernel_type(k, a), kernel_lanes(k, a), a, 0);
  i.op.arg[1] = b;
  i.items = (value_list){arena_copy(k->arena, picks, i.lanes * sizeof *picks), i.lanes, i.lanes};
  return append_once(k, i);
}

int kernel_extract(kernel *k, int value, int lane) {
  const instruction *whole = kernel_at(k, value);
  if (whole->lanes == 1)
    return value;
  if (whole->kind == K_SPLAT)
    return whole->op.arg[0];
  if (whole->kind == K_BUILD) {
    int each = whole->lanes / whole->items.count;
    return kernel_extract(k, whole->items.at[lane / each], lane % each);
  }
  if (permutation_of(k, value))
    return kernel_extract(k, whole->op.arg[0], whole->items.at[lane]);
  if (whole->op.type != T_BOOL)
    return kernel_pure(k, K_EXTRACT, whole->op.type, 1, value, lane);
  return kernel_binary(k, OP_NOT_EQUAL, kernel_lane_bits(k, value, lane), kernel_long(k, 0));
}

int kernel_lane_bits(kernel *k, int mask, int lane) {
  if (kernel_lanes(k, mask) == 1)
    return kernel_unary(k, OP_NEGATE, T_I64, kernel_unary(k, OP_CONVERT, T_I64, mask));
  scalar type = scalar_integer(kernel_at(k, mask)->mask_bytes, true);
  int ones = kernel_select(k, mask, kernel_constant(k, type, -1), kernel_constant(k, type, 0));
  return kernel_unary(k, OP_CONVERT, T_I64, kernel_extract(k, ones, lane));
}

int kernel_any(kernel *k, int mask) {
  return kernel_lanes(k, mask) == 1 ? mask : kernel_pure(k, K_ANY, T_BOOL, 1, mask, 0);
}

int kernel_load(kernel *k, scalar type, int lanes, int pointer, long offset, int mask, bool fixed) {
  instruction i = make(K_OP, type, lanes, pointer, offset);
  i.op.code = OP_LOAD;
  i.op.guard = mask == NO_OP ? NO_OP : as_mask(k, mask, lanes, scalar_bytes(type));
  return fixed ? append_once(k, i) : append(k, i);
}

void kernel_store(kernel *k, int value, int pointer, long offset, int mask) {
  instruction i = make(K_OP, kernel_type(k, value), kernel_lanes(k, value), pointer, offset);
  i.op.code = OP_STORE;
  i.op.arg[1] = value;
  i.op.guard = mask == NO_OP ? NO_OP : as_mask(k, mask, i.lanes, scalar_bytes(i.op.type));
  append(k, i);
}

int kernel_effect(kernel *k, instruction_kind kind, op o, const char *text) {
  return append(k, (instruction){.kind = kind, .op = o, .lanes = 1, .text = text});
}

void kernel_prefetch(kernel *k, int pointer, long offset) {
  append(k, make(K_PREFETCH, T_POINTER, 1, pointer, offset));
}

int kernel_library(kernel *k, const char *name, scalar type, const int *arguments, int count) {
  int call = kernel_effect(k, K_LIBRARY, op_leaf(OP_CALL, type, 0), name);
  k->instructions.at[call].items =
      (value_list){arena_copy(k->arena, arguments, count * sizeof *arguments), count, count};
  return call;
}

int kernel_variable(kernel *k, int initial) {
  int variable =
      append(k, make(K_VARIABLE, kernel_type(k, initial), kernel_lanes(k, initial), NO_OP, 0));
  kernel_set(k, variable, initial);
  return variable;
}

int kernel_get(kernel *k, int variable) {
  return append(k,
                make(K_GET, kernel_type(k, variable), kernel_lanes(k, variable), NO_OP, variable));
}

void kernel_set(kernel *k, int variable, int value) {
  int lanes = kernel_lanes(k, variable);
  append(k, make(K_SET, kernel_type(k, variable), lanes, kernel_splat(k, value, lanes), variable));
}

void kernel_return(kernel *k, int value) { append(k, make(K_RETURN, T_I32, 1, value, 0)); }

void kernel_if(kernel *k, int condition) {
  open_new_block(k, append(k, make(K_IF, T_BOOL, 1, condition, 0)), false);
}

void kernel_if_rarely(kernel *k, int condition) {
  open_new_block(k, append(k, make(K_IF, T_BOOL, 1, condition, 1)), false);
}

void kernel_else(kernel *k) { open_new_block(k, close_block(k), true); }
void kernel_end_if(kernel *k) { close_block(k); }
void kernel_do(kernel *k) {
  open_new_block(k, append(k, make(K_LOOP, T_BOOL, 1, NO_OP, 0)), false);
}

void kernel_while(kernel *k, int condition) {
  int loop = close_block(k);
  k->instructions.at[loop].op.arg[0] = condition;
}

counting kernel_count_from(kernel *k, int first) {
  int variable = kernel_variable(k, first);
  kernel_do(k);
  return (counting){variable, kernel_get(k, variable)};
}

void kernel_count_while(kernel *k, counting c, int last, long step, int condition) {
  int next = kernel_add_constant(k, c.now, step);
  kernel_set(k, c.variable, next);
  kernel_while(k, kernel_and(k, kernel_at_most(k, next, last), condition));
}

void kernel_count_to(kernel *k, counting c, int last, long step) {
  kernel_count_while(k, c, last, step, kernel_true(k));
}

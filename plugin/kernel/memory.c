/* Addresses, and loads and stores of scalars and vectors under guards. */
#include "kernel/lowering.h"

#include "nest/statement.h"

#include <stdlib.h>

static term_list terms_of(lowering *l, const memref *ref) {
  const nest_array *array = &l->nest->arrays.at[ref->array];
  if (array->kind == ARRAY_LOCAL)
    return storage_local_terms(l, ref);
  term_list terms = {0};
  for (int d = 0; d < array->rank; d++) {
    const array_stride *stride = &array->strides[d];
    if (stride->bytes)
      PUSH(l->arena, terms,
           (address_term){ref->subscripts[d], NO_OP, stride->bytes,
                          stride->invariant == NO_OP ? NO_OP
                                                     : lower_invariant(l, stride->invariant)});
  }
  return terms;
}

/* The innermost open loop's part is added last, so that the rest is shared and leaves the loop. */
static int add_terms(lowering *l, const term_list *terms, int pointer, long *offset) {
  kernel *k = l->k;
  int innermost = l->levels.count ? l->levels.at[l->levels.count - 1].counter : NO_VARIABLE;
  int fixed = kernel_long(k, 0);
  int pace = fixed;
  EACH (term, *terms) {
    affine e = lower_shifted(l, term->subscript);
    int stride = term->stride == NO_OP ? kernel_long(k, term->bytes)
                                       : kernel_scale(k, term->stride, term->bytes);
    const level *own = e.count == 1 && e.factor[0] == 1 ? lower_level(l, e.variable[0]) : NULL;
    bool cancels = own && own->value == term->origin;
    if (cancels)
      e = affine_constant(e.constant);
    if (term->stride == NO_OP) {
      *offset += e.constant * term->bytes;
      e.constant = 0;
    }
    long factor = affine_factor(&e, innermost);
    pace = kernel_add(k, pace, kernel_scale(k, stride, factor));
    int steps = lower_affine(l, factor ? affine_without(e, innermost) : e);
    if (term->origin != NO_OP && !cancels)
      steps = kernel_subtract(k, steps, term->origin);
    fixed = kernel_add(k, fixed, kernel_multiply(k, steps, stride));
  }
  pointer = kernel_offset(k, pointer, fixed);
  if (innermost == NO_VARIABLE)
    return pointer;
  return kernel_offset(k, pointer, kernel_multiply(k, lower_level(l, innermost)->value, pace));
}

static int base_of(lowering *l, const memref *ref, int scatter) {
  kernel *k = l->k;
  const nest_array *array = &l->nest->arrays.at[ref->array];
  if (array->kind == ARRAY_LOCAL)
    return storage_address(l, l->locals[ref->array]->room);
  if (array->kind == ARRAY_ROWS)
    return kernel_unary(k, OP_CONVERT, T_POINTER, scatter);
  int base = kernel_unary(k, OP_CONVERT, T_POINTER, lower_invariant(l, array->base));
  return scatter == NO_OP ? base : kernel_offset(k, base, scatter);
}

/* The bytes between lanes, if that is a constant. */
static bool lane_step(const lowering *l, const term_list *terms, int counter, long *step) {
  EACH (term, *terms) {
    long factor = affine_factor(&term->subscript, counter);
    if (nest_uses_in_floor(l->nest, &term->subscript, counter) || (factor && term->stride != NO_OP))
      return false;
    *step += factor * term->bytes;
  }
  return true;
}

location memory_locate(lowering *l, instance *in, int at) {
  const statement *s = in->leaf->statement;
  const op *o = &s->ops.at[at];
  const memref *ref = statement_ref(s, o);
  term_list terms = terms_of(l, ref);
  level *lanes = in->varies ? lower_lane_level(l) : NULL;
  bool gathers = lanes && o->arg[0] != NO_OP && in->varies[o->arg[0]];
  location where = {.type = o->type, .lanes = 1, .fixed = !l->nest->arrays.at[ref->array].written};
  if (lanes && (gathers || memref_uses(l->nest, ref, lanes->counter))) {
    where.lanes = lanes->lanes;
    long step = 0;
    where.distinct = !gathers || (!ref->scattered && memref_uses(l->nest, ref, lanes->counter));
    for (int d = 0; d < l->nest->arrays.at[ref->array].rank; d++)
      where.distinct &= !nest_uses_in_floor(l->nest, &ref->subscripts[d], lanes->counter);
    if (!gathers && lane_step(l, &terms, lanes->counter, &step)) {
      where.step = labs(step) == scalar_bytes(o->type) ? step : 0;
      where.spacing = machine_spacing(step, scalar_bytes(o->type), where.lanes);
    }
  }
  where.pointers = NEW_ARRAY(l->arena, int, where.lanes);
  where.offsets = NEW_ARRAY(l->arena, long, where.lanes);
  for (int lane = 0; lane < where.lanes; lane++) {
    if (lane && where.step) {
      where.pointers[lane] = where.pointers[0];
      where.offsets[lane] = where.offsets[0] + lane * where.step;
      continue;
    }
    int scatter = o->arg[0] == NO_OP ? NO_OP : body_lane_value(l, in, o->arg[0], lane);
    if (lanes)
      lanes->offset += lane;
    where.pointers[lane] = add_terms(l, &terms, base_of(l, ref, scatter), &where.offsets[lane]);
    if (lanes)
      lanes->offset -= lane;
  }
  return where;
}

/* The subtraction goes to the base of the pointer, which all lanes and iterations share. */
static int distance_from(kernel *k, int origin, int pointer) {
  op made = kernel_at(k, pointer)->op;
  if (kernel_at(k, pointer)->kind == K_OFFSET)
    return kernel_binary(k, OP_ADD, distance_from(k, origin, made.arg[0]), made.arg[1]);
  return kernel_binary(k, OP_SUBTRACT, kernel_unary(k, OP_CONVERT, T_I64, pointer), origin);
}

/* A lane that is switched off goes to a spare place on the stack, so that it needs no branch. */
static int lane_pointer(lowering *l, const location *where, int lane, int mask, long *offset) {
  kernel *k = l->k;
  *offset = where->offsets[lane];
  if (mask == NO_OP)
    return where->pointers[lane];
  int spare = kernel_unary(k, OP_CONVERT, T_I64, l->sink);
  int away = kernel_add_constant(k, distance_from(k, spare, where->pointers[lane]), *offset);
  *offset = 0;
  int kept = kernel_binary(k, OP_AND, away, kernel_lane_bits(k, mask, lane));
  return kernel_unary(k, OP_CONVERT, T_POINTER, kernel_binary(k, OP_ADD, spare, kept));
}

static bool moves_at_once(const lowering *l, const location *where, int mask) {
  const machine *m = l->k->machine;
  int bytes = scalar_bytes(where->type);
  enum { SMALLEST_MASKED_VECTOR = 16 };
  return where->step &&
         (mask == NO_OP || (where->step > 0 && m->masked_bytes && bytes >= m->masked_bytes &&
                            bytes * where->lanes >= SMALLEST_MASKED_VECTOR));
}

static int in_memory_order(kernel *k, const location *where, int value) {
  int picks[MOST_LANES];
  for (int lane = 0; lane < where->lanes; lane++)
    picks[lane] = where->lanes - 1 - lane;
  return where->step < 0 ? kernel_shuffle(k, value, value, picks) : value;
}

/* The first lanes are the even elements of one vector, and the rest the odd ones of another. */
static int load_alternate(kernel *k, const location *where) {
  int lanes = where->lanes;
  int halves[2];
  for (long half = 0; half < 2; half++)
    halves[half] = kernel_load(k, where->type, lanes, where->pointers[0],
                               where->offsets[0] + half * (lanes - 1) * scalar_bytes(where->type),
                               NO_OP, where->fixed);
  int blend[MOST_LANES];
  int order[MOST_LANES];
  for (int lane = 0; lane < lanes; lane++) {
    blend[lane] = lane + lane % 2 * lanes;
    order[lane] = 2 * lane < lanes ? 2 * lane : 2 * lane + 1 - lanes;
  }
  int mixed = kernel_shuffle(k, halves[0], halves[1], blend);
  return kernel_shuffle(k, mixed, mixed, order);
}

/* Loads the vectors that lie between the first lane and the last, and picks from each in turn. */
static int load_interleaved(kernel *k, const location *where) {
  int lanes = where->lanes;
  int last = (lanes - 1) * where->spacing + 1 - lanes;
  int result = NO_OP;
  for (int part = 0; part < where->spacing; part++) {
    int start = part * lanes < last ? part * lanes : last;
    int loaded = kernel_load(k, where->type, lanes, where->pointers[0],
                             where->offsets[0] + (long)start * scalar_bytes(where->type), NO_OP,
                             where->fixed);
    int picks[MOST_LANES];
    for (int lane = 0; lane < lanes; lane++) {
      int at = lane * where->spacing;
      picks[lane] = at >= part * lanes && at < start + lanes ? lanes + at - start
                    : part == 1 && at < lanes                ? at
                                                             : lane;
    }
    result = part ? kernel_shuffle(k, result, loaded, picks) : loaded;
  }
  return result;
}

static int load_lanes(lowering *l, const location *where, int mask) {
  kernel *k = l->k;
  int lowest = where->step < 0 ? where->lanes - 1 : 0;
  if (moves_at_once(l, where, mask))
    return in_memory_order(k, where,
                           kernel_load(k, where->type, where->lanes, where->pointers[0],
                                       where->offsets[lowest], mask, where->fixed));
  if (where->spacing && mask == NO_OP)
    return machine_alternates(where->spacing, scalar_bytes(where->type))
               ? load_alternate(k, where)
               : load_interleaved(k, where);
  int values[MOST_LANES];
  for (int lane = 0; lane < where->lanes; lane++) {
    long offset = 0;
    int pointer = lane_pointer(l, where, lane, mask, &offset);
    values[lane] = kernel_load(k, where->type, 1, pointer, offset, NO_OP, where->fixed);
  }
  return kernel_build(k, values, where->lanes);
}

int memory_load(lowering *l, const location *where, int guard) {
  kernel *k = l->k;
  if (guard == NO_OP || (where->lanes > 1 && kernel_lanes(k, guard) > 1))
    return load_lanes(l, where, guard);
  if (where->lanes == 1 && l->sink != NO_OP)
    return load_lanes(l, where, kernel_any(k, guard));
  int value = kernel_variable(k, kernel_splat(k, kernel_constant(k, where->type, 0), where->lanes));
  kernel_if(k, kernel_any(k, guard));
  kernel_set(k, value, load_lanes(l, where, NO_OP));
  kernel_end_if(k);
  return kernel_get(k, value);
}

static void store_lanes(lowering *l, const location *where, int value, int mask) {
  kernel *k = l->k;
  if (moves_at_once(l, where, mask)) {
    kernel_store(k, in_memory_order(k, where, kernel_splat(k, value, where->lanes)),
                 where->pointers[0], where->offsets[where->step < 0 ? where->lanes - 1 : 0], mask);
    return;
  }
  for (int lane = 0; lane < where->lanes; lane++) {
    long offset = 0;
    int pointer = lane_pointer(l, where, lane, mask, &offset);
    kernel_store(k, kernel_extract(k, value, lane), pointer, offset, NO_OP);
  }
}

void memory_store(lowering *l, const location *where, int value, int guard) {
  kernel *k = l->k;
  if (guard == NO_OP) {
    store_lanes(l, where, value, NO_OP);
    return;
  }
  kernel_if(k, kernel_any(k, guard));
  int mask = kernel_lanes(k, guard) > 1 ? guard : NO_OP;
  /* Without mask registers, a masked store takes several times as long as a whole one. */
  if (where->step && mask != NO_OP && k->machine->masked_bytes != 1) {
    kernel_if(k, kernel_any(k, kernel_not(k, mask)));
    store_lanes(l, where, value, mask);
    kernel_else(k);
    store_lanes(l, where, value, NO_OP);
    kernel_end_if(k);
  } else {
    store_lanes(l, where, value, mask);
  }
  kernel_end_if(k);
}

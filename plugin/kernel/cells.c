/* Keeps what a run of statements loads from and stores to written arrays in registers. GCC could
   not: it does not know that the arrays are apart. */
#include "kernel/lowering.h"

#include "base/number.h"
#include "kernel/shuffle.h"
#include "nest/narrow.h"
#include "nest/patch.h"

#include <stdlib.h>

cell cells_identify(lowering *l, instance *in, int at) {
  const statement *s = in->leaf->statement;
  const op *o = &s->ops.at[at];
  const memref *ref = statement_ref(s, o);
  int rank = l->nest->arrays.at[ref->array].rank;
  affine *subscripts = NEW_ARRAY(l->arena, affine, rank);
  for (int d = 0; d < rank; d++)
    subscripts[d] = lower_shifted(l, ref->subscripts[d]);
  const level *lanes = in->varies ? lower_lane_level(l) : NULL;
  bool is_vector = lanes && (memref_uses(l->nest, ref, lanes->counter) ||
                             (o->arg[0] != NO_OP && in->varies[o->arg[0]]));
  return (cell){.array = ref->array,
                .lanes = is_vector ? lanes->lanes : 1,
                .scatter = ref->scattered ? body_value(l, in, o->arg[0]) : NO_OP,
                .type = o->type,
                .subscripts = subscripts,
                .copy = NO_OP};
}

bool cells_same(const lowering *l, const cell *a, const cell *b) {
  if (a->array != b->array || a->lanes != b->lanes || a->scatter != b->scatter ||
      a->type != b->type)
    return false;
  for (int d = 0; d < l->nest->arrays.at[a->array].rank; d++)
    if (!affine_equal(&a->subscripts[d], &b->subscripts[d]))
      return false;
  return true;
}

cell cells_moved(lowering *l, cell c, int counter, long steps) {
  int rank = l->nest->arrays.at[c.array].rank;
  affine *subscripts = NEW_ARRAY(l->arena, affine, rank);
  for (int d = 0; d < rank; d++)
    subscripts[d] = nest_substitute(l->nest, c.subscripts[d], counter,
                                    affine_offset(affine_variable(counter), steps));
  c.subscripts = subscripts;
  return c;
}

static cell neighbour_in_row(lowering *l, cell c, int cells) {
  affine *subscripts =
      arena_copy(l->arena, c.subscripts, l->nest->arrays.at[c.array].rank * sizeof *subscripts);
  subscripts->constant += (long)cells * scalar_bytes(c.type);
  c.subscripts = subscripts;
  return c;
}

/* Narrows `lead`, the lanes by which one of `b` may be ahead of one of `a` that it meets. */
static void meet_in(const lowering *l, const cell *a, const cell *b, int d, value_range *lead) {
  const level *lanes = lower_lane_level(l);
  if (!affine_same_terms(&a->subscripts[d], &b->subscripts[d]) ||
      (lanes && nest_uses_in_floor(l->nest, &a->subscripts[d], lanes->counter)))
    return;
  long step = lanes ? affine_factor(&a->subscripts[d], lanes->counter) : 0;
  bool in_bytes = d == 0 && l->nest->arrays.at[a->array].kind != ARRAY_LOCAL;
  long gap = a->subscripts[d].constant - b->subscripts[d].constant;
  long least = gap - (in_bytes ? scalar_bytes(b->type) - 1 : 0);
  long most = gap + (in_bytes ? scalar_bytes(a->type) - 1 : 0);
  if (!step) {
    lead->high = least > 0 || most < 0 ? lead->low - 1 : lead->high;
    return;
  }
  lead->low = greater(lead->low, -floor_divide(step > 0 ? -least : most, labs(step)));
  lead->high = lesser(lead->high, floor_divide(step > 0 ? most : -least, labs(step)));
}

static bool may_overlap(const lowering *l, const cell *a, const cell *b) {
  if (a->array != b->array)
    return false;
  value_range lead = {1 - a->lanes, b->lanes - 1};
  for (int d = 0;
       a->scatter == NO_OP && b->scatter == NO_OP && d < l->nest->arrays.at[a->array].rank; d++)
    meet_in(l, a, b, d, &lead);
  return lead.low <= lead.high;
}

static cell *find_cached(const lowering *l, cell wanted) {
  EACH (c, l->cached)
    if (cells_same(l, c, &wanted))
      return c;
  return NULL;
}

cell *cells_find_promoted(lowering *l, const cell *wanted) {
  EACH (c, l->promoted)
    if ((c->copy == NO_OP || c->copy == l->copy) && cells_same(l, c, wanted))
      return c;
  return NULL;
}

/* Makes the stores that were put off, where `touched` may need them, or for NULL everywhere. */
static void settle(lowering *l, const cell *touched) {
  EACH (c, l->cached)
    if (c->written && (!touched || may_overlap(l, c, touched))) {
      memory_store(l, &c->location, c->value, NO_OP);
      c->written = false;
    }
}

void cells_forget(lowering *l) {
  settle(l, NULL);
  l->cached.count = 0;
}

/* Whether a later copy of the statement will store to the same cell. */
static bool will_be_overwritten(const lowering *l, const instance *in, int at) {
  const op *o = &in->leaf->statement->ops.at[at];
  EACH (open, l->levels)
    if (open->offset < (open->copies - 1) * open->lanes && o->arg[0] == NO_OP &&
        !memref_uses(l->nest, statement_ref(in->leaf->statement, o), open->counter))
      return true;
  return false;
}

/* A register may hold all the lanes but one, each a place further on. Gives NO_OP if none does. */
static int load_shifted(lowering *l, const cell *wanted, const location *where) {
  kernel *k = l->k;
  int lanes = where->lanes;
  if (lanes == 1 || where->step || wanted->scatter != NO_OP)
    return NO_OP;
  int counter = lower_lane_level(l)->counter;
  for (int shift = -1; shift <= 1; shift += 2) {
    const cell *most = find_cached(l, cells_moved(l, *wanted, counter, -shift));
    if (!most)
      continue;
    int end = shift < 0 ? 0 : lanes - 1;
    const cell *next = find_cached(l, cells_moved(l, *wanted, counter, (lanes - 1L) * shift));
    int rest = next ? next->value
                    : kernel_load(k, where->type, 1, where->pointers[end], where->offsets[end],
                                  NO_OP, false);
    return shuffle_slide(k, kernel_splat(k, most->value, lanes), kernel_splat(k, rest, lanes),
                         shift, !next);
  }
  return NO_OP;
}

static int load_patch(lowering *l, const cell *wanted, const location *where, int place) {
  int width = PATCH_BYTES / scalar_bytes(wanted->type);
  int vectors[PATCH_BYTES];
  for (int i = 0; i < width; i++)
    settle(l, (cell[]){neighbour_in_row(l, *wanted, i - place)});
  transpose_load(l, where, place, vectors);
  for (int i = 0; i < width; i++) {
    cell c = neighbour_in_row(l, *wanted, i - place);
    c.value = vectors[i];
    if (i != place && !find_cached(l, c))
      PUSH(l->arena, l->cached, c);
  }
  return vectors[place];
}

/* Makes the stores of a patch once all of them have been put off. */
static void store_patch(lowering *l, const cell *last, int place) {
  int width = PATCH_BYTES / scalar_bytes(last->type);
  cell *members[PATCH_BYTES] = {0};
  int vectors[PATCH_BYTES];
  for (int i = 0; i < width; i++) {
    members[i] = find_cached(l, neighbour_in_row(l, *last, i - place));
    if (!members[i] || !members[i]->location.pointers)
      return;
    vectors[i] = members[i]->value;
  }
  transpose_store(l, &members[0]->location, vectors);
  for (int i = 0; i < width; i++)
    members[i]->written = false;
}

/* Lanes that take turns all update the first part of a reduction. */
static bool takes_first_part(const instance *in, const cell *promoted) {
  return promoted->copy != NO_OP && !in->varies;
}

static int read_promoted(lowering *l, const instance *in, const cell *promoted) {
  int whole = promoted->written ? kernel_get(l->k, promoted->value) : promoted->value;
  return takes_first_part(in, promoted) ? kernel_extract(l->k, whole, 0) : whole;
}

static void write_promoted(lowering *l, const instance *in, const cell *promoted, int value,
                           int guard) {
  kernel *k = l->k;
  if (guard != NO_OP)
    value = kernel_select(k, guard, value, read_promoted(l, in, promoted));
  if (takes_first_part(in, promoted)) {
    int whole = kernel_get(k, promoted->value);
    int lanes = kernel_lanes(k, whole);
    int picks[MOST_LANES];
    for (int lane = 0; lane < lanes; lane++)
      picks[lane] = lane ? lane : lanes;
    value = kernel_shuffle(k, whole, kernel_splat(k, value, lanes), picks);
  }
  kernel_set(k, promoted->value, value);
}

int cells_load(lowering *l, instance *in, int at, int guard) {
  cell wanted = cells_identify(l, in, at);
  const cell *promoted = cells_find_promoted(l, &wanted);
  if (promoted)
    return read_promoted(l, in, promoted);
  const cell *cached = find_cached(l, wanted);
  if (cached)
    return cached->value;
  settle(l, &wanted);
  location where = memory_locate(l, in, at);
  int place = transpose_place(l, in, at, &where);
  wanted.value = guard == NO_OP ? load_shifted(l, &wanted, &where) : NO_OP;
  if (wanted.value == NO_OP)
    wanted.value =
        place < 0 ? memory_load(l, &where, guard) : load_patch(l, &wanted, &where, place);
  if (guard == NO_OP)
    PUSH(l->arena, l->cached, wanted);
  return wanted.value;
}

void cells_store(lowering *l, instance *in, int at, int value, int guard) {
  cell stored = cells_identify(l, in, at);
  const cell *promoted = cells_find_promoted(l, &stored);
  if (promoted) {
    write_promoted(l, in, promoted, value, guard);
    return;
  }
  stored.location = memory_locate(l, in, at);
  stored.value = value;
  bool is_known = guard == NO_OP && (stored.lanes == 1 || stored.location.distinct);
  EACH (c, l->cached)
    c->written &= !(is_known && cells_same(l, c, &stored));
  settle(l, &stored);
  bool is_temporary = will_be_overwritten(l, in, at);
  int place = is_known && !is_temporary ? transpose_place(l, in, at, &stored.location) : -1;
  stored.written = is_known && (is_temporary || place >= 0);
  if (!stored.written)
    memory_store(l, &stored.location, value, guard);
  int kept = 0;
  EACH (c, l->cached)
    if (!may_overlap(l, c, &stored))
      l->cached.at[kept++] = *c;
  l->cached.count = kept;
  if (is_known)
    PUSH(l->arena, l->cached, stored);
  if (place >= 0)
    store_patch(l, &stored, place);
}

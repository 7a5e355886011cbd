/* Scalar promotion: cells that a loop does not move through stay in registers while it runs. */
#include "kernel/lowering.h"

#include "kernel/shuffle.h"
#include "nest/statement.h"

#include <stdlib.h>

typedef struct {
  lowering *lowering;
  const node *loop;
  reference_list references;
  node_list blocks;
} promotion;

/* All references to one cell. */
typedef struct {
  bool written, always_touched, always_written, only_reduces, in_serial;
} usage;

static bool same_cell(const nest *n, reference a, reference b) {
  const op *x = reference_op(a);
  const op *y = reference_op(b);
  if (reference_memref(a)->scattered)
    return a.leaf == b.leaf && x->type == y->type && x->arg[0] == y->arg[0] &&
           memref_same_subscripts(n, reference_memref(a), reference_memref(b));
  return x->type == y->type && memref_same_cell(n, reference_memref(a), reference_memref(b));
}

/* For each operation, whether it can be computed before the loop. */
static bool *find_early(nest *n, const node *loop, const node *leaf) {
  const statement *s = leaf->statement;
  variable_list moving = {0};
  for (const node *inner = leaf->parent; inner != loop->parent; inner = inner->parent)
    PUSH(n->arena, moving, inner->counter);
  const unsigned *variance = statement_variance(n, s, &moving);
  bool *early = NEW_ARRAY(n->arena, bool, s->ops.count);
  for (int at = 0; at < s->ops.count; at++) {
    const op *o = &s->ops.at[at];
    early[at] = !variance[at] && o->guard == NO_OP && o->code != OP_STORE && o->arg[2] == NO_OP &&
                (o->code != OP_LOAD || !n->arrays.at[statement_ref(s, o)->array].written);
    for (int i = 0; i < OP_ARGUMENTS; i++)
      early[at] &= o->arg[i] == NO_OP || early[o->arg[i]];
  }
  return early;
}

static bool stays_put(const promotion *p, reference r, const bool *early) {
  for (const node *inner = r.leaf->parent; inner != p->loop->parent; inner = inner->parent)
    if (memref_uses(p->lowering->nest, reference_memref(r), inner->counter))
      return false;
  return reference_op(r)->arg[0] == NO_OP || early[reference_op(r)->arg[0]];
}

static usage usage_of(const promotion *p, reference r) {
  usage u = {.only_reduces = true};
  EACH (other, p->references) {
    if (!same_cell(p->lowering->nest, r, *other))
      continue;
    const memref *ref = reference_memref(*other);
    bool always = reference_op(*other)->guard == NO_OP ||
                  p->lowering->nest->arrays.at[ref->array].kind == ARRAY_LOCAL;
    u.written |= reference_writes(*other);
    u.always_touched |= always;
    u.always_written |= always && reference_writes(*other);
    u.only_reduces &= ref->reduces && ref->reduction == reference_memref(r)->reduction;
    u.in_serial |= other->leaf->serial;
  }
  return u;
}

static bool varies_with(nest *n, reference r, int counter) {
  return statement_address_varies(n, r.leaf->statement, reference_op(r), counter);
}

/* Whether two copies or lanes that get their own registers may be the same cell. */
static bool meets_itself(const promotion *p, reference store, const domain *run) {
  nest *n = p->lowering->nest;
  EACH (block, p->blocks) {
    domain apart =
        domain_with(n->arena, run, affine_offset(depend_distance((*block)->counter), -1));
    if (varies_with(n, store, (*block)->counter) && depend_references(n, store, store, &apart))
      return true;
  }
  return false;
}

static bool is_undisturbed(const promotion *p, reference r, bool written) {
  nest *n = p->lowering->nest;
  domain run = reuse_same_run(n, p->loop, &p->blocks, r.leaf);
  reference holder = r;
  EACH (other, p->references)
    if (written && reference_writes(*other) && same_cell(n, r, *other))
      holder = *other;
  EACH (other, p->references)
    if (!same_cell(n, r, *other) && depend_references(n, *other, holder, &run))
      return false;
  return !written || !meets_itself(p, holder, &run);
}

/* The next block of lanes will want the cells beside these, and would wait for them at once. */
static void prefetch_neighbours(lowering *l, const cell *c) {
  const level *lanes = lower_lane_level(l);
  const location *where = &c->location;
  if (!c->written || !where->step || l->nest->arrays.at[c->array].kind == ARRAY_LOCAL ||
      lanes->offset * labs(where->step) % l->k->machine->line_bytes)
    return;
  long ahead = 2L * tree_width(lanes->loop) * where->step;
  kernel_prefetch(l->k, where->pointers[0], where->offsets[0] + ahead);
}

static void promote_copies(lowering *l, reference r, const usage *u, bool partial) {
  kernel *k = l->k;
  bool written = u->written;
  do {
    instance in = body_instance(l, r.leaf);
    cell c = cells_identify(l, &in, r.op);
    if (cells_find_promoted(l, &c))
      continue;
    c.location = memory_locate(l, &in, r.op);
    c.written = written;
    c.reduction = reference_memref(r)->reduction;
    c.copy = partial ? l->copy : NO_OP;
    c.value = partial
                  ? kernel_splat(k, kernel_constant(k, c.type, opcode_neutral(c.reduction, c.type)),
                                 lower_lane_level(l)->lanes)
                  : memory_load(l, &c.location, NO_OP);
    c.initial = u->always_written ? NO_OP : c.value;
    if (written)
      c.value = kernel_variable(k, c.value);
    prefetch_neighbours(l, &c);
    PUSH(l->arena, l->promoted, c);
  } while (lower_next_copy(l));
}

static void try_promoting(const promotion *p, reference r) {
  lowering *l = p->lowering;
  const level *lanes = lower_lane_level(l);
  usage u = usage_of(p, r);
  bool per_lane = lanes && varies_with(l->nest, r, lanes->counter);
  bool partial = lanes && u.written && !per_lane && !u.in_serial;
  if (!u.always_touched || (u.in_serial && per_lane) ||
      (partial && (!u.only_reduces || !u.always_written || lanes->loop != p->loop)) ||
      !is_undisturbed(p, r, u.written))
    return;
  promote_copies(l, r, &u, partial);
}

/* Loads that nothing overwrites are shared with the loop's own, which are equal expressions. */
static void load_early(lowering *l, const node *leaf, const bool *early) {
  const statement *s = leaf->statement;
  const level *lanes = lower_lane_level(l);
  do {
    instance in = body_instance(l, leaf);
    for (int at = 0; at < s->ops.count; at++)
      if (early[at] && s->ops.at[at].code == OP_LOAD)
        kernel_splat(l->k, body_value(l, &in, at), lanes ? lanes->lanes : 1);
  } while (lower_next_copy(l));
}

static bool is_first_of_cell(const promotion *p, const reference *r) {
  for (const reference *earlier = p->references.at; earlier < r; earlier++)
    if (same_cell(p->lowering->nest, *r, *earlier))
      return false;
  return true;
}

int promote_begin(lowering *l, const node *loop, const node_list *leaves) {
  nest *n = l->nest;
  int outer_count = l->promoted.count;
  promotion p = {.lowering = l, .loop = loop};
  EACH (open, l->levels)
    if (open->loop != loop && open->copies * open->lanes > 1)
      PUSH(l->arena, p.blocks, (node *)open->loop);
  EACH (leaf, *leaves) {
    reference_list own = depend_list(n, *leaf, NO_OP);
    EACH (r, own)
      if (n->arrays.at[reference_memref(*r)->array].written)
        PUSH(l->arena, p.references, *r);
  }
  EACH (leaf, *leaves) {
    const bool *early = find_early(n, loop, *leaf);
    if ((*leaf)->parent == loop)
      load_early(l, *leaf, early);
    EACH (r, p.references)
      if (r->leaf == *leaf && stays_put(&p, *r, early) && is_first_of_cell(&p, r))
        try_promoting(&p, *r);
  }
  return outer_count;
}

void promote_end(lowering *l, int outer_count) {
  kernel *k = l->k;
  for (int i = outer_count; i < l->promoted.count; i++) {
    const cell *c = &l->promoted.at[i];
    if (!c->written)
      continue;
    int value = kernel_get(k, c->value);
    if (c->copy != NO_OP)
      value = kernel_binary(k, c->reduction, memory_load(l, &c->location, NO_OP),
                            shuffle_reduce(k, c->reduction, value));
    memory_store(l, &c->location, value,
                 c->initial == NO_OP ? NO_OP : kernel_differ(k, value, c->initial));
  }
  l->promoted.count = outer_count;
}

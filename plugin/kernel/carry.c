/* What one iteration of an innermost loop stores and the next one loads stays in a register, so
   that a recurrence does not wait for memory. The store itself remains. */
#include "kernel/lowering.h"

#include "nest/statement.h"

static const level *own_level(const lowering *l) { return &l->levels.at[l->levels.count - 1]; }

/* The cell that `c` stands for in the next iteration. */
static cell advanced(lowering *l, cell c) {
  const level *own = own_level(l);
  return cells_moved(l, c, own->counter, (long)own->copies * own->lanes);
}

static bool is_plain(const lowering *l, reference r) {
  const memref *ref = reference_memref(r);
  return reference_op(r)->guard == NO_OP && !ref->scattered && !r.leaf->serial &&
         l->nest->arrays.at[ref->array].written && memref_uses(l->nest, ref, own_level(l)->counter);
}

static bool is_listed(const lowering *l, const cell_list *cells, const cell *wanted) {
  EACH (c, *cells)
    if (cells_same(l, c, wanted))
      return true;
  return false;
}

typedef struct {
  cell_list stored; /* or gathered, which is as well worth keeping */
  cell_list carried;
  bool loading; /* the second pass */
  cell_list written_so_far;
} survey;

static void visit(lowering *l, survey *s, instance *in, int at) {
  cell c = cells_identify(l, in, at);
  if (in->leaf->statement->ops.at[at].code == OP_STORE) {
    PUSH(l->arena, *(s->loading ? &s->written_so_far : &s->stored), c);
    return;
  }
  if (!s->loading && c.lanes > 1 && !memory_locate(l, in, at).step)
    PUSH(l->arena, s->stored, c);
  cell next = advanced(l, c);
  if (!s->loading || s->carried.count >= l->k->machine->registers * 3 / 4 ||
      !is_listed(l, &s->stored, &next) || is_listed(l, &s->carried, &c) ||
      is_listed(l, &s->written_so_far, &c))
    return;
  location where = memory_locate(l, in, at);
  c.value = kernel_variable(l->k, memory_load(l, &where, NO_OP));
  PUSH(l->arena, s->carried, c);
}

static void visit_all(lowering *l, survey *s, const node_list *leaves) {
  do {
    EACH (leaf, *leaves) {
      instance in = body_instance(l, *leaf);
      reference_list references = depend_list(l->nest, *leaf, NO_OP);
      EACH (r, references)
        if (is_plain(l, *r))
          visit(l, s, &in, r->op);
    }
  } while (lower_next_copy(l));
}

cell_list carry_begin(lowering *l, const node_list *leaves) {
  survey s = {0};
  if (own_level(l)->lanes > 1)
    return s.carried;
  visit_all(l, &s, leaves);
  s.loading = true;
  visit_all(l, &s, leaves);
  return s.carried;
}

void carry_enter(lowering *l, const cell_list *carried) {
  EACH (c, *carried) {
    cell held = *c;
    held.value = kernel_get(l->k, c->value);
    PUSH(l->arena, l->cached, held);
  }
}

/* Reading the cell back gives the stored value, or a later one if something else wrote there. */
void carry_leave(lowering *l, const cell_list *carried, const node_list *leaves) {
  if (!carried->count)
    return;
  do {
    EACH (leaf, *leaves) {
      instance in = body_instance(l, *leaf);
      reference_list references = depend_list(l->nest, *leaf, NO_OP);
      EACH (r, references) {
        if (!is_plain(l, *r))
          continue;
        cell stored = cells_identify(l, &in, r->op);
        EACH (c, *carried) {
          cell next = advanced(l, *c);
          if (cells_same(l, &next, &stored))
            kernel_set(l->k, c->value, cells_load(l, &in, r->op, NO_OP));
        }
      }
    }
  } while (lower_next_copy(l));
}

/* What a variant's loads and stores ask of the execution units. */
#include "plan/demand.h"

#include "nest/patch.h"

#include <stdlib.h>

bool stores_neighbours(const nest *n, const statement *s) {
  const op *previous = NULL;
  EACH (o, s->ops) {
    if (o->code != OP_STORE || n->arrays.at[statement_ref(s, o)->array].kind == ARRAY_LOCAL)
      continue;
    const memref *a = previous ? statement_ref(s, previous) : NULL;
    const memref *b = statement_ref(s, o);
    if (a && a->array == b->array && affine_same_terms(a->subscripts, b->subscripts) &&
        b->subscripts->constant - a->subscripts->constant == scalar_bytes(o->type))
      return true;
    previous = o;
  }
  return false;
}

static bool moves_in_patches(const variant *v, int at) {
  copying loops[MAX_DEPTH];
  int count = 0;
  for (int depth = 0; depth <= innermost(v); depth++)
    if (depth != v->lane_depth)
      loops[count++] = (copying){v->site->path.at[depth]->counter, v->copies[depth], 0};
  const op *o = &v->site->statement->ops.at[at];
  return !v->model->by_compiler && v->lanes * scalar_bytes(o->type) >= PATCH_BYTES &&
         (o->code == OP_LOAD || !statement_ref(v->site->statement, o)->scattered) &&
         patch_place(v->model->nest, v->site->statement, at, loops, count) >= 0;
}

demand access_demand(const variant *v, int at) {
  const double misaligned = 1.35;
  const machine *m = v->model->machine;
  const nest *n = v->model->nest;
  const op *o = &v->site->statement->ops.at[at];
  const memref *ref = statement_ref(v->site->statement, o);
  bool stores = o->code == OP_STORE;
  double moves = 1;
  demand d = {.issue = o->guard != NO_OP ? 2 : 1};
  long step = 0;
  int bytes = scalar_bytes(o->type);
  if (in_lanes(v, at)) {
    bool gathers = o->arg[0] != NO_OP && varies(v, o->arg[0], v->lane_depth);
    bool regular = !gathers && memref_step(n, ref, v->site->path.at[v->lane_depth]->counter, &step);
    bool maskable = o->guard == NO_OP || (m->masked_bytes && bytes >= m->masked_bytes);
    int spacing =
        regular && !stores && o->guard == NO_OP ? machine_spacing(step, bytes, v->lanes) : 0;
    if (regular && labs(step) == bytes && maskable) {
      moves = n->arrays.at[ref->array].kind == ARRAY_LOCAL ? 1 : misaligned;
      d.shuffle = step < 0;
      d.stall = stores && o->guard != NO_OP ? m->masked_store_cost / (v->model->seldom ? 4 : 2) : 0;
    } else if (regular && v->model->by_compiler && labs(step) <= 8L * bytes &&
               (!stores || stores_neighbours(n, v->site->statement))) {
      d = (demand){.issue = 3, .shuffle = 2};
    } else if (is_carried(v, at)) {
      return (demand){.issue = 0.5};
    } else if (is_shifted(v, at)) {
      d = (demand){.issue = 4, .vector = 1, .shuffle = 2};
    } else if (machine_alternates(spacing, bytes)) {
      moves = misaligned * spacing;
      d = (demand){.issue = 3.3, .vector = 0.7, .shuffle = 0.3};
    } else if (moves_in_patches(v, at)) {
      double rounds = __builtin_ctz(PATCH_BYTES / bytes);
      moves = (double)v->lanes * bytes / PATCH_BYTES * 1.15;
      d = (demand){.issue = 1.3 * moves + rounds + stores, .vector = moves - 1, .shuffle = rounds};
    } else if (spacing) {
      moves = misaligned * spacing;
      d = (demand){.issue = 3 * moves - 2, .shuffle = 2 * moves - 2};
    } else {
      moves = v->lanes * (regular && labs(step) < m->line_bytes ? 1 : misaligned);
      d = (demand){.issue = moves * (o->guard == NO_OP ? 1.8
                                     : bytes < 4       ? 8
                                                       : 4),
                   .shuffle = v->lanes - 1};
    }
  } else if (v->lanes > 1 && !stores && !v->site->leaf->serial && (!m->broadcasts || bytes < 4)) {
    d = (demand){.issue = 2, .shuffle = 1};
  }
  *(stores ? &d.store : &d.load) = moves;
  return d;
}

/* What a variant's loads and stores wait for: recent stores, and crowded sets of the first cache.
 */
#include "plan/demand.h"

#include "nest/statement.h"

#include <math.h>
#include <stdlib.h>

/* A vector load that takes part of a recent store must wait until that has reached the cache. */
static bool straddles(const variant *v, const memref *load, const memref *store, bool store_first) {
  enum { STORES_IN_FLIGHT = 8 };
  const nest *n = v->model->nest;
  bool straddling = false;
  for (int d = 0; load->array == store->array && d < n->arrays.at[load->array].rank; d++) {
    long gap = store->subscripts[d].constant - load->subscripts[d].constant;
    long step = affine_factor(&load->subscripts[d], v->site->path.at[v->lane_depth]->counter);
    long reach = 0;
    for (int depth = 0; depth <= innermost(v); depth++)
      reach += labs(affine_factor(&load->subscripts[d], v->site->path.at[depth]->counter)) *
               (depth == innermost(v) ? STORES_IN_FLIGHT : v->copies[depth] - 1);
    if (!affine_same_terms(&load->subscripts[d], &store->subscripts[d]) ||
        (!step && labs(gap) > reach))
      return false;
    store_first |= !step && gap < 0;
    bool slides =
        v->lane_depth != innermost(v) &&
        labs(affine_factor(&load->subscripts[d], v->site->leaf->parent->counter)) == labs(step);
    if (step && slides)
      straddling = true;
    else if (step)
      straddling = gap / step % v->lanes && gap / step < (long)STORES_IN_FLIGHT * v->lanes &&
                   gap / step > (store_first && v->lane_depth == innermost(v) ? -v->lanes : 0);
  }
  return straddling;
}

double forwarding_stall(const variant *v, int at) {
  const site *s = v->site;
  const memref *load = statement_ref(s->statement, &s->statement->ops.at[at]);
  bool earlier = true;
  for (int i = 0; v->model->nest->arrays.at[load->array].written && i < s->leaf->parent->body.count;
       i++) {
    const statement *other = s->leaf->parent->body.at[i]->statement;
    /* A store further back than the window has long been completed. */
    int window = v->model->machine->window;
    int first = other == s->statement && at > window ? at - window : 0;
    for (int k = first; other && !other->thin && k < other->ops.count && k < first + 2 * window;
         k++) {
      earlier &= other != s->statement || k < at;
      if (other->ops.at[k].code == OP_STORE &&
          straddles(v, load, statement_ref(other, &other->ops.at[k]), earlier))
        return 2 * v->model->machine->forward_latency;
    }
  }
  return 0;
}

/* Rows that are far apart by an unknown amount, or by a power of two, may share one set of a cache.
 */
static bool may_share_sets(const variant *v, const memref *ref, int depth) {
  enum { FEW_SETS = 2048 };
  long step = 0;
  return !memref_step(v->model->nest, ref, v->site->path.at[depth]->counter, &step) ||
         (step && step % FEW_SETS == 0);
}

/* Whether another reference is in the row that this one comes to next. */
static bool has_next_row(const nest *n, const statement *s, const memref *ref, int counter) {
  int rank = n->arrays.at[ref->array].rank;
  EACH (other, s->refs) {
    bool is_next = other->array == ref->array && !memref_same_row(n, ref, other) && rank > 1;
    for (int d = 1; is_next && d < rank; d++) {
      affine next = affine_offset(ref->subscripts[d], affine_factor(&ref->subscripts[d], counter));
      is_next = affine_equal(&next, &other->subscripts[d]);
    }
    if (is_next)
      return true;
  }
  return false;
}

/* The rows that the copies of an access walk along, less those that another access has. */
static double rows_of(const variant *v, int at) {
  const statement *s = v->site->statement;
  const memref *ref = statement_ref(s, &s->ops.at[at]);
  if (v->model->nest->arrays.at[ref->array].kind == ARRAY_LOCAL || v->site->hidden[at] ||
      v->site->pack_depth[at] || !memref_uses(v->model->nest, ref, v->site->leaf->parent->counter))
    return 0;
  for (const op *o = &s->ops.at[at + 1]; o < s->ops.at + s->ops.count; o++)
    if (opcode_is_memory(o->code) && memref_same_row(v->model->nest, ref, statement_ref(s, o)))
      return 0;
  double rows = 1;
  bool overlaps = false;
  for (int depth = 0; depth < innermost(v); depth++)
    if (v->copies[depth] > 1 && may_share_sets(v, ref, depth)) {
      rows *= v->copies[depth];
      overlaps |= has_next_row(v->model->nest, s, ref, v->site->path.at[depth]->counter);
    }
  return overlaps ? 1 : rows;
}

/* Stores to more rows than a set has ways wait for their lines again and again. */
static double stall_of_copies(const variant *v) {
  enum { MOST_OPERATIONS = 200 };
  const statement *s = v->site->statement;
  double rows = 0;
  double stored = 0;
  for (int at = 0; at < s->ops.count && s->ops.count < MOST_OPERATIONS; at++) {
    double own = opcode_is_memory(s->ops.at[at].code) ? rows_of(v, at) : 0;
    rows += own;
    stored +=
        s->ops.at[at].code == OP_STORE && own ? copies_of(v, at) - v->copies[innermost(v)] : 0;
  }
  return rows > CACHE_WAYS + 1 ? stored * v->model->machine->caches[0].miss_cost / 2 : 0;
}

double conflict_stall(const variant *v) {
  const double load_waits = 0.45;
  const double store_waits = 0.1;
  const nest *n = v->model->nest;
  const machine *m = v->model->machine;
  const statement *s = v->site->statement;
  if (v->model->by_compiler)
    return 0;
  if (v->lanes == 1 || v->lane_depth == innermost(v))
    return stall_of_copies(v);
  bool is_wavefront = false;
  double rows = 0;
  double waits = 0;
  for (int at = 0; at < s->ops.count; at++) {
    const op *o = &s->ops.at[at];
    long step = 0;
    if (!opcode_is_memory(o->code) || !in_lanes(v, at) || v->site->hidden[at] ||
        v->site->pack_depth[at] ||
        memref_step(n, statement_ref(s, o), v->site->path.at[v->lane_depth]->counter, &step) ||
        !memref_step(n, statement_ref(s, o), v->site->leaf->parent->counter, &step) ||
        labs(step) != scalar_bytes(o->type))
      continue;
    is_wavefront |= is_shifted(v, at);
    if (is_shifted(v, at) || is_carried(v, at))
      continue;
    rows += width_at(v, v->lane_depth);
    double revisits = 1 - fmin(1, (double)labs(step) * v->copies[innermost(v)] / m->line_bytes);
    waits += o->code == OP_LOAD ? load_waits * revisits : store_waits * revisits;
  }
  if (rows + (is_wavefront && v->copies[v->lane_depth] > 1) <= CACHE_WAYS)
    return 0;
  return waits * m->caches[0].miss_cost * width_at(v, v->lane_depth) *
         (is_wavefront ? v->copies[innermost(v)] * v->copies[v->lane_depth] : 2);
}

/* The recurrences of a variant. */
#include "plan/variant.h"

#include "nest/branch.h"
#include "nest/footprint.h"
#include "nest/statement.h"

#include <math.h>

static double latency_of(const variant *v, const op *o) {
  const machine *m = v->model->machine;
  if (o->code == OP_LOAD && o->guard != NO_OP)
    return 2 * m->forward_latency;
  if (!opcode_is_arithmetic(o->code) || o->code == OP_PAIR || o->code == OP_RECOVER)
    return o->code == OP_CALL ? 2 * m->call_cost : 0;
  if (o->code == OP_DIVIDE || o->code == OP_SQRT || o->code == OP_REMAINDER)
    return m->divide_latency;
  if (o->code == OP_MULTIPLY || o->code == OP_FMA)
    return m->multiply_latency;
  return scalar_is_float(o->type) && o->code != OP_SELECT ? m->add_latency : o->code != OP_CONVERT;
}

/* Without the guard's knowledge, such a cell has to be loaded again in each iteration. */
static bool may_be_overwritten(const nest *n, const statement *s, const op *load) {
  const nest_array *own = &n->arrays.at[statement_ref(s, load)->array];
  EACH (o, s->ops)
    if (o->code == OP_STORE && &n->arrays.at[statement_ref(s, o)->array] != own &&
        footprint_may_clash(own, &n->arrays.at[statement_ref(s, o)->array]))
      return true;
  return false;
}

/* The longest way from a load to the store that feeds it, per step of the loop at `depth`: within
   one array, or for NO_OP between any. */
static double longest_way(const variant *v, int depth, int array, int *shared_by) {
  const statement *s = v->site->statement;
  const neighbourhood *near = neighbours(v, depth);
  double *ready = NEW_ARRAY(v->model->nest->arena, double, s->ops.count);
  const branch *branches = branch_find(v->model->nest, v->site->leaf);
  double longest = 0;
  for (int at = 0; at < s->ops.count; at++) {
    const op *o = &s->ops.at[at];
    bool counts =
        opcode_is_memory(o->code) && (array == NO_OP || statement_ref(s, o)->array == array);
    ready[at] = counts && o->code == OP_LOAD && near[at].fed_after == 1 ? 0 : -1;
    if (v->model->seldom && branches && branches[at].test != NO_OP && !branches[at].has_other &&
        (v->model->by_compiler || branches[at].is_skipped)) {
      ready[at] = -1;
      continue;
    }
    if (!ready[at] && v->model->by_compiler && may_be_overwritten(v->model->nest, s, o))
      ready[at] = v->model->machine->forward_latency;
    if (depth == innermost(v) && is_shifted(v, at))
      ready[at] = v->model->machine->forward_latency;
    if (!ready[at] && o->guard != NO_OP && varies(v, at, depth))
      ready[at] = v->model->by_compiler ? 0 : v->model->machine->forward_latency;
    /* GCC's branches are predicted, where a kernel waits for its masks. */
    bool skips_test = v->model->by_compiler && branches && o->code == OP_SELECT;
    for (int i = skips_test ? 1 : 0; i < (v->model->by_compiler ? OP_ARGUMENTS : OP_OPERANDS); i++)
      if (op_operand(o, i) != NO_OP && ready[op_operand(o, i)] >= 0)
        ready[at] = fmax(ready[at], ready[op_operand(o, i)] + latency_of(v, o));
    if (!counts || o->code != OP_STORE || ready[at] < 0 || !near[at].feeds)
      continue;
    int sharing = 1;
    for (int d = 0; d <= innermost(v); d++)
      if (!varies(v, at, d) && !(statement_ref(s, o)->reduces && v->lane_depth == innermost(v)))
        sharing *= v->copies[d];
    if (ready[at] * sharing > longest * *shared_by) {
      longest = ready[at];
      *shared_by = sharing;
    }
  }
  return longest;
}

/* A way from one array to another takes two steps to come back, if it does at all. */
static double recurrence(const variant *v, int depth, int *shared_by) {
  enum { MOST_ARRAYS = 4 };
  const statement *s = v->site->statement;
  const neighbourhood *near = neighbours(v, depth);
  int arrays[MOST_ARRAYS + 1];
  int count = 0;
  for (int at = 0; at < s->ops.count && count <= MOST_ARRAYS; at++) {
    if (s->ops.at[at].code != OP_STORE || !near[at].feeds)
      continue;
    arrays[count] = statement_ref(s, &s->ops.at[at])->array;
    count += !count || arrays[count - 1] != arrays[count];
  }
  double longest = count ? longest_way(v, depth, NO_OP, shared_by) : 0;
  if (count <= 1 || count > MOST_ARRAYS)
    return longest;
  longest /= 2;
  for (int i = 0; i < count; i++) {
    int sharing = 1;
    double own = longest_way(v, depth, arrays[i], &sharing);
    if (own * sharing >= longest * *shared_by) {
      longest = own;
      *shared_by = sharing;
    }
  }
  return longest;
}

/* Whether the vectors before a serial statement load from an array that it stores to. */
static bool feeds_lanes(const variant *v) {
  const node *leaf = v->site->leaf;
  const statement *before = leaf->serial && tree_position(leaf)
                                ? leaf->parent->body.at[tree_position(leaf) - 1]->statement
                                : NULL;
  for (int at = 0; before && at < before->ops.count; at++)
    EACH (store, leaf->statement->ops)
      if (before->ops.at[at].code == OP_LOAD && store->code == OP_STORE &&
          statement_ref(before, &before->ops.at[at])->array ==
              statement_ref(leaf->statement, store)->array)
        return true;
  return false;
}

double latency_bound(const variant *v, double instructions) {
  const site *s = v->site;
  const machine *m = v->model->machine;
  int inner = innermost(v);
  int sharing = 1;
  double alone = recurrence(v, inner, &sharing);
  double chain = alone * sharing;
  if (sharing == 1 && !(v->lanes > 1 && v->lane_depth == inner && !s->leaf->serial))
    chain *= v->copies[inner];
  if (s->leaf->serial && v->lane_depth == inner)
    chain *= v->lanes;
  /* Copies follow each other in the code, so long ones cannot overlap. */
  double copies = 1;
  for (int depth = 0; depth <= inner; depth++)
    copies *= v->copies[depth];
  chain = fmax(chain, alone * copies * fmin(1, instructions / copies / m->window));
  /* A vector waits for all the single stores in it, so neither copies nor runs overlap. */
  if (v->lanes > 1 && feeds_lanes(v))
    return copies * (fmax(alone, recurrence(v, v->lane_depth, &sharing)) * v->lanes +
                     3 * m->forward_latency);
  /* Short runs of the loop overlap each other, and so do iterations whose copies form a chain. GCC
   * folds loads and tests into other instructions. */
  double share_of_window = (v->model->by_compiler ? 0.6 : 1) * instructions / m->window;
  chain *= fmin(1, s->trips[inner] / width_at(v, inner) * share_of_window + 0.15);
  double overlap = (chain > 0 ? 2 : 1) * instructions / m->window;
  for (int depth = 0; depth < inner; depth++)
    if (v->copies[depth] > 1 && depth != v->lane_depth && sharing == 1) {
      int others = 1;
      double link = recurrence(v, depth, &others);
      chain = fmax(chain, link * v->copies[depth] * fmin(1, overlap));
    }
  return chain;
}

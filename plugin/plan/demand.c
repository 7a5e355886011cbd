#include "plan/demand.h"

#include "nest/branch.h"
#include "nest/stop.h"

#include <math.h>
#include <stdlib.h>

enum { GENERAL_REGISTERS = 12 };

static void add(demand *d, double times, demand more) {
  d->issue += times * more.issue;
  d->vector += times * more.vector;
  d->multiply += times * more.multiply;
  d->load += times * more.load;
  d->store += times * more.store;
  d->shuffle += times * more.shuffle;
  d->divide += times * more.divide;
  d->stall += times * more.stall;
}

/* Vector instruction sets lack much for 64-bit and 8-bit integers. */
static double instructions_for(const variant *v, int at) {
  const machine *m = v->model->machine;
  const op *ops = v->site->statement->ops.at;
  const op *o = &ops[at];
  scalar from = o->arg[0] == NO_OP ? o->type : ops[o->arg[0]].type;
  bool wide = from == T_I64 || from == T_U64 || o->type == T_I64 || o->type == T_U64;
  bool lacks = in_lanes(v, at) && wide && m->masked_bytes != 1;
  switch (o->code) {
  case OP_CONVERT:
    if (scalar_is_float(from) != scalar_is_float(o->type))
      return lacks ? 4.0 * v->lanes : from == T_U32 || o->type == T_U32 ? 6 : 1;
    return !in_lanes(v, at) ? scalar_is_float(from)
                            : 2.0 * abs(__builtin_ctz(scalar_bytes(from)) -
                                        __builtin_ctz(scalar_bytes(o->type)));
  case OP_MULTIPLY:
  case OP_SHIFT_RIGHT:
  case OP_SHIFT_LEFT:
    return lacks || (in_lanes(v, at) && scalar_bytes(from) == 1) ? 6 : 1;
  case OP_DIVIDE:
  case OP_REMAINDER:
    return scalar_is_float(o->type) ? 1 : lacks ? 8.0 * v->lanes : in_lanes(v, at) ? 9 : 4;
  case OP_MIN:
  case OP_MAX:
  case OP_COPYSIGN:
    return lacks || !m->rounds ? 3 : 1.5;
  case OP_SELECT:
    return in_lanes(v, at) && op_is_zero(&ops[o->arg[2]]) ? 1 : m->rounds ? 1.5 : 3;
  case OP_PAIR:
    return 0;
  case OP_RECOVER:
    return in_lanes(v, at) ? 4 : 3;
  case OP_ROUND:
    return 4;
  default:
    return 1;
  }
}

static bool is_library_call(const variant *v, const op *o) {
  bool rounds = o->code >= OP_FLOOR && o->code <= OP_ROUND;
  return o->code == OP_CALL || (rounds && !v->model->machine->rounds) ||
         (o->code == OP_ROUND && v->model->by_compiler);
}

static demand arithmetic_demand(const variant *v, int at) {
  const machine *m = v->model->machine;
  const op *ops = v->site->statement->ops.at;
  const op *o = &ops[at];
  double lanes = in_lanes(v, at) ? v->lanes : 1;
  if (is_library_call(v, o))
    return (demand){.stall = lanes * (o->code == OP_CALL ? m->call_cost : m->call_cost / 3) +
                             4 * (lanes - 1)};
  double count = instructions_for(v, at) + (o->guard != NO_OP && !v->model->by_compiler ? 0.7 : 0);
  bool is_float =
      scalar_is_float(o->type) || (o->arg[0] != NO_OP && scalar_is_float(ops[o->arg[0]].type));
  demand d = {.issue = count, .vector = is_float || lanes > 1 ? count : 0};
  if (o->code == OP_MULTIPLY || o->code == OP_FMA || (is_float && o->code == OP_ADD))
    d.multiply = o->code == OP_ADD ? 0 : 1;
  if (o->code == OP_SQRT || (is_float && o->code == OP_DIVIDE))
    d.divide = m->divide_cost * (o->code == OP_SQRT ? 1.8 : 1) * (o->type == T_F32 ? 0.7 : 1);
  else if ((o->code == OP_DIVIDE || o->code == OP_REMAINDER) && ops[o->arg[1]].code != OP_CONSTANT)
    d.divide = 1.5 * m->divide_cost * lanes;
  if (v->model->by_compiler && lanes == 1 && is_float && o->type == T_BOOL && !v->model->seldom)
    d.stall = m->branch_miss / 24;
  return d;
}

static demand demand_of(const variant *v, int at) {
  const op *o = &v->site->statement->ops.at[at];
  if (o->code == OP_CONSTANT || o->code == OP_INVARIANT)
    return (demand){0};
  demand d = opcode_is_memory(o->code) ? access_demand(v, at) : arithmetic_demand(v, at);
  if (o->code == OP_LOAD && in_lanes(v, at) && !is_carried(v, at) && !is_shifted(v, at))
    d.stall += v->stalls[at];
  if (opcode_is_memory(o->code))
    return d;
  if (v->lanes > 1 && !varies(v, at, v->lane_depth) && scalar_is_float(o->type))
    add(&d, 1, (demand){.issue = 1, .multiply = 0.5, .shuffle = 1});
  if (v->lanes > 1 && varies(v, at, v->lane_depth) && !v->as_vector[at] && !v->site->leaf->serial)
    d.issue = v->lanes / 2.0;
  return d;
}

/* Filling a pack happens once for all iterations of the loops that the operand does not vary in. */
static double fill_frequency(const variant *v, int at) {
  const site *s = v->site;
  int root = at;
  while (!s->pack_depth[root])
    root++;
  double count = copies_of(v, at);
  for (int depth = s->pack_depth[root] - 1; depth <= innermost(v); depth++) {
    int counter = reuse_counter(v->model->nest, s->path.at[depth]);
    bool moves = false;
    for (int inner = depth; inner <= innermost(v); inner++)
      moves |= s->path.at[inner]->counter == counter && varies(v, root, inner);
    count /= moves ? 1 : fmax(1, s->trips[depth] / width_at(v, depth));
  }
  return count;
}

/* GCC's own loop leaves by a branch, and needs no flag, masks or kept values. */
static bool only_serves_stopping(const variant *v, const op *o) {
  const nest *n = v->model->nest;
  return v->model->by_compiler && stop_is_possible(n, v->site->leaf->parent->counter) &&
         (o->code == OP_SELECT || o->code == OP_INDEX ||
          (o->type == T_BOOL && !opcode_is_comparison(o->code)));
}

/* GCC's scalar code has its counters at hand, and needs no instruction to join two paths. */
static bool is_left_to_branches(const variant *v, int at) {
  const statement *s = v->site->statement;
  const op *o = &s->ops.at[at];
  if (!v->model->by_compiler || v->lanes > 1)
    return false;
  if (o->code == OP_SELECT)
    return s->ops.at[o->arg[1]].guard != NO_OP || s->ops.at[o->arg[2]].guard != NO_OP;
  return (o->code == OP_INDEX && s->indices.at[o->value].count == 1) ||
         (o->type == T_BOOL && (o->code == OP_NOT || o->code == OP_AND || o->code == OP_OR));
}

/* The share of the runs in which an operation is not jumped over. */
static double share_of_runs(const variant *v, const branch *branches, int at) {
  const double seldom = 0.02;
  if (only_serves_stopping(v, &v->site->statement->ops.at[at]) || is_left_to_branches(v, at))
    return 0;
  if (v->model->by_compiler && v->lanes == 1 &&
      !stop_is_possible(v->model->nest, v->site->leaf->parent->counter) &&
      v->site->statement->ops.at[at].guard != NO_OP && (!branches || branches[at].test == NO_OP))
    return 0.5;
  if (!branches || branches[at].test == NO_OP ||
      !(v->model->by_compiler ? v->lanes == 1 : branches[at].is_skipped))
    return 1;
  bool steady = v->model->seldom || !in_lanes(v, branches[at].test);
  if (branches[at].has_other || !v->model->seldom)
    return steady ? 0.5 : 1;
  return fmin(1, seldom * (in_lanes(v, branches[at].test) ? v->lanes : 1));
}

/* Each jump takes its test, and on one lane's data is often mispredicted. */
static demand jumps_demand(const variant *v, const branch *branches) {
  const statement *s = v->site->statement;
  bool *counted = NEW_ARRAY(v->model->nest->arena, bool, s->ops.count);
  demand total = {0};
  for (int at = 0; branches && at < s->ops.count; at++) {
    int test = branches[at].test;
    bool jumps = v->model->by_compiler ? v->lanes == 1 : branches[at].is_skipped;
    if (test == NO_OP || counted[test] || !jumps)
      continue;
    counted[test] = true;
    double miss = v->model->seldom ? 0 : v->model->machine->branch_miss / 12;
    add(&total, frequency(v, test),
        in_lanes(v, test) ? (demand){.issue = 5, .shuffle = 2}
                          : (demand){.issue = 1, .stall = miss});
  }
  return total;
}

static demand operations_demand(const variant *v) {
  const site *s = v->site;
  const branch *branches = branch_find(v->model->nest, s->leaf);
  demand total = jumps_demand(v, branches);
  total.issue += 1.5;
  for (int at = 0; at < s->statement->ops.count; at++) {
    if (s->hidden[at] || s->pack_depth[at]) {
      demand fill = demand_of(v, at);
      add(&total, fill_frequency(v, at),
          (demand){.stall = fill.issue / 2 + (s->pack_depth[at] != 0)});
    }
    if (s->pack_depth[at])
      add(&total, frequency(v, at), (demand){.issue = 1, .load = 1});
    else if (!s->hidden[at])
      add(&total, share_of_runs(v, branches, at) * frequency(v, at), demand_of(v, at));
  }
  return total;
}

/* Values beyond the registers cost a load each time, and a store too if they change. */
static demand spills(const variant *v) {
  const site *s = v->site;
  int inner = innermost(v);
  int first_jam = 0;
  while (first_jam <= inner && v->copies[first_jam] == 1)
    first_jam++;
  double changing = 1;
  int carried = 0; /* the copies of a recurrence pass the same few values to each other */
  double steady = 0;
  double shared = 0; /* steady too, and wanted by every copy */
  double pointers = 0;
  for (int at = 0; at < s->statement->ops.count && first_jam <= inner; at++) {
    const op *o = &s->statement->ops.at[at];
    if (s->hidden[at] || (o->code != OP_LOAD && !s->pack_depth[at]))
      continue;
    const neighbourhood *near = &neighbours(v, inner)[at];
    if (near->repeats)
      continue;
    if (near->fed_after == 1 && varies(v, at, inner) && carried++)
      continue;
    if (near->fed_after == 1 || (varies(v, at, inner) && !varies(v, at, first_jam)))
      changing += copies_of(v, at);
    else if (!varies(v, at, inner))
      *(varies(v, at, first_jam) ? &steady : &shared) += copies_of(v, at);
    else if (neighbours(v, first_jam)[at].shadowed)
      changing += (double)copies_of(v, at) / v->copies[first_jam];
    if (varies(v, at, inner) && !s->pack_depth[at] && !near->shadowed)
      pointers +=
          access_demand(v, at).load * frequency(v, at) /
          (v->lane_depth >= 0 && varies(v, at, v->lane_depth) ? v->copies[v->lane_depth] : 1);
  }
  double registers = v->model->machine->registers;
  double stored = fmax(0, changing - registers);
  double excess = fmax(0, changing + steady + shared - registers);
  double loaded = excess +
                  (shared > 0 ? fmin(excess, shared) * (v->copies[first_jam] / 2.0 - 1) : 0) +
                  fmax(0, pointers - GENERAL_REGISTERS) / 2;
  /* Rows of unknown length may all fall into one set of the first cache. */
  if (v->lanes == 1 && carried)
    loaded += 8 * fmax(0, v->copies[first_jam] + 2 - CACHE_WAYS);
  return (demand){.issue = 2 * stored + loaded, .load = stored + loaded, .store = 1.5 * stored};
}

/* GCC makes short vectors of neighbouring cells, unless the test of a complex product is between.
 */
static bool is_paired_by_compiler(const nest *n, const statement *s) {
  EACH (o, s->ops)
    if (o->code == OP_RECOVER)
      return false;
  return stores_neighbours(n, s);
}

demand demand_total(const variant *v) {
  demand d = operations_demand(v);
  add(&d, 1, spills(v));
  d.stall += conflict_stall(v);
  if (v->model->by_compiler && v->lanes == 1 &&
      is_paired_by_compiler(v->model->nest, v->site->statement))
    add(&d, -0.4, d);
  return d;
}

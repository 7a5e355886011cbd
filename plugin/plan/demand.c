#include "plan/demand.h"

#include "nest/branch.h"
#include "nest/patch.h"
#include "nest/stop.h"

#include <math.h>
#include <stdlib.h>

enum { GENERAL_REGISTERS = 12, CACHE_WAYS = 8 };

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

/* GCC pairs such statements in short vectors. */
static bool stores_neighbours(const nest *n, const statement *s) {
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

static demand access_demand(const variant *v, int at) {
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
      d.stall = stores && o->guard != NO_OP ? m->masked_store_cost : 0;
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
      d = (demand){.issue = moves * (o->guard != NO_OP ? 4 : 1.8), .shuffle = v->lanes - 1};
    }
  } else if (v->lanes > 1 && !stores && !v->site->leaf->serial && (!m->broadcasts || bytes < 4)) {
    d = (demand){.issue = 2, .shuffle = 1};
  }
  *(stores ? &d.store : &d.load) = moves;
  return d;
}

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
    if (step)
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
  case OP_SELECT:
    return lacks || !m->rounds ? 3 : 1.5;
  case OP_PAIR:
    return 0;
  case OP_RECOVER:
    return in_lanes(v, at) ? 4 : 1;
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

/* The share of the runs in which an operation is not jumped over. */
static double share_of_runs(const variant *v, const branch *branches, int at) {
  const double seldom = 0.02;
  if (only_serves_stopping(v, &v->site->statement->ops.at[at]))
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

/* So may the rows that lanes walk along, and then each visit to a line misses. */
static double conflict_stall(const variant *v) {
  const double load_waits = 0.45;
  const double store_waits = 0.1;
  const nest *n = v->model->nest;
  const machine *m = v->model->machine;
  const statement *s = v->site->statement;
  if (v->lanes == 1 || v->lane_depth == innermost(v))
    return 0;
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
  if (rows <= CACHE_WAYS)
    return 0;
  return waits * m->caches[0].miss_cost * width_at(v, v->lane_depth) *
         (is_wavefront ? v->copies[innermost(v)] : 2);
}

demand demand_total(const variant *v) {
  demand d = operations_demand(v);
  add(&d, 1, spills(v));
  d.stall += conflict_stall(v);
  if (v->model->by_compiler && v->lanes == 1 &&
      stores_neighbours(v->model->nest, v->site->statement))
    add(&d, -0.4, d);
  return d;
}

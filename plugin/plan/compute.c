/* The cycles that a statement's instructions take: the busiest execution unit, or the longest chain
   of results that each iteration hands to the next. */
#include "plan/cost.h"

#include "base/number.h"
#include "nest/footprint.h"
#include "nest/statement.h"

#include <math.h>

enum {
  GENERAL_REGISTERS = 12,
  CACHE_WAYS = 8,
  NO_DISTANCE = 1 << 20,
  LOOP_ENTRY_CYCLES = 5,
  PACK_CHECK_CYCLES = 6,
  STRETCH_CYCLES = 50,
  EDGE_CYCLES = 6,
  UNROLLED_INSTRUCTIONS = 1500
};

typedef struct {
  double issue, vector, multiply, load, store, shuffle, divide;
  double stall; /* cycles in which nothing else gets done */
} demand;

/* How a reference relates to the others as one counter advances. */
typedef struct {
  bool repeats;  /* an earlier reference has the same cell */
  bool shadowed; /* one step later, another reference has had its cell */
  bool feeds;    /* one step later, a load has its cell */
  int fed_after; /* the steps after which it loads what a store wrote, or NO_DISTANCE */
} neighbourhood;

/* One variant of the loops around a statement. */
typedef struct {
  model *model;
  const site *site;
  int copies[MAX_DEPTH];
  int lanes, lane_depth;
  bool repeats; /* the last vector can overlap the one before it */
  const bool *as_vector;
  double *stalls; /* of each vector load */
} variant;

/* The steps of `counter` after which `b` is where `a` was; NO_DISTANCE if it never is. */
static int steps_behind(const nest *n, const memref *a, const memref *b, int counter) {
  long steps = NO_DISTANCE;
  if (a->array != b->array || a->scattered || b->scattered)
    return NO_DISTANCE;
  for (int d = 0; d < n->arrays.at[a->array].rank; d++) {
    long gap = a->subscripts[d].constant - b->subscripts[d].constant;
    long factor = affine_factor(&a->subscripts[d], counter);
    if (!affine_same_terms(&a->subscripts[d], &b->subscripts[d]) || (factor ? gap % factor : gap) ||
        (factor && steps != NO_DISTANCE && steps != gap / factor))
      return NO_DISTANCE;
    steps = factor ? gap / factor : steps;
  }
  return steps == NO_DISTANCE ? 0 : (int)lesser(greater(steps, -NO_DISTANCE), NO_DISTANCE);
}

static neighbourhood survey(const nest *n, const statement *s, const variable_list *same_array,
                            const op *own, int counter) {
  const memref *ref = statement_ref(s, own);
  bool moves = memref_uses(n, ref, counter);
  neighbourhood found = {.fed_after = NO_DISTANCE};
  EACH (at, *same_array) {
    const op *o = &s->ops.at[*at];
    if (o == own)
      continue;
    int steps = steps_behind(n, statement_ref(s, o), ref, counter);
    found.repeats |= steps == 0 && o < own;
    found.shadowed |= steps == 1;
    found.feeds |= o->code == OP_LOAD && steps == -(int)moves;
    if (o->code == OP_STORE && steps != NO_DISTANCE && steps >= moves)
      found.fed_after = (int)lesser(found.fed_after, greater(steps, 1));
  }
  return found;
}

static const neighbourhood *neighbours(const variant *v, int depth) {
  nest *n = v->model->nest;
  const statement *s = v->site->statement;
  int counter = v->site->path.at[depth]->counter;
  int key[] = {s->lineage, counter};
  table_value *known = table_slot(n->lasting, &v->model->neighbours, key, sizeof key);
  if (!known->pointer) {
    neighbourhood *all = NEW_ARRAY(n->lasting, neighbourhood, s->ops.count);
    variable_list *by_array = NEW_ARRAY(n->arena, variable_list, n->arrays.count);
    for (int at = 0; at < s->ops.count; at++)
      if (opcode_is_memory(s->ops.at[at].code))
        PUSH(n->arena, by_array[statement_ref(s, &s->ops.at[at])->array], at);
    for (int array = 0; array < n->arrays.count; array++)
      EACH (at, by_array[array]) {
        all[*at] = survey(n, s, &by_array[array], &s->ops.at[*at], counter);
        v->model->work += by_array[array].count / 8;
      }
    known->pointer = all;
  }
  return known->pointer;
}

static bool varies(const variant *v, int at, int depth) {
  return v->site->variance[at] >> depth & 1;
}
static int innermost(const variant *v) { return v->site->path.count - 1; }
static bool in_lanes(const variant *v, int at) { return v->lanes > 1 && v->as_vector[at]; }

static int copies_of(const variant *v, int at) {
  int copies = 1;
  for (int depth = 0; depth <= innermost(v); depth++)
    copies *= varies(v, at, depth) ? v->copies[depth] : 1;
  return copies;
}

static double width_at(const variant *v, int depth) {
  return v->copies[depth] * (depth == v->lane_depth ? v->lanes : 1);
}

/* How often an operation runs for each run of the unrolled body. */
static double frequency(const variant *v, int at) {
  const op *o = &v->site->statement->ops.at[at];
  double count = copies_of(v, at);
  bool hoisted = o->code == OP_STORE ? !v->model->by_compiler : o->guard == NO_OP;
  for (int depth = innermost(v); hoisted && depth >= 0 && !varies(v, at, depth); depth--)
    count /= fmax(1, v->site->trips[depth] / width_at(v, depth));
  if (v->site->leaf->serial && v->lanes > 1 &&
      (varies(v, at, v->lane_depth) || opcode_is_memory(o->code)))
    count *= v->lanes;
  if (o->code != OP_LOAD || v->site->pack_depth[at])
    return count;
  for (int depth = 0; depth <= innermost(v); depth++)
    if (v->copies[depth] > 1 && depth != v->lane_depth && neighbours(v, depth)[at].shadowed)
      return neighbours(v, depth)[at].repeats ? 0 : count / v->copies[depth];
  return neighbours(v, innermost(v))[at].repeats ? 0 : count;
}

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
    if (regular && labs(step) == bytes && maskable) {
      moves = n->arrays.at[ref->array].kind == ARRAY_LOCAL ? 1 : misaligned;
      d.shuffle = step < 0;
      d.stall = stores && o->guard != NO_OP ? m->masked_store_cost : 0;
    } else if (regular && v->model->by_compiler && labs(step) <= 8L * bytes &&
               (!stores || stores_neighbours(n, v->site->statement))) {
      d = (demand){.issue = 3, .shuffle = 2};
    } else if (regular && !stores && o->guard == NO_OP && machine_spacing(step, bytes, v->lanes)) {
      moves = misaligned * machine_spacing(step, bytes, v->lanes);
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

static double forwarding_stall(const variant *v, int at) {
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
  if (v->model->by_compiler && lanes == 1 && is_float && o->type == T_BOOL)
    d.stall = m->branch_miss / 12;
  return d;
}

static demand demand_of(const variant *v, int at) {
  const op *o = &v->site->statement->ops.at[at];
  if (o->code == OP_CONSTANT || o->code == OP_INVARIANT)
    return (demand){0};
  demand d = opcode_is_memory(o->code) ? access_demand(v, at) : arithmetic_demand(v, at);
  if (o->code == OP_LOAD && in_lanes(v, at))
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

static demand total_demand(const variant *v) {
  const site *s = v->site;
  demand total = {.issue = 1.5};
  for (int at = 0; at < s->statement->ops.count; at++) {
    double skipped =
        v->model->by_compiler && v->lanes == 1 && s->statement->ops.at[at].guard != NO_OP ? 0.5 : 1;
    if (s->hidden[at] || s->pack_depth[at]) {
      demand fill = demand_of(v, at);
      add(&total, fill_frequency(v, at),
          (demand){.stall = fill.issue / 2 + (s->pack_depth[at] != 0)});
    }
    if (s->pack_depth[at])
      add(&total, frequency(v, at), (demand){.issue = 1, .load = 1});
    else if (!s->hidden[at])
      add(&total, skipped * frequency(v, at), demand_of(v, at));
  }
  return total;
}

static double latency_of(const variant *v, const op *o) {
  const machine *m = v->model->machine;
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

/* The longest way from a load to the store that feeds it, per step of the loop at `depth`. */
static double recurrence(const variant *v, int depth, int *shared_by) {
  const statement *s = v->site->statement;
  const neighbourhood *near = neighbours(v, depth);
  double *ready = NEW_ARRAY(v->model->nest->arena, double, s->ops.count);
  double longest = 0;
  for (int at = 0; at < s->ops.count; at++) {
    const op *o = &s->ops.at[at];
    ready[at] = o->code == OP_LOAD && near[at].fed_after == 1 ? 0 : -1;
    if (!ready[at] && v->model->by_compiler && may_be_overwritten(v->model->nest, s, o))
      ready[at] = v->model->machine->forward_latency;
    for (int i = 0; i < OP_OPERANDS; i++)
      if (op_operand(o, i) != NO_OP && ready[op_operand(o, i)] >= 0)
        ready[at] = fmax(ready[at], ready[op_operand(o, i)] + latency_of(v, o));
    if (o->code != OP_STORE || ready[at] < 0 || !near[at].feeds)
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

static double latency_bound(const variant *v, double instructions) {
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
  /* Short runs of the loop overlap each other, and so do iterations whose copies form a chain. */
  chain *= fmin(1, s->trips[inner] / width_at(v, inner) * instructions / m->window + 0.15);
  for (int depth = 0; depth < inner && chain > 0; depth++)
    if (v->copies[depth] > 1 && depth != v->lane_depth && sharing == 1) {
      int others = 1;
      double link = recurrence(v, depth, &others);
      chain = fmax(chain, link * v->copies[depth] * fmin(1, 2 * instructions / m->window));
    }
  return chain;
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
      steady += copies_of(v, at);
    else if (neighbours(v, first_jam)[at].shadowed)
      changing += (double)copies_of(v, at) / v->copies[first_jam];
    if (varies(v, at, inner) && !s->pack_depth[at] && !near->shadowed)
      pointers +=
          access_demand(v, at).load * frequency(v, at) /
          (v->lane_depth >= 0 && varies(v, at, v->lane_depth) ? v->copies[v->lane_depth] : 1);
  }
  double registers = v->model->machine->registers;
  double stored = fmax(0, changing - registers);
  double loaded =
      fmax(0, changing + steady - registers) + fmax(0, pointers - GENERAL_REGISTERS) / 2;
  /* Rows of unknown length may all fall into one set of the first cache. */
  if (v->lanes == 1 && carried)
    loaded += 8 * fmax(0, v->copies[first_jam] + 2 - CACHE_WAYS);
  return (demand){.issue = 2 * stored + loaded, .load = stored + loaded, .store = 1.5 * stored};
}

/* Each has its own ends in the loop, which lowering has to find and to run apart. */
static int differing_statements(const node *loop) {
  int count = 0;
  for (int i = 1; i < loop->body.count; i++)
    count += loop->body.at[i]->statement && loop->body.at[i - 1]->statement &&
             !domain_equal(&loop->body.at[i]->statement->domain,
                           &loop->body.at[i - 1]->statement->domain);
  return count;
}

static double loop_overheads(const variant *v) {
  const site *s = v->site;
  double cycles = 0;
  double runs = 1;
  for (int depth = innermost(v); depth >= 0; depth--) {
    runs /= fmax(1, s->trips[depth] / width_at(v, depth));
    double entry = v->model->by_compiler ? LOOP_ENTRY_CYCLES / 2.0 : LOOP_ENTRY_CYCLES;
    for (int at = 0; depth == innermost(v) && at < s->statement->ops.count; at++)
      entry += s->pack_depth[at] ? PACK_CHECK_CYCLES : 0;
    if (s->path.at[depth]->body.count > 1 && depth == innermost(v) && !v->model->by_compiler)
      entry += STRETCH_CYCLES * differing_statements(s->path.at[depth]);
    if (s->trips[depth] / width_at(v, depth) > 24)
      entry += v->model->machine->branch_miss / 2;
    if (s->path.at[depth]->body.at[0] == (depth == innermost(v) ? s->leaf : s->path.at[depth + 1]))
      cycles += runs * entry;
  }
  return cycles;
}

static double cycles_per_point(const variant *v) {
  const machine *m = v->model->machine;
  demand d = total_demand(v);
  add(&d, 1, spills(v));
  if (v->model->by_compiler && v->lanes == 1 &&
      stores_neighbours(v->model->nest, v->site->statement))
    add(&d, -0.4, d);
  double units[] = {d.issue / m->issue_rate,
                    (d.vector + d.shuffle) / m->vector_rate,
                    d.multiply / m->multiply_rate,
                    d.load / m->load_rate,
                    d.store / m->store_rate,
                    d.shuffle / m->shuffle_rate,
                    d.divide,
                    latency_bound(v, d.issue)};
  /* Units that are nearly as busy as the busiest get in its way. */
  double sum = 0;
  for (size_t i = 0; i < sizeof units / sizeof *units; i++)
    sum += pow(units[i], 6);
  double cycles = pow(sum, 1.0 / 6) + d.stall + loop_overheads(v);
  /* Unrolled code costs compile time, and stops fitting the caches for decoded instructions. */
  double copies = 1;
  for (int depth = 0; depth <= innermost(v); depth++) {
    cycles /= width_at(v, depth);
    copies *= v->copies[depth];
  }
  double straight =
      v->model->by_compiler ? 0 : fmax(0, d.issue / copies - UNROLLED_INSTRUCTIONS / 4.0) / 2;
  return cycles * (1 + (d.issue * (1 - 1 / copies) + straight) / UNROLLED_INSTRUCTIONS);
}

/* The share of a loop's iterations that is left over after whole blocks of `width`. */
static double left_over(const variant *v, int depth, int width) {
  const site *s = v->site;
  double trips = s->trips[depth];
  int counter = s->path.at[depth]->counter;
  bool exact = true;
  EACH (condition, s->statement->domain)
    exact &= !affine_factor(condition, counter) || condition->count == 1;
  double whole = shape_extent(s->shape, counter);
  if (trips < width)
    return 1;
  double in_tiles = trips < whole || exact ? fmod(round(trips), width) / trips : 0;
  return fmin(1, in_tiles + (exact && trips >= whole ? 0 : (width - 1) / 2.0 / whole));
}

/* The average over whole blocks and remainders, of the loops from `depth` inwards. */
static double blend(variant v, int depth) {
  const double negligible = 0.02;
  while (depth <= innermost(&v) && width_at(&v, depth) == 1)
    depth++;
  if (depth > innermost(&v))
    return cycles_per_point(&v);
  double rest = left_over(&v, depth, (int)width_at(&v, depth));
  double full = rest < 1 ? blend(v, depth + 1) : 0;
  if (rest < negligible)
    return full * (1 + 2 * rest);
  if (v.repeats && v.lane_depth == depth && v.copies[depth] == 1 && rest < 1)
    return full * (1 + rest);
  double share = rest;
  if (v.copies[depth] > 1) {
    v.copies[depth] = 1;
    double narrow = v.lane_depth == depth ? left_over(&v, depth, v.lanes) : 0;
    share = rest - fmin(rest, narrow);
    full = (1 - rest) * full + (share > 0 ? share * blend(v, depth + 1) : 0);
    share = rest - share;
  } else {
    full *= 1 - rest;
  }
  v.lanes = v.lane_depth == depth ? 1 : v.lanes;
  return full + (share > 0 ? share * blend(v, depth + 1) : 0);
}

double compute_cycles(model *m, const site *s) {
  if (!s->path.count)
    return 0;
  variant v = {.model = m, .site = s, .lanes = 1, .lane_depth = -1};
  for (int depth = 0; depth < s->path.count; depth++) {
    const node *loop = s->path.at[depth];
    v.copies[depth] = s->statement->thin ? 1 : loop->copies;
    if (loop->lanes > 1 && !s->statement->thin) {
      v.lanes = loop->lanes;
      v.lane_depth = depth;
      v.repeats = !m->by_compiler && tree_is_innermost(loop) &&
                  reuse_can_repeat(m->nest, &(node_list){loop->body.at, loop->body.count, 0});
      v.as_vector = s->leaf->serial ? NEW_ARRAY(m->nest->arena, bool, s->statement->ops.count)
                                    : statement_vector_ops(m->nest, s->statement, loop->counter);
    }
  }
  v.stalls = NEW_ARRAY(m->nest->arena, double, s->statement->ops.count);
  for (int at = 0; at < s->statement->ops.count; at++)
    if (s->statement->ops.at[at].code == OP_LOAD && in_lanes(&v, at))
      v.stalls[at] = forwarding_stall(&v, at);
  /* A thin statement makes the block around it take its iterations one by one. */
  bool breaks_block = s->statement->thin && reuse_blocks(m->nest, s->leaf).count;
  return s->points * (blend(v, 0) + (breaks_block ? EDGE_CYCLES : 0));
}

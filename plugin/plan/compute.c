/* The cycles that a statement's instructions take: the busiest execution unit, or the longest chain
   of results that each iteration hands to the next. */
#include "plan/cost.h"

#include "nest/prefix.h"
#include "nest/record.h"
#include "plan/demand.h"

#include <math.h>

enum {
  LOOP_ENTRY_CYCLES = 5,
  PACK_CHECK_CYCLES = 6,
  STRETCH_CYCLES = 50,
  EDGE_CYCLES = 6,
  UNROLLED_INSTRUCTIONS = 1500
};

/* Each has its own ends in the loop, which lowering has to find and to run apart. */
static int differing_statements(const node *loop) {
  int count = 0;
  for (int i = 1; i < loop->body.count; i++)
    count += loop->body.at[i]->statement && loop->body.at[i - 1]->statement &&
             !domain_equal(&loop->body.at[i]->statement->domain,
                           &loop->body.at[i - 1]->statement->domain);
  return count;
}

/* The part of a body that pays for the loop's runs: the first that takes part in all of them. */
static const node *leader_of(const node *loop) {
  EACH (part, loop->body)
    if (!(*part)->statement || !(*part)->statement->thin)
      return *part;
  return loop->body.at[0];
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
    if (depth == v->lane_depth && v->lanes > 1)
      EACH (ref, s->statement->refs)
        entry += ref->reduces && !memref_uses(v->model->nest, ref, s->path.at[depth]->counter)
                     ? log2(v->lanes)
                     : 0;
    if (s->trips[depth] / width_at(v, depth) > 24)
      entry += v->model->machine->branch_miss / 2;
    if (leader_of(s->path.at[depth]) == (depth == innermost(v) ? s->leaf : s->path.at[depth + 1]))
      cycles += runs * entry;
  }
  return cycles;
}

static double cycles_per_point(const variant *v) {
  const machine *m = v->model->machine;
  demand d = demand_total(v);
  double units[] = {d.issue / m->issue_rate,
                    (d.vector + d.shuffle) / m->vector_rate,
                    d.multiply / m->multiply_rate,
                    d.load / m->load_rate,
                    d.store / m->store_rate,
                    d.shuffle / m->shuffle_rate,
                    d.divide,
                    v->never_waits ? 0 : latency_bound(v, d.issue)};
  /* Units that are nearly as busy as the busiest get in its way. */
  double sum = 0;
  for (size_t i = 0; i < sizeof units / sizeof *units; i++)
    sum += pow(units[i], 6);
  double cycles = pow(sum, 1.0 / 6) + d.stall + loop_overheads(v);
  /* GCC sums whole vectors of such differences and products with one instruction. */
  if (v->model->by_compiler && v->lanes > 1 && d.load < v->lanes &&
      statement_sums_narrow_integers(v->site->statement))
    cycles /= 4;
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
  const double unused_code = 1.1;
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
  double share = rest < 1 ? rest : unused_code;
  if (v.copies[depth] > 1) {
    v.copies[depth] = 1;
    double narrow = v.lane_depth == depth ? left_over(&v, depth, v.lanes) : 0;
    share -= fmin(rest, narrow);
    full = (1 - rest) * full + (share > 0 ? share * blend(v, depth + 1) : 0);
    share = fmin(rest, narrow);
  } else {
    full *= 1 - rest;
  }
  v.lanes = v.lane_depth == depth ? 1 : v.lanes;
  return full + (share > 0 ? share * blend(v, depth + 1) : 0);
}

/* Where a bound of the innermost loop differs between the copies and lanes of a loop around it,
   these run one at a time. Gives the share of such points, and makes `v` the way that they run. */
static double take_ragged(variant *v) {
  const site *s = v->site;
  double points = 0;
  for (int depth = 0; depth < innermost(v); depth++) {
    double before = points;
    EACH (condition, s->statement->domain) {
      double own = fabs((double)affine_factor(condition, s->leaf->parent->counter));
      double other = fabs((double)affine_factor(condition, s->path.at[depth]->counter));
      points += own ? other / own * (width_at(v, depth) - 1) / 2 : 0;
    }
    v->copies[depth] = points > before ? 1 : v->copies[depth];
    v->lanes = points > before && depth == v->lane_depth ? 1 : v->lanes;
  }
  return fmin(1, points / shape_extent(s->shape, s->leaf->parent->counter));
}

static double with_ragged_ends(variant v) {
  variant ragged = v;
  double share = v.site->statement->thin ? 0 : take_ragged(&ragged);
  if (share == 0)
    return blend(v, 0);
  double together = shape_extent(v.site->shape, v.site->leaf->parent->counter);
  for (int depth = 0; depth < innermost(&v); depth++)
    together *= width_at(&ragged, depth);
  return (1 - share) * blend(v, 0) + share * blend(ragged, 0) + STRETCH_CYCLES / together;
}

static double variant_cycles(model *m, const site *s, bool never_waits) {
  variant v = {.model = m, .site = s, .lanes = 1, .lane_depth = -1, .never_waits = never_waits};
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
  return s->points * (with_ragged_ends(v) + (breaks_block ? EDGE_CYCLES : 0));
}

/* The share of vectors that break a record, if the values come in any order. */
static double share_of_breaks(const nest *n, const site *s, const node *lanes) {
  const op *store = &s->statement->ops.at[s->statement->ops.count - 1];
  int depth = s->path.count;
  while (depth &&
         !memref_uses(n, statement_ref(s->statement, store), s->path.at[depth - 1]->counter))
    depth--;
  double vectors = fmax(1, site_points_from(s, depth) / lanes->lanes);
  return fmin(1, (1 + log(vectors)) / vectors + 0.03);
}

/* Each part of the form takes a round of shuffles for every doubling of the lanes. What whole
   vectors leave of the loop takes as long as the lanes would `in_turns`. */
static double prefix_cycles(model *m, const site *s, const prefix *p, double in_turns) {
  enum { HANDING_ON = 6, CHECKING = 9 };
  node in_lanes = *s->leaf;
  in_lanes.serial = false;
  in_lanes.statement = p->statement;
  site whole = model_site(m, &in_lanes);
  int inner = s->path.count - 1;
  int lanes = s->leaf->parent->lanes;
  const prefix_form *f = &p->form;
  double per_round = p->is_copy ? 0
                                : 3 * (f->step != NO_OP && whole.variance[f->step] >> inner & 1) +
                                      2 * (f->bound != NO_OP) + 4 * (f->restart != NO_OP);
  double instructions = HANDING_ON + (p->is_copy ? 0 : CHECKING) + per_round * (log2(lanes) + 1);
  double rest = fmin(1, (tree_width(s->leaf->parent) - 1) / 2.0 / s->trips[inner]);
  return variant_cycles(m, &whole, true) + rest * in_turns +
         s->points / lanes * instructions / m->machine->vector_rate;
}

double compute_cycles(model *m, const site *s, double before) {
  enum { TEST_CYCLES = 2 };
  if (!s->path.count)
    return 0;
  double cycles = variant_cycles(m, s, false);
  const node *lanes = s->leaf->serial ? tree_lane_loop(s->leaf) : NULL;
  if (!lanes || m->by_compiler)
    return cycles;
  const prefix *foreseen = prefix_find(m->nest, s->leaf);
  bool keeps_record = record_is_kept(m->nest, s->statement, lanes->counter);
  if (foreseen && !keeps_record)
    return prefix_cycles(m, s, foreseen, cycles);
  if (!keeps_record)
    return fmax(variant_cycles(m, s, true), cycles - before);
  node in_lanes = *s->leaf;
  in_lanes.serial = false;
  site test = *s;
  test.leaf = &in_lanes;
  double share = share_of_breaks(m->nest, s, lanes);
  return variant_cycles(m, &test, true) + share * cycles +
         s->points / lanes->lanes * (TEST_CYCLES + share * m->machine->branch_miss);
}

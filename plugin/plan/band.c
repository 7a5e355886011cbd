/* Orders, blocks, tiles and packs a band of perfectly nested loops.

   A design picks a loop for the lanes and one to jam. These go innermost or, so that sums stay in
   registers, just outside the loops in which the stores stand still. The most promising legal
   designs then get their packs, the order of their tiles and their sizes fitted. */
#include "plan/planner.h"

#include "base/number.h"
#include "nest/statement.h"

#include <math.h>

enum { NONE = -1, LONGEST_BAND = 8, FINALISTS = 3, MOST_ATTEMPTS = 14, MOST_TILED = 3 };
enum {
  SUM_TILE = 256,
  LANE_TILE = 16,
  JAM_TILE = 960,
  JAM_STEP = 24,
  SUM_STEP = 16,
  LARGEST_TILE = 4096
};

/* Loops are given by their places in the band. */
typedef struct {
  int order[LONGEST_BAND];
  int lane, jam;
  long vectors, copies;
  int tiled[MOST_TILED], tile_count;
  unsigned packed; /* a bit for each loop, then one for each tile loop */
  double cycles;
} design;

typedef struct {
  planner *planner;
  const plan *from;
  node_list band;
  bool may_tile;
  bool sums[LONGEST_BAND]; /* no store of the heaviest statement moves in it */
  double stride[LONGEST_BAND];
  long trips[LONGEST_BAND]; /* if that is a constant */
  LIST(design) designs;
} designer;

static const char *name_at(const designer *s, int place) { return s->band.at[place]->name; }

static const char *tile_size(const designer *s, draft *d, const design *x, int place) {
  schedule unused = {s->planner->nest, s->from->root, s->planner->model.machine, true};
  long step = place == x->lane  ? 12L * lanes_count(&unused, s->band.at[place]) / 3
              : place == x->jam ? JAM_STEP
                                : SUM_STEP;
  long value = place == x->lane ? LANE_TILE * step / 2 : place == x->jam ? JAM_TILE : SUM_TILE;
  return draft_size(d, 'T', name_at(s, place), value, step, LARGEST_TILE / step * step);
}

static draft draft_design(const designer *s, const design *x) {
  arena *a = s->planner->nest->arena;
  draft d = draft_begin(s->planner, s->from);
  const char *list = "";
  bool moves = false;
  for (int i = 0; i < s->band.count; i++) {
    moves |= x->order[i] != i;
    if (moves)
      list = arena_printf(a, "%s,%s", list, name_at(s, x->order[i]));
  }
  if (moves)
    draft_step(&d, "order(%s)", list + 1);
  list = "";
  for (int i = 0; i < x->tile_count; i++)
    list = arena_printf(a, "%s,%s,%s", list, name_at(s, x->tiled[i]),
                        tile_size(s, &d, x, x->tiled[i]));
  if (x->tile_count)
    draft_step(&d, "tile(%s)", list + 1);
  if (x->jam != NONE)
    blocks_draft_jam(&d, name_at(s, x->jam), x->copies);
  if (x->lane != NONE)
    blocks_draft_lanes(&d, name_at(s, x->lane), x->vectors);
  for (int i = 0; i < s->band.count; i++)
    if (x->packed >> i & 1)
      draft_step(&d, "pack(%s)", name_at(s, i));
  for (int i = 0; i < x->tile_count; i++)
    if (x->packed >> (LONGEST_BAND + x->tiled[i]) & 1)
      draft_step(&d, "pack(%s.t)", name_at(s, x->tiled[i]));
  return d;
}

static plan realise(const designer *s, const design *x) {
  draft d = draft_design(s, x);
  return draft_finish(&d);
}

static double cost_of(const designer *s, const design *x) {
  draft d = draft_design(s, x);
  return draft_cost(&d);
}

static int place_of(const designer *s, const design *x, int loop) {
  int at = 0;
  while (at < s->band.count && x->order[at] != loop)
    at++;
  return at;
}

/* The loop whose iterations share operands with each other: the one just outside the lanes. */
static int reusing_loop(const designer *s, const design *x) {
  if (x->jam != NONE)
    return x->jam;
  int at = (int)lesser(place_of(s, x, x->lane), s->band.count - 1) - 1;
  return at < 0 ? NONE : x->order[at];
}

/* Tiles the innermost loops, with the sums' tiles outside the lanes', and packs for the outermost.
 */
static design with_tiles(const designer *s, design x) {
  int reusing = reusing_loop(s, &x);
  int inner = x.order[s->band.count - 1];
  int candidates[] = {reusing, inner, x.lane};
  for (int i = 0; i < MOST_TILED && reusing != NONE; i++)
    if (candidates[i] != NONE && (i == 0 || candidates[i] != candidates[i - 1]))
      x.tiled[x.tile_count++] = candidates[i];
  x.packed = reusing == NONE || reusing == inner ? 0 : 1U << reusing;
  return x;
}

static void consider(designer *s, design x) {
  x.cycles = cost_of(s, &x);
  if (isfinite(x.cycles))
    PUSH(s->planner->nest->arena, s->designs, x);
}

static void arrange(const designer *s, design *x, bool sums_inside, bool by_stride) {
  int count = 0;
  for (int i = 0; i < s->band.count; i++) {
    if (i == x->lane || i == x->jam || (sums_inside && s->sums[i]))
      continue;
    int at = count++;
    for (; by_stride && at > 0 && s->stride[x->order[at - 1]] < s->stride[i]; at--)
      x->order[at] = x->order[at - 1];
    x->order[at] = i;
  }
  if (x->jam != NONE)
    x->order[count++] = x->jam;
  if (x->lane != NONE)
    x->order[count++] = x->lane;
  for (int i = 0; i < s->band.count; i++)
    if (place_of(&(designer){.band.count = count}, x, i) == count)
      x->order[count++] = i;
}

static bool same_shape(const designer *s, const design *a, const design *b) {
  for (int i = 0; i < s->band.count; i++)
    if (a->order[i] != b->order[i])
      return false;
  return a->lane == b->lane && a->jam == b->jam;
}

static void consider_orders(designer *s, int lane, int jam) {
  design tried[4];
  for (int way = 0; way < 4 && !planner_is_spent(s->planner); way++) {
    design x = {.lane = lane, .jam = jam};
    arrange(s, &x, way & 1, way & 2);
    tried[way] = x;
    bool repeated =
        x.order[s->band.count - 1] == jam && tree_is_innermost(s->band.at[s->band.count - 1]);
    for (int earlier = 0; earlier < way; earlier++)
      repeated |= same_shape(s, &x, &tried[earlier]);
    if (repeated)
      continue;
    bool accumulates = x.order[s->band.count - 1] != lane;
    x.vectors = accumulates ? (jam == NONE ? 4 : 2) : 1;
    x.copies = accumulates && lane != NONE ? 3L * s->planner->model.machine->registers / 8 : 4;
    x.copies = jam != NONE && s->trips[jam] ? lesser(x.copies, s->trips[jam]) : x.copies;
    consider(s, x);
    design blocked = with_tiles(s, x);
    if (blocked.tile_count > 1 && s->may_tile)
      consider(s, blocked);
    blocked.tile_count = 0;
    if (blocked.packed)
      consider(s, blocked);
  }
}

static void survey_band(designer *s) {
  nest *n = s->planner->nest;
  const statement *body = model_heaviest(&s->planner->model, s->band.at[0])->statement;
  for (int i = 0; i < s->band.count; i++) {
    s->sums[i] = true;
    s->trips[i] = unroll_trips(n, s->band.at[i], &(affine){0});
    EACH (o, body->ops) {
      if (!opcode_is_memory(o->code))
        continue;
      const memref *ref = statement_ref(body, o);
      s->sums[i] &= o->code != OP_STORE || !memref_uses(n, ref, s->band.at[i]->counter);
      for (int d = 0; d < n->arrays.at[ref->array].rank; d++)
        if (n->arrays.at[ref->array].kind != ARRAY_LOCAL &&
            nest_uses(n, &ref->subscripts[d], s->band.at[i]->counter))
          s->stride[i] += d;
    }
  }
}

static void try_change(const designer *s, design *best, design changed) {
  changed.cycles = planner_is_spent(s->planner) ? INFINITY : cost_of(s, &changed);
  if (changed.cycles < 0.995 * best->cycles)
    *best = changed;
}

/* Packs count only if lowering will be allowed to make them. */
static void drop_unsafe_packs(const designer *s, design *x, const plan *made) {
  nest *n = s->planner->nest;
  for (int bit = 0; bit < 2 * LONGEST_BAND; bit++) {
    if (!(x->packed >> bit & 1))
      continue;
    const char *name = name_at(s, bit % LONGEST_BAND);
    const node *scope =
        plan_loop(made, bit < LONGEST_BAND ? name : arena_printf(n->arena, "%s.t", name));
    if (!scope || !reuse_operands(n, scope, model_heaviest(&s->planner->model, scope), true).count)
      x->packed &= ~(1U << bit);
  }
}

static plan polish(const designer *s, design x) {
  design best = x;
  for (int i = 0; i + 1 < x.tile_count; i++) {
    design swapped = best;
    swapped.tiled[i] = best.tiled[x.tile_count - 1];
    swapped.tiled[x.tile_count - 1] = best.tiled[i];
    try_change(s, &best, swapped);
  }
  for (int i = 0; i < s->band.count + x.tile_count; i++) {
    design toggled = best;
    toggled.packed ^= 1U << (i < s->band.count ? i : LONGEST_BAND + x.tiled[i - s->band.count]);
    try_change(s, &best, toggled);
  }
  plan made = realise(s, &best);
  unsigned packed = best.packed;
  if (made.root)
    drop_unsafe_packs(s, &best, &made);
  if (best.packed != packed)
    made = realise(s, &best);
  return plan_refine(s->planner, s->from, made);
}

static int compare_designs(const void *a, const void *b) {
  double x = ((const design *)a)->cycles;
  double y = ((const design *)b)->cycles;
  return (x > y) - (x < y);
}

plan band_reorder(planner *p, const plan *from, const char *name, unsigned freedom) {
  const double promising = 1.6;
  designer s = {p, from, tree_band(p->nest, plan_loop(from, name)), .may_tile = freedom & MAY_TILE};
  if (s.band.count < 2 || s.band.count > LONGEST_BAND)
    return *from;
  survey_band(&s);
  for (int lane = s.band.count - 1; lane >= NONE; lane--)
    for (int jam = NONE; jam < s.band.count; jam++)
      if (jam != lane || jam == NONE)
        consider_orders(&s, lane, jam);
  if (s.designs.count)
    qsort(s.designs.at, s.designs.count, sizeof *s.designs.at, compare_designs);
  plan best = *from;
  int found = 0;
  for (int i = 0;
       i < s.designs.count && i < MOST_ATTEMPTS * s.band.count && found < FINALISTS + p->rank;
       i++) {
    const design *x = &s.designs.at[i];
    if ((!p->rank && x->cycles > promising * best.cycles) || solver_exhausted(p->nest))
      break;
    if (!realise(&s, x).root || found++ < p->rank)
      continue;
    best = plan_better(best, polish(&s, *x));
    if (p->rank)
      break;
  }
  return best;
}

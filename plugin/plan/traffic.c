/* The cycles that cache misses take. A cache keeps what a loop's iterations share if one
   iteration's data fits in it; then a run of that loop fetches each of its lines once. */
#include "plan/cost.h"

#include "nest/statement.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_STREAMS = 20, SHORTEST_STREAM_LINES = 6 };

/* The share of a cache that data can count on, given replacement and other users. */
static const double usable = 0.6;

/* Lines that are far apart may fall into few sets, and each may need its own page entry. */
static const double scattering = 3;

/* References to one array whose subscripts differ only by constants. */
typedef struct {
  const site *site;
  const memref *ref;
  int bytes, op;
  unsigned moving; /* the depths of the loops that it moves in */
  long low[MAX_RANK], high[MAX_RANK];
  bool written;
  int pack_depth;
} family;

typedef struct {
  model *model;
  LIST(family) families;
} survey;

typedef struct {
  double lines;
  bool streams;
} footprint;

static bool same_terms(const nest *n, const memref *a, const memref *b) {
  if (a->array != b->array || a->scattered != b->scattered)
    return false;
  for (int d = 0; d < n->arrays.at[a->array].rank; d++)
    if (!affine_same_terms(&a->subscripts[d], &b->subscripts[d]))
      return false;
  return true;
}

/* Whether all references to a local have the counter, alone, as one of their subscripts. */
static bool is_private_to(const nest *n, const site_list *sites, const memref *ref, int counter) {
  affine own = affine_variable(counter);
  for (int d = 0; d < n->arrays.at[ref->array].rank; d++) {
    bool same = true;
    EACH (other, *sites)
      EACH (r, other->statement->refs)
        same &= r->array != ref->array || affine_equal(&r->subscripts[d], &own);
    if (same)
      return true;
  }
  return false;
}

/* A local needs no room along the outer loops that hold all its references and carry none of its
   values. */
static unsigned contracted_depths(const nest *n, const site_list *sites, const site *own,
                                  const memref *ref) {
  if (n->arrays.at[ref->array].kind != ARRAY_LOCAL)
    return 0;
  const node *common = own->leaf;
  EACH (other, *sites)
    EACH (r, other->statement->refs)
      if (r->array == ref->array)
        common = tree_common_ancestor(common, other->leaf);
  unsigned depths = 0;
  for (int depth = 0; depth < own->path.count && tree_contains(own->path.at[depth], common) &&
                      is_private_to(n, sites, ref, reuse_counter(n, own->path.at[depth]));
       depth++)
    depths |= 1U << depth;
  return depths;
}

static void add_reference(survey *v, const site_list *sites, const site *s, int at, int first) {
  const nest *n = v->model->nest;
  const op *o = &s->statement->ops.at[at];
  const memref *ref = statement_ref(s->statement, o);
  int root = at;
  while (s->hidden[root])
    root++;
  family *own = NULL;
  for (family *f = v->families.at + first; f < v->families.at + v->families.count; f++)
    if (f->pack_depth == s->pack_depth[root] && same_terms(n, f->ref, ref) &&
        f->moving == (s->variance[at] & f->moving))
      own = f;
  if (!own) {
    PUSH(n->arena, v->families,
         (family){.site = s,
                  .ref = ref,
                  .bytes = scalar_bytes(o->type),
                  .op = at,
                  .moving = s->variance[at] & ~contracted_depths(n, sites, s, ref),
                  .pack_depth = s->pack_depth[root]});
    own = &v->families.at[v->families.count - 1];
  }
  own->written |= o->code == OP_STORE;
  for (int d = 0; d < n->arrays.at[ref->array].rank; d++) {
    long offset = ref->subscripts[d].constant - own->ref->subscripts[d].constant;
    own->low[d] = offset < own->low[d] ? offset : own->low[d];
    own->high[d] = offset > own->high[d] ? offset : own->high[d];
  }
}

/* The iterations of the loop at `depth` that really run together. */
static double block_at(const site *s, int depth) {
  const node *loop = s->path.at[depth];
  return s->trips[depth] >= tree_width(loop) ? tree_width(loop)
                                             : fmin(loop->lanes, s->trips[depth]);
}

/* The values that the counter at `depth` takes in one run of the loop at `from`. */
static double extent(const nest *n, const family *f, int depth, int from) {
  const site *s = f->site;
  if (!(f->moving >> depth & 1))
    return 1;
  if (depth < from)
    return block_at(s, depth);
  double values = 1;
  for (int outer = from; outer <= depth; outer++)
    if (reuse_counter(n, s->path.at[outer]) == s->path.at[depth]->counter)
      values *= s->trips[outer];
  return values;
}

typedef struct {
  double span, count; /* from the least subscript to the greatest, and how many there are */
} spread;

static spread spread_in(const nest *n, const family *f, int d, int from) {
  const site *s = f->site;
  double offsets = (double)(f->high[d] - f->low[d]);
  spread all = {offsets + 1, fmin(offsets + 1, 3)};
  for (int depth = 0; depth < s->path.count; depth++) {
    int counter = s->path.at[depth]->counter;
    bool shifts_rows = false;
    for (int outer = d + 1; outer < n->arrays.at[f->ref->array].rank; outer++)
      shifts_rows |= nest_pace(n, &f->ref->subscripts[outer], counter) != 0;
    if (shifts_rows || !nest_uses(n, &f->ref->subscripts[d], counter))
      continue;
    double values = extent(n, f, depth, from);
    double factor = fabs(nest_pace(n, &f->ref->subscripts[d], counter));
    all.span += factor ? factor * (values - 1) : values > 1;
    all.count *= values;
  }
  bool counts_pointers = d && !n->arrays.at[f->ref->array].strides[d].bytes;
  all.count = fmin(all.count, counts_pointers ? ceil(all.span / sizeof(void *)) : all.span);
  return all;
}

/* The cells of a local that one iteration touches side by side. */
static double cells_at_once(const nest *n, const family *f) {
  double cells = 1;
  for (int d = 0;
       n->arrays.at[f->ref->array].kind == ARRAY_LOCAL && d < n->arrays.at[f->ref->array].rank;
       d++) {
    const affine *e = &f->ref->subscripts[d];
    cells *= fmin((double)(f->high[d] - f->low[d] + 1),
                  e->count ? (double)labs(e->factor[0]) : INFINITY);
  }
  return cells;
}

static double distinct_points(const nest *n, const family *f, int from) {
  double points = cells_at_once(n, f);
  for (int depth = 0; depth < f->site->path.count; depth++)
    points *= extent(n, f, depth, from);
  return points;
}

/* The bytes between the rows of dimension `d`, or zero if they may be far apart. A few values for
   each point of a grid, as in u(5,i,j,k), are taken to have no gap after them. */
static double usual_stride(const nest *n, const family *f, int d) {
  enum { MOST_VALUES = 16 };
  const array_stride *stride = &n->arrays.at[f->ref->array].strides[d];
  if (stride->invariant == NO_OP)
    return (double)stride->bytes;
  double span = d == 1 && stride->bytes ? spread_in(n, f, 0, 0).span + f->bytes - 1 : 0;
  return span > f->bytes && span <= MOST_VALUES * f->bytes ? span : 0;
}

static bool takes_short_steps(const survey *v, const family *f, int counter) {
  const nest *n = v->model->nest;
  double step = 0;
  for (int d = 0; d < n->arrays.at[f->ref->array].rank; d++) {
    if (!nest_uses(n, &f->ref->subscripts[d], counter))
      continue;
    if (!usual_stride(n, f, d) || nest_uses_in_floor(n, &f->ref->subscripts[d], counter))
      return false;
    step += usual_stride(n, f, d) * (double)affine_factor(&f->ref->subscripts[d], counter);
  }
  return fabs(step) <= 4.0 * v->model->machine->line_bytes;
}

/* The runs of lines that are under way at once: the rest of the walk between two steps along one.
 */
static double streams_in(const survey *v, const family *f) {
  const nest *n = v->model->nest;
  const site *s = f->site;
  for (int depth = s->path.count - 1; depth >= 0; depth--)
    if (f->moving >> depth & 1 && takes_short_steps(v, f, s->path.at[depth]->counter))
      return distinct_points(n, f, depth + 1) / tree_width(s->path.at[depth]);
  return INFINITY;
}

/* A prefetcher follows one stream in a page, and not lanes that each have a piece of it. */
static bool shares_pages(const survey *v, const family *f) {
  enum { PAGE_BYTES = 4096 };
  const node *lanes = tree_lane_loop(f->site->leaf);
  long step = 0;
  return lanes && memref_step(v->model->nest, f->ref, lanes->counter, &step) &&
         labs(step) > 4L * v->model->machine->line_bytes && labs(step) < PAGE_BYTES / 2;
}

static footprint footprint_of(const survey *v, const family *f, int from, bool packed) {
  const nest *n = v->model->nest;
  const nest_array *array = &n->arrays.at[f->ref->array];
  double line = v->model->machine->line_bytes;
  if (packed || array->kind == ARRAY_LOCAL)
    return (footprint){distinct_points(n, f, from) * f->bytes / line, true};
  if (f->ref->scattered)
    return (footprint){fmin(distinct_points(n, f, from) * f->bytes,
                            1.0 * (double)v->model->machine->caches[0].bytes) /
                           line,
                       false};
  spread bytes = spread_in(n, f, 0, from);
  double run = bytes.span + f->bytes - 1;
  double rows = 1;
  for (int d = 1; d < array->rank; d++) {
    spread along = spread_in(n, f, d, from);
    double stride = usual_stride(n, f, d);
    if (stride && stride <= run + line) {
      run += stride * (along.span - 1);
      bytes.count *= along.count;
    } else {
      rows *= along.count;
    }
  }
  double lines = fmin(bytes.count * fmax(1, (double)(f->high[0] - f->low[0]) / line / 3),
                      (run - f->bytes) / line + 1);
  return (footprint){rows * lines, lines >= SHORTEST_STREAM_LINES && !shares_pages(v, f) &&
                                       streams_in(v, f) <= MOST_STREAMS};
}

static int depth_of(const node *t) { return t->parent ? depth_of(t->parent) + 1 : -1; }

static bool is_packed_within(const family *f, int from) {
  return f->pack_depth && from >= f->pack_depth - 1;
}

/* Whether an earlier family under `t` already accounts for the same lines. */
static bool is_counted(const survey *v, const family *f, const node *t) {
  for (const family *other = v->families.at; other < f; other++)
    if (other->ref->array == f->ref->array && other->site != f->site &&
        tree_contains(t, other->site->leaf) && other->site->points >= f->site->points / 2 &&
        other->pack_depth == f->pack_depth &&
        __builtin_popcount(other->moving) >= __builtin_popcount(f->moving) &&
        (other->site->leaf->parent != f->site->leaf->parent ||
         (same_terms(v->model->nest, other->ref, f->ref) &&
          !domain_excludes(&other->site->statement->domain, &f->site->statement->domain))))
      return true;
  return false;
}

/* The bytes of cache that the statements under `t` need for the loops from depth `from` inwards. */
static double room_for(const survey *v, const node *t, int from) {
  double lines = 0;
  EACH (f, v->families) {
    if (!tree_contains(t, f->site->leaf) || f->site->statement->thin || is_counted(v, f, t))
      continue;
    footprint own = footprint_of(v, f, from, is_packed_within(f, from));
    lines +=
        own.lines * (own.streams || own.lines < MOST_STREAMS || f->ref->scattered ? 1 : scattering);
  }
  return lines * v->model->machine->line_bytes;
}

static double fetch_cycles(const survey *v, const family *f, int from, bool packed,
                           const cache_level *cache) {
  const site *s = f->site;
  footprint own = footprint_of(v, f, from, packed);
  double runs = s->points / site_points_from(s, from);
  for (int depth = 0; depth < from; depth++)
    runs /= block_at(s, depth);
  double per_line =
      own.streams ? v->model->machine->line_bytes / cache->fill_rate : cache->miss_cost;
  if (!packed && shares_pages(v, f))
    per_line *= 2;
  return runs * own.lines * per_line * (!f->written ? 1 : own.streams ? 1.3 : 2.5);
}

static double fetch_all(const survey *v, const node *t, const cache_level *cache) {
  double cycles = 0;
  EACH (f, v->families) {
    if (!tree_contains(t, f->site->leaf) || !f->moving || is_counted(v, f, t))
      continue;
    int from = depth_of(t) < 0 ? 0 : depth_of(t);
    bool packed = f->pack_depth && from >= f->pack_depth;
    cycles += fetch_cycles(v, f, from, packed, cache);
    if (packed)
      cycles += fetch_cycles(v, f, f->pack_depth - 1, false, cache);
  }
  return cycles;
}

/* Adds the cycles of the first `levels` caches, which the loops around `t` overflow. */
static void add_misses(const survey *v, const node *t, int levels, double *cycles) {
  const cache_level *caches = v->model->machine->caches;
  double room = t->statement ? 0 : room_for(v, t, depth_of(t) + 1);
  for (; levels && room <= usable * (double)caches[levels - 1].bytes; levels--)
    cycles[levels - 1] += t->parent ? fetch_all(v, t, &caches[levels - 1]) : 0;
  for (int i = 0; levels && i < t->body.count; i++)
    add_misses(v, t->body.at[i], levels, cycles);
}

/* Large locals cost page faults, and memory that the user did not ask for. */
static double scratch_cycles(const survey *v) {
  const double per_byte = 0.6;
  const nest *n = v->model->nest;
  double cycles = 0;
  EACH (f, v->families) {
    if (n->arrays.at[f->ref->array].kind != ARRAY_LOCAL || !f->written || !f->moving ||
        is_counted(v, f, tree_root(f->site->leaf)))
      continue;
    int home = 0;
    while (!(f->moving >> home & 1) &&
           (memref_uses(n, f->ref, reuse_counter(n, f->site->path.at[home]))) &&
           !n->variables.at[f->site->path.at[home]->counter].divisor)
      home++;
    double bytes = distinct_points(n, f, home) * f->bytes;
    cycles += per_byte * bytes *
              (bytes > (double)v->model->machine->caches[CACHE_LEVELS - 1].bytes * 4 ? 50 : 1);
  }
  return cycles;
}

double traffic_cycles(model *m, const node *root, const site_list *sites) {
  survey v = {.model = m};
  EACH (s, *sites) {
    int first = v.families.count;
    for (int at = 0; at < s->statement->ops.count; at++)
      if (opcode_is_memory(s->statement->ops.at[at].code))
        add_reference(&v, sites, s, at, first);
  }
  m->work += (long)v.families.count * (4 + v.families.count / 8);
  double most = 0;
  double sum = 0;
  double cycles[CACHE_LEVELS] = {0};
  add_misses(&v, root, CACHE_LEVELS, cycles);
  for (int level = 0; level < CACHE_LEVELS; level++) {
    most = fmax(most, cycles[level]);
    sum += cycles[level];
  }
  return most + (sum - most) / 4 + scratch_cycles(&v);
}

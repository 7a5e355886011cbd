#include "tuner/report/report-after.h"

#include "base/number.h"
#include "nest/reuse.h"
#include "nest/statement.h"
#include "nest/text.h"
#include "transform/transform.h"

/* Taken for the length of a loop that has no constant bound. */
enum { USUAL_TRIPS = 1032 };

/* A loop of a pack's scope that the operand moves in. */
typedef struct {
  const node *loop;
  long trips;
  affine first;
} side;

typedef struct {
  node *leaf;
  int op;
  LIST(side) sides; /* innermost first */
} packed;

typedef LIST(packed) packed_list;

static side side_of(nest *n, const node *loop) {
  side s = {loop, 0, affine_constant(0)};
  s.trips = round_up(unroll_trips(n, loop, &s.first) ?: USUAL_TRIPS, tree_width(loop));
  return s;
}

static void list_packed(nest *n, const node *scope, node *leaf, packed_list *all) {
  variable_list operands = reuse_operands(n, scope, leaf, true), counters = tree_counters(n, leaf);
  const unsigned *variance = statement_variance(n, leaf->statement, &counters);
  node_list path = tree_path(n, leaf);
  EACH (at, operands) {
    packed p = {leaf, *at, {0}};
    for (int depth = path.count - 1; depth >= 0; depth--)
      if (variance[*at] >> depth & 1 && tree_contains(scope, path.at[depth]))
        PUSH(n->arena, p.sides, side_of(n, path.at[depth]));
    PUSH(n->arena, *all, p);
  }
}

/* Adds a dimension to a place, of which `size` is the extent so far. */
static void add_dimension(affine *place, long *size, affine index, long count) {
  const long largest = 1L << 36;
  *place = affine_add(*place, *size, index);
  *size = lesser(*size * count, largest);
}

/* The place in the buffer, once each loop with blocks has a tile loop right around it. Each tile
   gets a buffer of its own, whose first misses stand for those of the copying. */
static affine place_in_buffer(const packed *p) {
  long size = scalar_bytes(p->leaf->statement->ops.at[p->op].type);
  affine place = affine_constant(0);
  const side *innermost = p->sides.at;
  EACH (s, p->sides)
    if (s != innermost && tree_width(s->loop) > 1)
      add_dimension(&place, &size,
                    affine_add(affine_variable(s->loop->counter), -tree_width(s->loop),
                               affine_variable(s->loop->parent->counter)),
                    tree_width(s->loop));
  EACH (s, p->sides) {
    long width = s == innermost ? 1 : tree_width(s->loop);
    affine block = affine_variable((width > 1 ? s->loop->parent : s->loop)->counter);
    place = affine_add(place, -size / width, s->first);
    add_dimension(&place, &size, block, s->trips / width);
  }
  EACH (s, p->sides) {
    size = round_up(size, s->trips) / s->trips;
    add_dimension(&place, &size, s->first,
                  s->first.count ? greater(s->trips, USUAL_TRIPS) : s->trips);
  }
  return place;
}

static void read_from_buffer(nest *n, const packed *p) {
  long far_away = (long)(n->arrays.count + 1) << 52;
  PUSH(n->arena, n->arrays,
       (nest_array){.name = "buffer",
                    .base = graph_constant(&n->invariants, T_I64, far_away),
                    .rank = 1,
                    .strides = {{1, NO_OP}},
                    .written = true});
  affine place = place_in_buffer(p);
  statement *s = statement_derive(n, p->leaf->statement);
  bool *feeds = NEW_ARRAY(n->arena, bool, s->ops.count);
  feeds[p->op] = true;
  statement_mark_operands(s, feeds);
  CLONE_LIST(n->arena, s->refs);
  for (int at = 0; at < s->ops.count; at++)
    if (feeds[at] && s->ops.at[at].code == OP_LOAD)
      s->refs.at[s->ops.at[at].value] = (memref){
          .array = n->arrays.count - 1, .subscripts = arena_copy(n->arena, &place, sizeof place)};
  p->leaf->statement = s;
}

/* The iterations of a block run together, so their loop goes around each statement. */
static void move_innermost(nest *n, node *loop) {
  node_list leaves = tree_statements(n, loop);
  EACH (leaf, leaves)
    tree_wrap(n, *leaf, tree_offshoot(n, loop));
  node *blocks = loop->parent;
  tree_detach(loop);
  tree_move_body(n, loop, blocks);
}

static bool spell_out(schedule *s) {
  nest *n = s->nest;
  node_list loops = tree_loops(n, s->root), blocks = {0};
  packed_list packs = {0};
  EACH (loop, loops) {
    node_list leaves = (*loop)->packs ? tree_statements(n, *loop) : (node_list){0};
    EACH (leaf, leaves)
      list_packed(n, *loop, *leaf, &packs);
    if (tree_width(*loop) > 1 && !tree_is_innermost(*loop))
      PUSH(n->arena, blocks, *loop);
  }
  EACH (loop, blocks)
    if (transform_tile(s, (operand[]){{.loop = *loop}, {.number = tree_width(*loop)}}, 2))
      return false;
  EACH (p, packs)
    read_from_buffer(n, p);
  EACH (loop, blocks)
    move_innermost(n, *loop);
  return tree_height(s->root) <= MAX_DEPTH;
}

const char *after_text(arena *a, const char *source, const char *recipe_text) {
  machine avx2 = machine_describe(SIMD_AVX2, false, 0, 0);
  recipe r = {0};
  nest *n = NULL;
  if (recipe_parse(a, recipe_text, &r) || nest_parse(a, source, &n))
    return NULL;
  schedule s = {n, tree_clone(n, n->root), &avx2, true};
  const char *text = !schedule_recipe(&s, &r) && spell_out(&s) ? nest_text(n, s.root) : NULL;
  nest_release(n);
  return text;
}

diagnosis after_diagnose(arena *a, simulator *caches, const sample *original,
                         const nest_total *timed, const char *recipe_text) {
  nest_copies copies = evidence_copies(&original->evidence, timed->name);
  CLONE_LIST(a, copies);
  EACH (copy, copies)
    copy->text = after_text(a, copy->text, recipe_text) ?: "";
  g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
  g_hash_table_insert(by_name, (char *)timed->name, &copies);
  sample reordered = *original;
  reordered.evidence.copies = by_name;
  return diagnose(caches, &reordered, timed, true);
}

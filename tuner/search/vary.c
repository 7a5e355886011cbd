/* Variations drop a step, or concern the loops around one of the statements that do most of the
   work. Each kind is a function with a row in `kinds`. */
#include "tuner/search/vary.h"

#include "nest/statement.h"

#include <math.h>

enum {
  MOST_STATEMENTS = 3,
  MOST_UNROLLED = 16,
  FIRST_TILE = 64,
  TILE_STEP = 16,
  LARGEST_TILE = 4096
};

/* Of the heaviest statement's operations. */
static const double least_weight = 0.2;

typedef struct {
  recipe recipe;
  double cycles;
} variation;

typedef struct {
  arena *arena;
  const planning *subject;
  planner *planner;
  plan from;
  const node *leaf;
  node_list path;
  LIST(variation) found;
} varier;

static const char *const marks[] = {"jam", "lanes", "pack", "prefetch", NULL};

static int by_text(const void *left, const void *right) {
  return strcmp(*(const char *const *)left, *(const char *const *)right);
}

const char *vary_identity(arena *a, const recipe *r) {
  texts marking = {0};
  const char *text = "";
  EACH (step, r->steps)
    if (g_strv_contains(marks, step->verb))
      PUSH(a, marking, arena_printf(a, "%s(%s)", step->verb, step->arguments.at[0].name));
    else
      text = arena_printf(a, "%s%s", text, recipe_step_text(a, step));
  if (marking.count)
    qsort(marking.at, marking.count, sizeof *marking.at, by_text);
  EACH (mark, marking)
    text = arena_printf(a, "%s%s", text, *mark);
  return text;
}

static void keep(varier *v, const draft *d) {
  recipe r = replan_copy(v->arena, &d->recipe);
  if (r.steps.count && !d->recipe.off)
    PUSH(v->arena, v->found, (variation){r, replan_cycles(v->subject, &r)});
}

static const char *loop_of(const recipe_step *step) {
  return step->arguments.count && step->arguments.at[0].name ? step->arguments.at[0].name : "";
}

/* Drops the steps with this verb on this loop; a NULL verb stands for all that mark a loop. */
static void drop(draft *d, const char *verb, const char *loop) {
  int kept = 0;
  EACH (step, d->recipe.steps)
    if (g_ascii_strcasecmp(loop_of(step), loop) != 0 ||
        !(verb ? recipe_step_is(step, verb) : g_strv_contains(marks, step->verb)))
      d->recipe.steps.at[kept++] = *step;
  d->recipe.steps.count = kept;
}

/* Moves the last step ahead of those that mark the statement's loops. */
static void put_early(const varier *v, draft *d) {
  recipe_step *steps = d->recipe.steps.at, *last = &steps[d->recipe.steps.count - 1];
  for (recipe_step *step = steps; step < last; step++) {
    const node *loop = plan_loop(&v->from, loop_of(step));
    if (loop && tree_contains(loop, v->leaf) && g_strv_contains(marks, step->verb)) {
      recipe_step moved = *last;
      memmove(step + 1, step, sizeof *step * (last - step));
      *step = moved;
      return;
    }
  }
}

static bool is_tile_loop(const varier *v, const node *loop) {
  return reuse_counter(v->planner->nest, loop) != loop->counter;
}

static void add_copies(varier *v, const node *loop) {
  draft d = draft_begin(v->planner, &v->from);
  if (loop->copies > 1 || is_tile_loop(v, loop))
    return;
  drop(&d, "jam", loop->name);
  blocks_draft_jam(&d, loop->name, 2);
  keep(v, &d);
}

static void move_copies(varier *v, const node *loop) {
  EACH (other, v->path) {
    draft d = draft_begin(v->planner, &v->from);
    if ((*other)->copies == 1 || tree_width(loop) > 1 || is_tile_loop(v, loop))
      continue;
    drop(&d, "jam", (*other)->name);
    drop(&d, "jam", loop->name);
    blocks_draft_jam(&d, loop->name, MIN((*other)->copies, MOST_UNROLLED));
    keep(v, &d);
  }
}

/* A jammed loop that gets the lanes hands its copies to the loop that had them. */
static void move_lanes(varier *v, const node *loop) {
  const node *former = tree_lane_loop(v->leaf);
  draft d = draft_begin(v->planner, &v->from);
  if (loop == former || is_tile_loop(v, loop))
    return;
  drop(&d, "jam", loop->name);
  if (former)
    drop(&d, "lanes", former->name);
  if (former && loop->copies > 1)
    blocks_draft_jam(&d, former->name, MIN(loop->copies, MOST_UNROLLED));
  blocks_draft_lanes(&d, loop->name, former ? MIN(former->copies, 2) : 1);
  keep(v, &d);
}

static void add_pack(varier *v, const node *loop) {
  draft d = draft_begin(v->planner, &v->from);
  if (tree_is_innermost(loop) || !reuse_operands(v->planner->nest, loop, v->leaf, true).count)
    return;
  drop(&d, "pack", loop->name);
  draft_step(&d, "pack(%s)", loop->name);
  keep(v, &d);
}

static bool scatters(const statement *s) {
  EACH (o, s->ops)
    if (opcode_is_memory(o->code) && statement_ref(s, o)->scattered)
      return true;
  return false;
}

/* The processor foresees an innermost loop's streams, and what is fetched must stay until used. */
static bool may_gain_by_prefetch(const varier *v, const node *loop) {
  const double waits_for_memory = 1.1, most_points_inside = 2048;
  site where = model_site(&v->planner->model, v->leaf);
  int depth = tree_path(v->planner->nest, loop).count;
  if (loop->prefetch || site_points_from(&where, depth) > most_points_inside)
    return false;
  return scatters(v->leaf->statement) ||
         (!tree_is_innermost(loop) && v->from.cycles > waits_for_memory * v->from.compute);
}

static void add_prefetch(varier *v, const node *loop) {
  enum { NEAR = 2, FAR = 32, RANGE = 16 };
  draft d = draft_begin(v->planner, &v->from);
  long distance = tree_is_innermost(loop) ? FAR : NEAR, step = MAX(1, distance / RANGE);
  if (!may_gain_by_prefetch(v, loop))
    return;
  draft_step(&d, "prefetch(%s,%s)", loop->name,
             draft_size(&d, 'D', loop->name, distance, step, RANGE * distance));
  keep(v, &d);
}

static void unroll_whole(varier *v, const node *loop) {
  long trips = unroll_trips(v->planner->nest, loop, &(affine){0});
  draft d = draft_begin(v->planner, &v->from);
  if (trips < 2 || trips > MOST_UNROLLED || loop->lanes > 1)
    return;
  drop(&d, NULL, loop->name);
  draft_step(&d, "unroll(%s,%ld)", loop->name, trips);
  put_early(v, &d);
  keep(v, &d);
}

static bool was_swapped(const varier *v, const node *loop, const node *inner) {
  EACH (step, v->from.recipe.steps)
    if (recipe_step_is(step, "order") && step->arguments.count == 2 &&
        g_strcmp0(loop_of(step), loop->name) == 0 &&
        g_strcmp0(step->arguments.at[1].name, inner->name) == 0)
      return true;
  return false;
}

static void swap_with_inner(varier *v, const node *loop) {
  draft d = draft_begin(v->planner, &v->from);
  if (!tree_only_loop(loop) || was_swapped(v, loop, tree_only_loop(loop)))
    return;
  draft_step(&d, "order(%s,%s)", tree_only_loop(loop)->name, loop->name);
  put_early(v, &d);
  keep(v, &d);
}

static bool is_tiled(const varier *v, const node *loop) {
  EACH (other, v->path)
    if (is_tile_loop(v, *other) && reuse_counter(v->planner->nest, *other) == loop->counter)
      return true;
  return is_tile_loop(v, loop);
}

static const char *tile_size(draft *d, const node *loop) {
  long step = tree_width(loop) > 1 ? tree_width(loop) : TILE_STEP;
  return draft_size(d, 'T', loop->name, (FIRST_TILE + step - 1) / step * step, step,
                    LARGEST_TILE / step * step);
}

static void tile_with_inner(varier *v, const node *loop) {
  const node *inner = tree_only_loop(loop);
  draft d = draft_begin(v->planner, &v->from);
  if (!inner || is_tiled(v, loop) || is_tiled(v, inner))
    return;
  const char *outer_size = tile_size(&d, loop), *inner_size = tile_size(&d, inner);
  draft_step(&d, "tile(%s,%s,%s,%s)", loop->name, outer_size, inner->name, inner_size);
  put_early(v, &d);
  keep(v, &d);
}

/* A copy pays only if a loop inside its scope comes back to the same cells. */
static bool returns_to(const varier *v, const memref *ref, const node *scope) {
  for (const node *inner = v->leaf->parent; inner != scope; inner = inner->parent)
    if (!memref_uses(v->planner->nest, ref, reuse_counter(v->planner->nest, inner)))
      return !tree_is_innermost(inner);
  return false;
}

static void add_copy_of_array(varier *v, const node *loop) {
  nest *n = v->planner->nest;
  bool *tried = NEW_ARRAY(n->arena, bool, n->arrays.count);
  reference_list references = depend_list(n, v->leaf, NO_OP);
  EACH (r, references) {
    const memref *ref = reference_memref(*r);
    if (tried[ref->array] || n->arrays.at[ref->array].kind == ARRAY_LOCAL ||
        !returns_to(v, ref, loop))
      continue;
    tried[ref->array] = true;
    draft d = draft_begin(v->planner, &v->from);
    draft_step(&d, "pad(%s,%s)", n->arrays.at[ref->array].name, loop->name);
    put_early(v, &d);
    keep(v, &d);
  }
}

static void (*const kinds[])(varier *v, const node *loop) = {
    add_copies,   move_copies,     move_lanes,      add_pack,         add_prefetch,
    unroll_whole, swap_with_inner, tile_with_inner, add_copy_of_array};

/* Steps on tile loops go with the tiles. */
static void drop_each_step(varier *v) {
  for (int i = 0; i < v->from.recipe.steps.count; i++) {
    draft d = draft_begin(v->planner, &v->from);
    recipe_step gone = d.recipe.steps.at[i];
    memmove(&d.recipe.steps.at[i], &d.recipe.steps.at[i + 1],
            sizeof gone * (--d.recipe.steps.count - i));
    for (int j = 0; recipe_step_is(&gone, "tile") && j < gone.arguments.count; j += 2)
      drop(&d, NULL, arena_printf(v->planner->nest->arena, "%s.t", gone.arguments.at[j].name));
    keep(v, &d);
  }
}

static double weight(const varier *v, const node *leaf) {
  return model_site(&v->planner->model, leaf).points * leaf->statement->ops.count;
}

static void vary_around_statements(varier *v) {
  nest *n = v->planner->nest;
  node_list leaves = tree_statements(n, v->from.root);
  double least = least_weight * weight(v, model_heaviest(&v->planner->model, v->from.root));
  int varied = 0;
  EACH (leaf, leaves) {
    if (weight(v, *leaf) < least || varied++ >= MOST_STATEMENTS)
      continue;
    v->leaf = *leaf;
    v->path = tree_path(n, *leaf);
    for (size_t kind = 0; kind < G_N_ELEMENTS(kinds); kind++)
      for (int depth = v->path.count; depth--;)
        kinds[kind](v, v->path.at[depth]);
  }
}

static int fastest_first(const void *left, const void *right, G_GNUC_UNUSED void *unused) {
  const variation *a = left, *b = right;
  return (a->cycles > b->cycles) - (a->cycles < b->cycles);
}

recipes vary_recipe(arena *a, const planning *subject, const recipe *r, double most) {
  planner p = replan_open(subject);
  varier v = {a, subject, &p, .from = replan_apply(&p, r)};
  recipes kept = {0};
  if (v.from.root) {
    drop_each_step(&v);
    vary_around_statements(&v);
  }
  g_qsort_with_data(v.found.at, v.found.count, sizeof *v.found.at, fastest_first, NULL);
  EACH (one, v.found)
    if (one->cycles <= most * v.from.cycles)
      PUSH(a, kept, one->recipe);
  replan_close(&p);
  return kept;
}

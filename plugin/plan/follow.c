#include "plan/follow.h"

#include "nest/reuse.h"
#include "plan/directions.h"
#include "recipe/verbs.h"

#include <string.h>

typedef LIST(const char *) name_list;

/* What one of the user's names stands for. One that was given also covers its loops' pieces. */
typedef struct {
  const char *name;
  name_list loops;
} alias;

typedef struct {
  schedule *schedule;
  nest *nest;
  arena *arena;
  recipe *plain;
  LIST(alias) aliases;
} follower;

static node *loop_named(const follower *f, const char *name) {
  return tree_find_loop(f->schedule->root, name);
}

/* Names. */

static void give_name(follower *f, const char *name, const char *loop) {
  alias given = {.name = name};
  PUSH(f->arena, given.loops, loop);
  PUSH(f->arena, f->aliases, given);
}

/* The loops that a name means and that exist, or else one that does not. */
static name_list resolve(const follower *f, const char *name) {
  const char *suffix = strchrnul(name, '.');
  const char *stem = arena_printf(f->arena, "%.*s", (int)(suffix - name), name);
  const alias *given = NULL;
  EACH (a, f->aliases)
    given = strcasecmp(a->name, stem) == 0 ? a : given;
  name_list loops = {0};
  for (int i = 0; given && !*suffix && i < given->loops.count; i++)
    if (loop_named(f, given->loops.at[i]))
      PUSH(f->arena, loops, given->loops.at[i]);
  if (!loops.count)
    PUSH(f->arena, loops,
         arena_printf(f->arena, "%s%s",
                      given ? given->loops.at[0] : directions_loop_name(f->nest, stem), suffix));
  return loops;
}

/* The loops that the last step made from `origin`: its pieces, or for "t" its tile loops. */
static name_list made_from(const follower *f, const node *before, const char *origin,
                           const char *kind) {
  const char *prefix = arena_printf(f->arena, "%s.%s", origin, kind);
  size_t length = strlen(prefix);
  node_list loops = tree_loops(f->nest, f->schedule->root);
  name_list made = {0};
  EACH (loop, loops) {
    const char *name = (*loop)->name;
    if (strncmp(name, prefix, length) == 0 && !name[length + strspn(name + length, "0123456789")] &&
        !tree_find_loop(before, name))
      PUSH(f->arena, made, name);
  }
  return made;
}

/* After a tile with names, these mean the loops inside, and the old names the tile loops. */
static void name_tiles(follower *f, const node *before, const recipe_step *asked,
                       const recipe_step *done) {
  for (int i = 0; i < asked->names.count; i++) {
    const char *inner = done->arguments.at[2 * i].name;
    name_list tiles = made_from(f, before, inner, "t");
    if (tiles.count)
      give_name(f, asked->arguments.at[2 * i].name, tiles.at[0]);
    give_name(f, asked->names.at[i], inner);
  }
}

static void name_pieces(follower *f, const node *before, const recipe_step *asked,
                        const recipe_step *done) {
  const char *first = done->arguments.at[0].name;
  name_list pieces = made_from(f, before, first, "");
  for (int i = 0; i < asked->names.count && i <= pieces.count; i++)
    give_name(f, asked->names.at[i], i ? pieces.at[i - 1] : first);
}

static void cover_pieces(follower *f, const node *before) {
  EACH (a, f->aliases)
    for (int i = 0, count = a->loops.count; i < count; i++) {
      name_list pieces = made_from(f, before, a->loops.at[i], "");
      EACH (piece, pieces)
        PUSH(f->arena, a->loops, *piece);
    }
}

/* Steps. */

/* Does all the steps, or none. */
static const char *attempt(follower *f, const recipe_steps *steps) {
  schedule trial = *f->schedule;
  trial.root = tree_clone(f->nest, trial.root);
  EACH (step, *steps) {
    const char *why = schedule_step(&trial, step, f->plain);
    if (why)
      return why;
  }
  EACH (step, *steps)
    PUSH(f->arena, f->plain->steps, *step);
  *f->schedule = trial;
  return NULL;
}

static void add_step(follower *f, recipe_steps *steps, const char *verb_name, const node *loop) {
  recipe_step step = {.verb = verb_name};
  PUSH(f->arena, step.arguments, (recipe_argument){.name = loop->name});
  PUSH(f->arena, *steps, step);
}

/* What would let a step speak of the source's statements, and of loops that are not perfectly
   nested. */
static recipe_steps preparation(follower *f, const recipe_step *step) {
  recipe_steps steps = {0};
  if (recipe_step_is(step, "distribute"))
    add_step(f, &steps, "separate", loop_named(f, step->arguments.at[0].name));
  if (!recipe_step_is(step, "tile") && !recipe_step_is(step, "order") &&
      !recipe_step_is(step, "interchange"))
    return steps;
  const node *top = loop_named(f, step->arguments.at[0].name), *bottom = top;
  for (int i = 1; i < step->arguments.count; i++) {
    const node *loop =
        verb_takes_loop(step->verb, i) ? loop_named(f, step->arguments.at[i].name) : top;
    top = tree_contains(loop, top) ? loop : top;
    bottom = tree_contains(bottom, loop) ? loop : bottom;
  }
  node_list path = tree_path(f->nest, bottom);
  EACH (loop, path)
    if (*loop != top && tree_contains(top, *loop) && (*loop)->parent->body.count > 1)
      add_step(f, &steps, "sink", *loop);
  return steps;
}

/* A dependence that goes back in the text from one iteration of the loop to a later one. */
static const char *backward_dependence(nest *n, const node *loop, bool within_parts) {
  domain carried = depend_carried(n, loop);
  dependence found;
  EACH (late, loop->body)
    for (node **early = loop->body.at; early < late + within_parts; early++)
      if (depend_find(n, *late, *early, &carried, early == late ? CLASH_BACKWARD : CLASH_ORDERED,
                      &found))
        return depend_describe(n, &found);
  return NULL;
}

/* Some refusals only say that there is a dependence. */
static const char *explain(follower *f, const recipe_step *step, const char *why) {
  bool parts = recipe_step_is(step, "distribute");
  if ((!parts && !recipe_step_is(step, "lanes") && !recipe_step_is(step, "privatize")) ||
      (!strstr(why, "depend") && !strstr(why, "earlier iteration")) || strstr(why, " and "))
    return why;
  const char *cause =
      backward_dependence(f->nest, loop_named(f, step->arguments.at[0].name), !parts);
  if (cause)
    return arena_printf(f->arena, "%s, through %s", why, cause);
  return f->nest->sections.count ? arena_printf(f->arena, "%s, by their sections", why) : why;
}

static const char *attempt_prepared(follower *f, recipe_step *step) {
  const char *why = attempt(f, &(recipe_steps){step, 1, 1});
  recipe_steps first = why ? preparation(f, step) : (recipe_steps){0};
  schedule before = *f->schedule;
  int done = f->plain->steps.count;
  if (first.count && !attempt(f, &first))
    why = attempt(f, &(recipe_steps){step, 1, 1});
  if (!why)
    return NULL;
  why = explain(f, step, why);
  *f->schedule = before;
  f->plain->steps.count = done;
  return why;
}

/* The step in the nest's names, with `first` for its first loop if that is not NULL. Says whether
   all its loops exist. */
static bool translate(const follower *f, const recipe_step *asked, const char *first,
                      recipe_step *step) {
  bool present = true;
  *step = (recipe_step){.verb = asked->verb, .arguments = asked->arguments};
  CLONE_LIST(f->arena, step->arguments);
  for (int i = 0; i < step->arguments.count; i++) {
    const char **name = &step->arguments.at[i].name;
    if (!verb_takes_loop(step->verb, i))
      continue;
    *name = first && !i ? first : resolve(f, *name).at[0];
    present &= loop_named(f, *name) != NULL;
  }
  return present;
}

static step_fate follow_on(follower *f, chosen_step *chosen, const char *first) {
  const recipe_step *asked = chosen->step;
  const node *before = f->schedule->root;
  recipe_step step;
  if (!translate(f, asked, first, &step)) {
    chosen->why = attempt(f, &(recipe_steps){&step, 1, 1});
    return chosen->may_skip ? STEP_SKIPPED : STEP_REFUSED;
  }
  bool idle = recipe_step_is_idle(&step, f->plain);
  const char *why = idle ? NULL : attempt_prepared(f, &step);
  if (why) {
    chosen->why = chosen->why ? chosen->why : why;
    return STEP_REFUSED;
  }
  if (idle)
    PUSH(f->arena, f->plain->steps, step);
  cover_pieces(f, before);
  if (asked->names.count)
    (recipe_step_is(asked, "tile") ? name_tiles : name_pieces)(f, before, asked, &step);
  return idle ? STEP_IDLE : STEP_APPLIED;
}

/* A step on one loop goes to each piece that its name covers, and is enough done on one. */
static void follow_step(follower *f, chosen_step *chosen) {
  const recipe_step *step = chosen->step;
  int loops = 0;
  for (int i = 0; i < step->arguments.count; i++)
    loops += verb_takes_loop(step->verb, i);
  if (loops != 1 || !verb_takes_loop(step->verb, 0) || step->names.count) {
    chosen->fate = follow_on(f, chosen, NULL);
    return;
  }
  name_list pieces = resolve(f, step->arguments.at[0].name);
  EACH (piece, pieces) {
    step_fate fate = follow_on(f, chosen, *piece);
    chosen->fate = fate > chosen->fate ? fate : chosen->fate;
  }
}

/* Lowering leaves out what it cannot pack; a pragma's author is told if that is everything. */
static const char *spoiled_copy(nest *n, const node *loop) {
  node_list leaves = tree_statements(n, loop);
  domain run = depend_same_iteration(n, loop->parent);
  const char *why = NULL;
  EACH (leaf, leaves) {
    if (reuse_operands(n, loop, *leaf, true).count)
      return NULL;
    dependence found;
    if (!why && reuse_operands(n, loop, *leaf, false).count &&
        depend_find(n, loop, *leaf, &run, CLASH_ANY, &found))
      why = arena_printf(n->arena, "pack(%s): a copy would miss the changes to %s", loop->name,
                         depend_describe(n, &found));
  }
  return why;
}

static bool check_copy(follower *f, chosen_step *chosen) {
  if (chosen->fate != STEP_APPLIED || !chosen->step->line || !recipe_step_is(chosen->step, "pack"))
    return true;
  const node *loop = loop_named(f, resolve(f, chosen->step->arguments.at[0].name).at[0]);
  chosen->why = loop && loop->packs ? spoiled_copy(f->nest, loop) : NULL;
  chosen->fate = chosen->why ? STEP_REFUSED : STEP_APPLIED;
  return !chosen->why;
}

bool follow_steps(schedule *s, chosen_steps *steps, recipe *plain) {
  follower f = {.schedule = s, .nest = s->nest, .arena = s->nest->arena, .plain = plain};
  bool legal = true;
  s->nest->explains = true;
  for (int i = 0; legal && i < steps->count; i++) {
    follow_step(&f, &steps->at[i]);
    legal = steps->at[i].fate != STEP_REFUSED;
  }
  for (int i = 0; legal && i < steps->count; i++)
    legal = check_copy(&f, &steps->at[i]);
  s->nest->explains = false;
  return legal;
}

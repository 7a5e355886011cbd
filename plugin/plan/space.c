#include "plan/space.h"

#include "base/number.h"
#include "plan/follow.h"
#include "recipe/verbs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
  ALL_CHOICES = 64, /* up to so many combinations of alternatives are enumerated */
  PROBES = 8,       /* values of a range that are tried in one pass */
  MOST_TRIALS = 400,
  MOST_STEPS_TRIED = 8000,
  MODEL_WORK = 4000000,
  RECIPE_WORK = 2000000,
  SPACE_WORK = 8000000
};

/* An `any` step, or else a range. */
typedef struct {
  const recipe_step *choice;
  const recipe_range *range;
  long count;
} axis;

/* An index on each axis, and how it fared. One that is refused later is nearer to a legal one. */
typedef struct {
  long *at;
  int reach; /* the number, among all steps, of the one that was refused; or past the last */
  double cycles;
  const char *structure; /* its plain steps, without values; NULL if it was refused */
} point;

typedef struct {
  bool applied, refused;
  const char *why;
} step_record;

typedef struct {
  nest *nest;
  arena *arena;
  model model;
  const recipe *space;
  LIST(axis) axes; /* the choices come first */
  int choices;
  recipe_step_list steps;
  step_record *records;
  LIST(point) best; /* of each structure */
  table tried;
  int trials, steps_tried;
  long solver_limit;
} explorer;

static void add_choices(explorer *e, const recipe_steps *steps) {
  EACH (step, *steps) {
    if (step->alternatives.count)
      PUSH(e->arena, e->axes, (axis){step, NULL, step->alternatives.count});
    EACH (alternative, step->alternatives)
      add_choices(e, alternative);
  }
}

static void choose(const explorer *e, const long *at, const recipe_steps *steps, bool *chose,
                   chosen_steps *chosen) {
  EACH (step, *steps) {
    if (!step->alternatives.count)
      PUSH(e->arena, *chosen, (chosen_step){.step = step, .may_skip = *chose});
    for (int i = 0; step->alternatives.count && i < e->choices; i++)
      if (e->axes.at[i].choice == step) {
        choose(e, at, &step->alternatives.at[at[i]], chose, chosen);
        *chose = true;
      }
  }
}

/* The steps of a point, and in `values` its parameters. */
static chosen_steps steps_at(const explorer *e, const long *at, recipe *values) {
  *values = (recipe){.parameters = e->space->parameters};
  CLONE_LIST(e->arena, values->parameters);
  for (int i = e->choices; i < e->axes.count; i++) {
    const recipe_range *r = e->axes.at[i].range;
    PUSH(e->arena, values->parameters,
         (recipe_parameter){r->name, range_at(r, at[i]), r->low, r->high, r->step});
  }
  chosen_steps chosen = {0};
  choose(e, at, &e->space->steps, &(bool){false}, &chosen);
  return chosen;
}

static plan carry_out(explorer *e, chosen_steps *chosen, recipe plain) {
  nest *n = e->nest;
  schedule s = {n, tree_clone(n, n->root), e->model.machine, false};
  solver_allow(n, RECIPE_WORK);
  bool legal = follow_steps(&s, chosen, &plain);
  e->steps_tried += chosen->count;
  return (plan){plain, legal ? s.root : NULL, INFINITY, 0};
}

/* Returns the point's reach. */
static int record_fates(explorer *e, const chosen_steps *chosen) {
  int number = 0, reach = e->steps.count;
  EACH (c, *chosen) {
    while (e->steps.at[number] != c->step)
      number++;
    step_record *r = &e->records[number];
    bool refused = c->fate == STEP_REFUSED;
    r->applied |= c->fate == STEP_APPLIED || (c->fate == STEP_IDLE && !e->axes.count);
    if (refused ? !r->refused : c->fate == STEP_SKIPPED && !r->why)
      r->why = arena_printf(e->nest->lasting, "%s", c->why);
    r->refused |= refused;
    reach = refused ? number : reach;
  }
  return reach;
}

static bool is_better(const point *a, const point *b) {
  return a->reach != b->reach ? a->reach > b->reach : a->cycles < b->cycles;
}

static void remember(explorer *e, point p) {
  p.at = arena_copy(e->arena, p.at, e->axes.count * sizeof *p.at);
  EACH (known, e->best)
    if (strcmp(known->structure, p.structure) == 0) {
      *known = is_better(&p, known) ? p : *known;
      return;
    }
  PUSH(e->arena, e->best, p);
}

/* Points that differ only in what their steps do not use are one trial. */
static point *known_point(explorer *e, const chosen_steps *chosen, recipe values) {
  EACH (c, *chosen)
    PUSH(e->arena, values.steps, *c->step);
  const char *key = recipe_text(e->arena, &values, true);
  affine_key whole = {0};
  EACH (c, *chosen)
    PUSH(e->arena, whole, c->step - e->steps.at[0]);
  for (; *key; key++)
    PUSH(e->arena, whole, (unsigned char)*key);
  PUSH(e->arena, whole, 0);
  table_value *slot = table_slot(e->nest->lasting, &e->tried, whole.at, whole.count * sizeof(long));
  if (!slot->pointer)
    slot->pointer = NEW(e->nest->lasting, point);
  return (point *)slot->pointer;
}

static point evaluate(explorer *e, long *at) {
  nest *n = e->nest;
  nest_trial trial = nest_begin_trial(n);
  recipe values;
  chosen_steps chosen = steps_at(e, at, &values);
  point *p = known_point(e, &chosen, values);
  bool is_new = !p->at;
  if (is_new) {
    plan made = carry_out(e, &chosen, values);
    *p = (point){at, record_fates(e, &chosen), INFINITY, NULL};
    if (made.root) {
      p->cycles = model_estimate(&e->model, made.root).cycles;
      p->structure = arena_printf(n->lasting, "%s", recipe_text(e->arena, &made.recipe, false));
    }
    e->trials++;
  }
  nest_end_trial(n, &trial);
  p->at = at;
  if (is_new && p->structure)
    remember(e, *p);
  return *p;
}

static bool is_spent(const explorer *e) {
  return e->steps_tried > MOST_STEPS_TRIED || e->model.work > MODEL_WORK ||
         solver_spent(e->nest) > e->solver_limit || e->nest->variables.count > PRIME * 3 / 4;
}

/* All indexes of a short axis or a choice; else a spread of them, since sizes matter by ratio. */
static long probe_count(const axis *a) { return a->choice ? a->count : lesser(a->count, PROBES); }

static long probe(const axis *a, long number) {
  if (a->choice || a->count <= PROBES)
    return number;
  const double largest_useful = 4096;
  double reach = fmin((double)a->count, fmax(PROBES, largest_useful / (double)a->range->step));
  return greater(number, lround(pow(reach, (double)number / (PROBES - 1))) - 1);
}

/* Moves along each axis from `first` on in turn, for as long as that helps and trials are left. */
static void descend(explorer *e, long *at, int first, int trials) {
  point best = evaluate(e, at);
  trials += e->trials;
  for (bool moved = true; moved;) {
    moved = false;
    for (int i = first; i < e->axes.count; i++) {
      long kept = at[i];
      for (long k = 0; k < probe_count(&e->axes.at[i]) && e->trials < trials && !is_spent(e); k++) {
        at[i] = probe(&e->axes.at[i], k);
        e->steps_tried++;
        point next = evaluate(e, at);
        if (is_better(&next, &best)) {
          best = next;
          kept = at[i];
          moved = true;
        }
      }
      at[i] = kept;
    }
  }
}

static void start_at(const explorer *e, long *at, long combination) {
  for (int i = 0; i < e->axes.count; i++) {
    const axis *a = &e->axes.at[i];
    at[i] = a->choice ? combination % a->count : probe(a, probe_count(a) / 2);
    combination /= a->count;
  }
}

static void search(explorer *e) {
  long *at = NEW_ARRAY(e->arena, long, e->axes.count);
  long combinations = 1;
  for (int i = 0; i < e->choices; i++)
    combinations = lesser(combinations * e->axes.at[i].count, ALL_CHOICES + 1);
  bool enumerates = combinations <= ALL_CHOICES;
  for (long c = 0; c < (enumerates ? combinations : 1); c++) {
    start_at(e, at, c);
    descend(e, at, enumerates ? e->choices : 0, MOST_TRIALS / (enumerates ? combinations : 1));
  }
}

/* Only the parameters that the plain steps use are the tuner's business. */
static void keep_used_parameters(const explorer *e, recipe *plain) {
  recipe all = *plain;
  plain->parameters = (recipe){0}.parameters;
  EACH (step, plain->steps)
    for (int i = 0; i < step->arguments.count; i++) {
      const char *name = verb_takes_number(step->verb, i) ? step->arguments.at[i].name : NULL;
      if (!name || recipe_find_parameter(plain, name))
        continue;
      PUSH(e->arena, plain->parameters, *recipe_find_parameter(&all, name));
      if (!recipe_find_parameter(e->space, name))
        recipe_set_range(e->arena, plain, recipe_find_range(e->space, name));
    }
}

static int by_cycles(const void *left, const void *right) {
  const point *a = left, *b = right;
  return a->cycles != b->cycles ? (a->cycles > b->cycles) - (a->cycles < b->cycles)
                                : strcmp(a->structure, b->structure);
}

static void add_plan(explorer *e, const long *at, space_result *result) {
  recipe values;
  chosen_steps chosen = steps_at(e, at, &values);
  plan made = carry_out(e, &chosen, values);
  record_fates(e, &chosen);
  if (!made.root)
    return;
  keep_used_parameters(e, &made.recipe);
  PUSH(e->arena, result->plans, made);
}

/* A step that was only ever skipped is worth a word unless a refusal kept its loops away. */
static void list_refusals(const explorer *e, space_result *result) {
  for (int pass = 0; pass < 3 && !result->refusals.count; pass++)
    for (int i = 0; i < e->steps.count; i++) {
      const step_record *r = &e->records[i];
      bool wanted = pass == 0   ? r->refused && !r->applied
                    : pass == 1 ? r->refused && !result->plans.count
                                : r->why && !r->applied;
      if (wanted)
        notice_add(e->arena, &result->refusals, e->steps.at[i]->line,
                   arena_printf(e->arena, "%s", r->why));
    }
}

/* A pragma declares all its parameters, so a value for another is a slip. */
static void list_strange_values(const explorer *e, space_result *result) {
  EACH (value, e->space->parameters)
    if (e->steps.count && e->steps.at[0]->line && !recipe_find_range(e->space, value->name))
      notice_add(e->arena, &result->refusals, 0,
                 arena_printf(e->arena, "its pragmas have no parameter %s", value->name));
}

space_result space_explore(nest *n, const machine *m, const recipe *space, int wanted) {
  explorer e = {.nest = n,
                .arena = n->arena,
                .model = model_new(n, m, shape_usual_sizes(n)),
                .space = space,
                .steps = recipe_all_steps(n->arena, &space->steps),
                .solver_limit = solver_spent(n) + SPACE_WORK};
  e.records = NEW_ARRAY(n->arena, step_record, e.steps.count);
  add_choices(&e, &space->steps);
  e.choices = e.axes.count;
  EACH (range, space->ranges)
    if (!recipe_find_parameter(space, range->name))
      PUSH(n->arena, e.axes, (axis){NULL, range, range_count(range)});
  space_result result = {0};
  if (e.axes.count)
    search(&e);
  else
    add_plan(&e, NULL, &result);
  if (e.best.count)
    qsort(e.best.at, e.best.count, sizeof *e.best.at, by_cycles);
  for (int i = 0; i < e.best.count && result.plans.count < wanted; i++)
    add_plan(&e, e.best.at[i].at, &result);
  list_refusals(&e, &result);
  list_strange_values(&e, &result);
  return result;
}

/* Plans, and drafts of the steps that continue them. */
#include "plan/planner.h"

#include "base/number.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

enum { LONGEST_STEP = 1024 };
static const size_t most_memory = 48UL << 20;
static const plan no_plan = {.cycles = INFINITY};

size_t planner_memory(const nest *n) { return arena_size(n->arena) + arena_size(n->lasting); }

planner planner_new(model costs, long budget) {
  return (planner){costs.nest, costs, budget, planner_memory(costs.nest), 0};
}

plan plan_of(planner *p, recipe steps, node *root) {
  estimate cost = model_estimate(&p->model, root);
  return (plan){steps, root, cost.cycles, cost.compute};
}

plan plan_start(planner *p, const node *root) {
  return plan_of(p, (recipe){0}, tree_clone(p->nest, root));
}

bool planner_is_spent(const planner *p) {
  return p->model.work > p->budget || solver_exhausted(p->nest) ||
         planner_memory(p->nest) > p->memory_before + most_memory ||
         p->nest->variables.count > PRIME * 3 / 4;
}

/* More steps must earn their code and their risk. */
plan plan_better(plan a, plan b) {
  const double price_of_step = 0.008;
  double extra = b.recipe.steps.count - a.recipe.steps.count;
  return b.root && (!a.root || b.cycles * (1 + price_of_step * extra) < a.cycles) ? b : a;
}

node *plan_loop(const plan *from, const char *name) {
  return from->root ? tree_find_loop(from->root, name) : NULL;
}

draft draft_begin(planner *p, const plan *base) {
  draft d = {p, base, base->recipe};
  CLONE_LIST(p->nest->arena, d.recipe.steps);
  CLONE_LIST(p->nest->arena, d.recipe.parameters);
  return d;
}

static void add_step(draft *d, const char *format, va_list arguments) {
  char text[LONGEST_STEP];
  d->recipe.off |= vsnprintf(text, sizeof text, format, arguments) >= LONGEST_STEP ||
                   recipe_parse(d->planner->nest->arena, text, &d->recipe);
}

void draft_step(draft *d, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  add_step(d, format, arguments);
  va_end(arguments);
}

const char *draft_size(draft *d, char kind, const char *loop, long value, long step, long high) {
  arena *a = d->planner->nest->arena;
  char *name = arena_printf(a, "%c%s", kind, loop);
  for (char *c = name; *c; c++)
    *c = (char)(*c == '.' ? '_' : toupper((unsigned char)*c));
  while (recipe_find_parameter(&d->recipe, name))
    name = arena_printf(a, "%s_", name);
  PUSH(a, d->recipe.parameters, (recipe_parameter){name, value, step, high, step});
  return name;
}

static plan carry_out(const draft *d, bool unchecked) {
  planner *p = d->planner;
  if (!d->base->root || d->recipe.off)
    return no_plan;
  schedule s = {p->nest, tree_clone(p->nest, d->base->root), p->model.machine, unchecked};
  for (int i = d->base->recipe.steps.count; i < d->recipe.steps.count; i++)
    if (schedule_step(&s, &d->recipe.steps.at[i], &d->recipe))
      return no_plan;
  return plan_of(p, d->recipe, s.root);
}

plan draft_finish(const draft *d) {
  nest_trial trial = nest_begin_trial(d->planner->nest);
  plan made = carry_out(d, false);
  if (!made.root)
    nest_end_trial(d->planner->nest, &trial);
  return made;
}

double draft_cost(const draft *d) {
  nest_trial trial = nest_begin_trial(d->planner->nest);
  double cycles = carry_out(d, true).cycles;
  nest_end_trial(d->planner->nest, &trial);
  return cycles;
}

plan plan_then(planner *p, const plan *base, const char *format, ...) {
  draft d = draft_begin(p, base);
  va_list arguments;
  va_start(arguments, format);
  add_step(&d, format, arguments);
  va_end(arguments);
  return draft_finish(&d);
}

/* Small sizes go by ones and twos, and larger ones by halves. */
static long neighbour(const recipe_parameter *size, int direction) {
  long steps = size->value / size->step;
  if (direction > 0)
    steps += steps < 4 ? 1 : steps < 8 ? 2 : steps / 2;
  else
    steps -= steps <= 4 ? 1 : steps <= 8 ? 2 : steps / 3;
  return greater(size->low, lesser(size->high, steps * size->step));
}

static bool move_size(planner *p, const plan *base, plan *best, int which, int direction) {
  const double noticeable = 0.997;
  draft d = draft_begin(p, best);
  d.base = base;
  recipe_parameter *size = &d.recipe.parameters.at[which];
  long value = neighbour(size, direction);
  if (value == size->value || planner_is_spent(p))
    return false;
  size->value = value;
  double cycles = draft_cost(&d);
  bool better = cycles < noticeable * best->cycles;
  if (better)
    *best = (plan){d.recipe, best->root, cycles, 0};
  return better;
}

plan plan_refine(planner *p, const plan *base, plan chosen) {
  enum { ROUNDS = 2 };
  plan best = chosen;
  for (int round = 0, moved = 1; round < ROUNDS && moved && best.root; round++) {
    moved = 0;
    for (int i = best.recipe.parameters.count - 1; i >= base->recipe.parameters.count; i--) {
      int before = moved;
      for (int direction = 1; direction >= -1 && moved == before; direction -= 2)
        while (move_size(p, base, &best, i, direction))
          moved++;
    }
  }
  if (best.cycles >= chosen.cycles)
    return chosen;
  best = draft_finish(&(draft){p, base, best.recipe});
  return best.root ? best : chosen;
}

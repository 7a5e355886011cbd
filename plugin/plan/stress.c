#include "plan/stress.h"

#include "recipe/verbs.h"

#include <stdlib.h>
#include <string.h>

enum { STRESS_WORK = 600000, MOST_OPERATIONS = 3000 };

typedef struct {
  planner planner;
  unsigned short state[3];
} dice;

static long below(dice *d, long count) { return nrand48(d->state) / 16 % count; }

static const node *any_loop(dice *d, const node *t) {
  node_list loops = tree_loops(d->planner.nest, t);
  return loops.count ? loops.at[below(d, loops.count)] : NULL;
}

static const char *shuffled_band(dice *d, const node *loop, bool with_sizes) {
  arena *a = d->planner.nest->arena;
  node_list band = tree_band(d->planner.nest, (node *)loop);
  const char *text = "";
  while (band.count) {
    long pick = below(d, band.count);
    if (!with_sizes || !*text || below(d, 4))
      text = with_sizes
                 ? arena_printf(a, "%s,%s,%ld", text, band.at[pick]->name, 2 * below(d, 10) + 3)
                 : arena_printf(a, "%s,%s", text, band.at[pick]->name);
    band.at[pick] = band.at[--band.count];
  }
  return text + 1;
}

/* Arguments that follow the verb's pattern, and have a fair chance of making sense. */
static const char *arguments_for(dice *d, const verb *v, const node *loop) {
  nest *n = d->planner.nest;
  if (strchr(v->pattern, '*'))
    return shuffled_band(d, loop, strchr(v->pattern, 'n') != NULL);
  const char *text =
      v->pattern[0] == 'a' ? n->arrays.at[below(d, n->arrays.count)].name : loop->name;
  for (int i = 1, letter = 0; (letter = verb_letter(v->pattern, i)); i++) {
    const node *parent = loop->parent;
    int next = tree_position(loop) + 1;
    const node *other = v->pattern[0] == 'a' ? loop
                        : strcmp(v->name, "fuse") == 0 && next < parent->body.count
                            ? parent->body.at[next]
                            : parent;
    const char *word = letter == 'l' ? other->name
                       : letter == 'a'
                           ? n->arrays.at[below(d, n->arrays.count)].name
                           : arena_printf(n->arena, "%ld", below(d, 3) + (letter == 'n'));
    text = arena_printf(n->arena, "%s,%s", text, word ? word : loop->name);
  }
  return text;
}

static long code_size(nest *n, const node *t) {
  long size = t->statement ? t->statement->ops.count : 0;
  EACH (child, t->body)
    size += code_size(n, *child);
  return size * (t->copies + (t->copies > 1) + (t->lanes > 1));
}

static plan try_verb(dice *d, plan from, const char *name, int attempts) {
  planner *p = &d->planner;
  const verb *v = verb_at(0);
  for (int i = 1; strcmp(v->name, name) != 0; i++)
    v = verb_at(i);
  for (; attempts > 0 && !planner_is_spent(p); attempts--) {
    const node *loop = any_loop(d, from.root);
    plan next = loop ? plan_then(p, &from, "%s(%s)", name, arguments_for(d, v, loop)) : from;
    if (next.root && tree_height(next.root) &&
        code_size(p->nest, next.root) <= MOST_OPERATIONS + 2 * code_size(p->nest, p->nest->root))
      return next;
  }
  return from;
}

/* The cost model's own recipe, at sizes that make every edge and remainder happen. */
static plan shrunken_plan(dice *d, const plan *start) {
  planner *p = &d->planner;
  plan chosen = planner_search(p->nest, p->model.machine, p->model.parameters, (int)below(d, 3));
  solver_allow(p->nest, STRESS_WORK);
  EACH (size, chosen.recipe.parameters)
    size->value = size->name[0] == 'T' ? 2 * below(d, 16) + 3 : 1 + below(d, 3);
  plan shrunken = draft_finish(&(draft){p, start, chosen.recipe});
  return shrunken.root ? shrunken : *start;
}

plan stress_plan(nest *n, const machine *m, unsigned long seed) {
  static const struct {
    const char *verb;
    int chance, attempts; /* in eight; until one is legal */
  } menu[] = {{"fork", 4, 2},       {"peel", 4, 3},       {"unswitch", 4, 2}, {"speculate", 4, 1},
              {"privatize", 5, 6},  {"reverse", 1, 2},    {"split", 2, 2},    {"separate", 2, 2},
              {"distribute", 3, 2}, {"distribute", 2, 2}, {"fuse", 4, 3},     {"sink", 3, 2},
              {"fuse", 3, 3},       {"sink", 2, 2},       {"skew", 2, 2},     {"order", 6, 4},
              {"tile", 5, 3},       {"tile", 1, 1},       {"order", 1, 2},    {"unroll", 1, 1},
              {"pad", 1, 3},        {"lanes", 7, 5},      {"lanes", 4, 2},    {"jam", 5, 3},
              {"jam", 1, 2},        {"pack", 5, 2},       {"pack", 3, 2},     {"prefetch", 1, 1}};
  dice d = {planner_new(model_new(n, m, shape_usual_sizes(n)), STRESS_WORK),
            {seed, seed >> 16, seed >> 32}};
  nrand48(d.state);
  solver_allow(n, STRESS_WORK);
  plan start = plan_start(&d.planner, n->root);
  plan chosen = below(&d, 4) ? start : shrunken_plan(&d, &start);
  for (size_t i = 0, planned = chosen.recipe.steps.count;
       !planned && i < sizeof menu / sizeof *menu; i++)
    if (below(&d, 8) < menu[i].chance)
      chosen = try_verb(&d, chosen, menu[i].verb, menu[i].attempts);
  return chosen;
}

#include "tuner/search/advisor.h"

#include "tuner/search/search.h"
#include "tuner/search/vary.h"

#include <math.h>

enum { PROPOSALS_IN_A_CYCLE = 4, PLANS_IN_A_CYCLE = 2 };

/* A structure that has been proposed, with all its ranges. */
typedef struct {
  const char *steps;
  recipe whole;
  bool was_narrowed, was_varied;
  recipes variations; /* those that are left */
} offer;

struct advisor {
  arena *arena;
  planning subject;
  potram_decision decision;
  LIST(offer *) offers;
  narrowing *space;
  int outlook, proposals;
};

static offer *find_offer(const advisor *v, const recipe *r) {
  arena_mark mark = arena_save(v->arena);
  const char *steps = vary_identity(v->arena, r);
  offer *found = NULL;
  EACH (o, v->offers)
    found = strcmp((*o)->steps, steps) == 0 ? *o : found;
  arena_restore(v->arena, mark);
  return found;
}

/* Returns what POTraM leaves of it, or NULL. */
static const recipe *add_offer(advisor *v, const recipe *r) {
  offer *o = NEW(v->arena, offer);
  *o = (offer){vary_identity(v->arena, r), .whole = *r};
  PUSH(v->arena, v->offers, o);
  recipe pair[] = {v->offers.at[0]->whole, *r};
  recipes left = potram_narrow(v->arena, (recipes){pair, 2, 2}, &v->decision);
  double whole = search_size((recipes){&o->whole, 1, 1});
  double narrowed = search_size((recipes){left.at + 1, left.count - 1, 0});
  o->was_narrowed = narrowed < whole;
  *v->space = (narrowing){v->space->before + whole, v->space->after + narrowed};
  return left.count < 2 ? NULL : &left.at[1];
}

advisor *advisor_new(arena *a, planning subject, recipes given, potram_decision decision,
                     narrowing *space) {
  advisor *v = NEW(a, advisor);
  *v = (advisor){a, subject, decision, .space = space};
  *space = (narrowing){0};
  EACH (r, given)
    add_offer(v, r);
  return v;
}

static recipe with_values_of(arena *a, recipe r, const recipe *other) {
  CLONE_LIST(a, r.parameters);
  EACH (p, r.parameters)
    p->value = (recipe_find_parameter(other, p->name) ?: p)->value;
  return r;
}

static const recipe *try_outlook(advisor *v) {
  if (v->outlook == REPLAN_OUTLOOKS)
    return NULL;
  recipe r = replan_outlook(v->arena, &v->subject, v->outlook++);
  return r.steps.count && !find_offer(v, &r) ? add_offer(v, &r) : NULL;
}

/* The leader's sizes may have changed since its variations were listed. */
static const recipe *next_variation(advisor *v, const recipe *leader) {
  offer *o = find_offer(v, leader);
  if (!o)
    return NULL;
  if (!o->was_varied) {
    recipe whole = with_values_of(v->arena, o->whole, leader);
    o->variations = vary_recipe(v->arena, &v->subject, &whole, ADVISOR_HOPELESS);
    o->was_varied = true;
  }
  const recipe *next = NULL;
  for (; !next && o->variations.count; o->variations.count--) {
    recipe r = with_values_of(v->arena, *o->variations.at++, leader);
    next = !find_offer(v, &r) && replan_is_legal(&v->subject, &r) ? add_offer(v, &r) : NULL;
  }
  return next;
}

static const recipe *release(advisor *v, offer *o, const recipe *values) {
  if (!o || !o->was_narrowed)
    return NULL;
  o->was_narrowed = false;
  recipe whole = with_values_of(v->arena, o->whole, values);
  return arena_copy(v->arena, &whole, sizeof whole);
}

/* A plan can take ten times as long to find as to compile, so they come one by one. */
const recipe *advisor_propose(advisor *v, recipes leaders) {
  const recipe *next =
      v->proposals++ % PROPOSALS_IN_A_CYCLE < PLANS_IN_A_CYCLE ? try_outlook(v) : NULL;
  EACH (leader, leaders)
    next = next ?: next_variation(v, leader);
  while (!next && v->outlook < REPLAN_OUTLOOKS)
    next = try_outlook(v);
  if (!next)
    v->decision = (potram_decision){0};
  EACH (leader, leaders)
    next = next ?: release(v, find_offer(v, leader), leader);
  EACH (o, v->offers)
    next = next ?: release(v, *o, &(*o)->whole);
  return next;
}

double advisor_slowdown(const advisor *v, const recipe *r, const recipe *other) {
  double ratio = replan_cycles(&v->subject, r) / replan_cycles(&v->subject, other);
  return isnan(ratio) ? 1 : ratio;
}

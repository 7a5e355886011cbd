/* Gives a function's loops their pragmas, and ties the loops' names in these to source lines. */
#include "recipe/pragma.h"

#include "base/number.h"
#include "recipe/text.h"
#include "recipe/verbs.h"

#include <limits.h>
#include <string.h>

/* The loops from `first` to before `end`, whose names a pragma may use, and the one that gets it.
 */
typedef struct {
  int first, end, owner;
} span;

typedef struct {
  pragma_unit *unit;
  arena *arena;
  pragma_function *function;
  pragma *pragma;
  span span;
  LIST(const char *) given; /* the names that earlier steps gave to loops */
  const char *unknown;      /* the first name that was not found */
} binder;

static pragma_loop *loop_at(const binder *b, int number) { return &b->function->loops.at[number]; }

static span nest_at(const binder *b, int top) {
  int end = top + 1;
  while (end < b->function->loops.count && loop_at(b, end)->parent >= top)
    end++;
  return (span){top, end, top};
}

static const char *counter_of(const pragma_loop *loop) {
  return loop->counter ? loop->counter : "loop";
}

/* i, and for later loops of the span with that counter i_2, i_3... */
static const char *name_at(const binder *b, int number) {
  const char *counter = counter_of(loop_at(b, number));
  int ordinal = 1;
  for (int i = b->span.first; i < number; i++)
    ordinal += strcasecmp(counter_of(loop_at(b, i)), counter) == 0;
  return ordinal > 1 ? arena_printf(b->arena, "%s_%d", counter, ordinal) : counter;
}

/* The same in every pragma, wherever its span starts, unless a line has two such loops. */
static const char *bound_name(const binder *b, int number) {
  const pragma_loop *loop = loop_at(b, number);
  const char *name = counter_of(loop);
  for (int i = b->span.first; i < number; i++)
    if (loop_at(b, i)->line == loop->line && strcasecmp(counter_of(loop_at(b, i)), name) == 0)
      name = name_at(b, number);
  return arena_printf(b->arena, "%s@%d", name, loop->line);
}

static int find_loop(const binder *b, const char *name) {
  for (int i = b->span.first; i < b->span.end; i++)
    if (strcasecmp(name_at(b, i), name) == 0)
      return i;
  return NO_LOOP;
}

static bool bind_argument(binder *b, recipe_argument *argument) {
  const char *suffix = strchrnul(argument->name, '.');
  const char *stem = arena_printf(b->arena, "%.*s", (int)(suffix - argument->name), argument->name);
  EACH (name, b->given)
    if (strcasecmp(*name, stem) == 0)
      return true;
  int found = find_loop(b, stem);
  if (found == NO_LOOP)
    b->unknown = b->unknown ? b->unknown : stem;
  else
    argument->name = arena_printf(b->arena, "%s%s", bound_name(b, found), suffix);
  return found != NO_LOOP;
}

static recipe_steps bind_steps(binder *b, const recipe_steps *steps);

static bool bind_step(binder *b, recipe_step *step) {
  bool known = !step->alternatives.count;
  CLONE_LIST(b->arena, step->alternatives);
  EACH (alternative, step->alternatives) {
    *alternative = bind_steps(b, alternative);
    known |= alternative->count > 0;
  }
  CLONE_LIST(b->arena, step->arguments);
  for (int i = 0; i < step->arguments.count; i++)
    known &= !verb_takes_loop(step->verb, i) || bind_argument(b, &step->arguments.at[i]);
  for (int i = 0; known && i < step->names.count; i++)
    PUSH(b->arena, b->given, step->names.at[i]);
  return known;
}

/* Copies of the steps that name only loops of the span. */
static recipe_steps bind_steps(binder *b, const recipe_steps *steps) {
  recipe_steps bound = {0};
  EACH (step, *steps) {
    recipe_step copy = *step;
    if (bind_step(b, &copy))
      PUSH(b->arena, bound, copy);
  }
  return bound;
}

static void enter(binder *b, span s) {
  b->span = s;
  b->unknown = NULL;
  b->given.count = 0;
  for (int i = s.first; i != NO_LOOP; i = loop_at(b, i)->parent) {
    recipe_step_list earlier = recipe_all_steps(b->arena, &loop_at(b, i)->recipe.steps);
    EACH (step, earlier)
      EACH (name, (*step)->names)
        PUSH(b->arena, b->given, *name);
  }
}

static void report_unknown(binder *b) {
  for (int i = b->span.first; i < b->span.end; i++)
    PUSH(b->arena, b->given, name_at(b, i));
  PUSH(b->arena, b->given, NULL);
  b->pragma->error = arena_printf(
      b->arena, "unknown loop '%s' in the nest at line %d; did you mean '%s'?", b->unknown,
      loop_at(b, b->span.first)->line, text_nearest(b->unknown, b->given.at));
}

/* Claims of independence. */

/* The loops of a macro all have its place. */
static bool shares_place(const binder *b, int number, bool with_inner_ones) {
  int next = with_inner_ones ? number + 1 : nest_at(b, number).end;
  return next < b->function->loops.count && loop_at(b, next)->place == loop_at(b, number)->place;
}

static recipe_steps bind_claims(binder *b) {
  recipe_steps claims = {0};
  EACH (fact, b->pragma->recipe.facts) {
    recipe_step claim = *fact;
    if (!recipe_step_is(fact, "independent"))
      continue;
    if (!claim.arguments.count)
      PUSH(b->arena, claim.arguments, (recipe_argument){.name = name_at(b, b->span.first)});
    PUSH(b->arena, claims, claim);
  }
  return bind_steps(b, &claims);
}

/* Nests. */

/* Gives the span's owner the steps that name only its loops. */
static void give(binder *b, span s) {
  const recipe *own = &b->pragma->recipe;
  recipe *r = &loop_at(b, s.owner)->recipe;
  enter(b, s);
  recipe_steps claims = bind_claims(b), steps = bind_steps(b, &own->steps);
  if (r->off ? steps.count : own->off && r->steps.count) {
    b->pragma->error = "'off' cannot be combined with transformations";
    return;
  }
  EACH (claim, claims)
    PUSH(b->arena, r->facts, *claim);
  EACH (step, steps)
    PUSH(b->arena, r->steps, *step);
  for (int i = 0; steps.count && i < own->ranges.count; i++)
    recipe_set_range(b->arena, r, &own->ranges.at[i]);
  r->off |= own->off;
  r->stated |= steps.count || (own->stated && !own->steps.count);
  if (b->unknown)
    report_unknown(b);
  b->pragma->taken |= !b->unknown;
}

static bool knows_all(binder *b, span s, const recipe_steps *steps) {
  enter(b, s);
  bind_steps(b, steps);
  return !b->unknown;
}

/* Whether each step finds its loops in one of the scope's nests. */
static bool splits_over_nests(binder *b, span scope) {
  EACH (step, b->pragma->recipe.steps) {
    bool found = false;
    for (int top = scope.first; top < scope.end && !found; top = nest_at(b, top).end)
      found = knows_all(b, nest_at(b, top), &(recipe_steps){step, 1, 1});
    if (!found)
      return false;
  }
  return true;
}

/* Each nest of a scope gets the steps that name its loops. Steps that join nests go to the loop
   around them. */
static void bind_scope(binder *b) {
  pragma *p = b->pragma;
  int count = b->function->loops.count;
  span scope = {0};
  while (scope.first < count && loop_at(b, scope.first)->place < p->from)
    scope.first++;
  for (scope.end = scope.first;
       scope.end < count && loop_at(b, scope.end)->place <= lesser(p->to, p->limit);)
    scope.end = nest_at(b, scope.end).end;
  if (scope.first == scope.end)
    return;
  scope.owner = loop_at(b, scope.first)->parent;
  bool splits = splits_over_nests(b, scope);
  if (splits || nest_at(b, scope.first).end == scope.end ||
      !knows_all(b, scope, &p->recipe.steps)) {
    for (int top = scope.first; top < scope.end; top = nest_at(b, top).end)
      give(b, nest_at(b, top));
    p->taken |= splits && p->recipe.steps.count > 1;
  } else if (scope.owner != NO_LOOP) {
    give(b, scope);
  } else {
    p->warning = "it is ignored: a step can join two nests only if a loop is around both";
  }
}

static bool claims_independence(const pragma *p, bool of_no_named_loop) {
  EACH (fact, p->recipe.facts)
    if (recipe_step_is(fact, "independent") && (!of_no_named_loop || !fact->arguments.count))
      return true;
  return false;
}

/* A claim is unchecked, so it must not go astray: it stays in its block. */
static void bind_next_nest(binder *b) {
  const pragma_function *f = b->function;
  pragma *p = b->pragma;
  int top = 0;
  while (top < f->loops.count && loop_at(b, top)->place < p->place)
    top++;
  long limit = lesser(p->limit, p->second_loop);
  if (claims_independence(p, false))
    limit = lesser(limit, p->block_end);
  if (top == f->loops.count || loop_at(b, top)->place >= limit) {
    if (!p->warning && p->place >= f->place && p->first_loop > lesser(f->end, limit))
      p->warning = PRAGMA_LACKS_LOOP;
  } else if (shares_place(b, top, false)) {
    p->warning = "it is ignored: its macro holds several nests";
  } else if (shares_place(b, top, true) && claims_independence(p, true)) {
    p->error = "in a macro with several loops, name the one that is independent";
  } else {
    give(b, nest_at(b, top));
  }
}

static bool may_concern(const pragma *p, const pragma_function *f) {
  if (p->to)
    return p->from <= f->end && p->to >= f->place;
  return p->place <= f->end && (p->place >= f->place ||
                                (!f->is_nested && lesser(p->block_end, p->first_loop) >= f->place));
}

/* Several pragmas together may be over a limit of the language. */
static void check_whole(pragma_unit *u, recipe *r) {
  const char *error = recipe_parse_in(u->arena, recipe_text(u->arena, r, false),
                                      &(recipe_scope){.is_bound = true}, &(recipe){0});
  if (!error)
    return;
  int line = (r->steps.count ? r->steps : r->facts).at[0].line;
  EACH (p, u->pragmas)
    if (p->line == line)
      *p = (pragma){.line = line, .place = p->place, .error = error};
  *r = (recipe){0};
}

void pragma_bind(pragma_unit *u, pragma_function *f) {
  binder b = {.unit = u, .arena = u->arena, .function = f};
  EACH (p, u->pragmas) {
    if (!may_concern(p, f))
      continue;
    b.pragma = p;
    pragma_bind_sections(u, f, p);
    if (p->recipe.stated || claims_independence(p, false))
      (p->to ? bind_scope : bind_next_nest)(&b);
  }
  EACH (loop, f->loops)
    if (loop->recipe.steps.count + loop->recipe.facts.count)
      check_whole(u, &loop->recipe);
}

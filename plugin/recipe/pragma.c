/* Reading pragmas. */
#include "recipe/pragma.h"

#include "recipe/text.h"
#include "recipe/tokens.h"
#include "recipe/verbs.h"

#include <limits.h>

static const char *unknown_parameter(pragma_unit *u, const char *name) {
  LIST(const char *) names = {0};
  EACH (range, u->declared.ranges)
    PUSH(u->arena, names, range->name);
  PUSH(u->arena, names, NULL);
  if (!*names.at)
    return arena_printf(u->arena, "unknown parameter '%s'; declare it first: parameter %s [2:8:2]",
                        name, name);
  return arena_printf(u->arena, "unknown parameter '%s'; did you mean '%s'?", name,
                      text_nearest(name, names.at));
}

/* Declarations hold to the end of the file; a pragma keeps those that it uses. */
static const char *gather_ranges(pragma_unit *u, recipe *r) {
  EACH (range, r->ranges)
    recipe_set_range(u->arena, &u->declared, range);
  r->ranges.count = 0;
  recipe_step_list steps = recipe_all_steps(u->arena, &r->steps);
  EACH (step, steps)
    for (int i = 0; i < (*step)->arguments.count; i++) {
      const char *name = (*step)->arguments.at[i].name;
      if (!name || !verb_takes_number((*step)->verb, i))
        continue;
      const recipe_range *range = recipe_find_range(&u->declared, name);
      if (!range)
        return unknown_parameter(u, name);
      recipe_set_range(u->arena, r, range);
    }
  return NULL;
}

static const char *read_recipe(pragma_unit *u, pragma *p, const char *text) {
  recipe_scope scope = {.definitions = u->definitions, .line = p->line};
  recipe r = {0};
  const char *error = recipe_parse_in(u->arena, text, &scope, &r);
  u->definitions = scope.definitions;
  if (!error)
    error = gather_ranges(u, &r);
  if (!error)
    p->recipe = r;
  return error;
}

static const char *open_scope(pragma_unit *u) {
  if (u->open)
    return arena_printf(u->arena, "the 'begin' at line %d has no 'end' yet",
                        u->pragmas.at[u->open - 1].line);
  u->open = u->pragmas.count + 1;
  return NULL;
}

static const char *close_scope(pragma_unit *u, long place) {
  if (!u->open)
    return "this 'end' has no 'begin'";
  const pragma *begin = &u->pragmas.at[u->open - 1];
  for (int i = u->open; i < u->pragmas.count; i++) {
    pragma *p = &u->pragmas.at[i];
    p->from = begin->place;
    p->to = place;
    if (p->recipe.stated && begin->first_loop == LONG_MAX)
      p->warning = "it is ignored: no loop stands between 'begin' and 'end'";
  }
  u->open = 0;
  return NULL;
}

static const char *read_pragma(pragma_unit *u, pragma *p, const char *text) {
  tokens t = {.arena = u->arena, .at = text};
  if (tokens_at_end(&t))
    return "the pragma is empty; it needs a word such as 'transform' or 'parameter'";
  bool begins = tokens_take_word(&t, "begin");
  if (!begins && !tokens_take_word(&t, "end"))
    return read_recipe(u, p, text);
  const char *error = begins ? open_scope(u) : close_scope(u, p->place);
  return error || tokens_at_end(&t) ? error : tokens_expected(&t, "the end of the pragma");
}

void pragma_add(pragma_unit *u, const char *text, int line, long place) {
  pragma p = {.line = line, .place = place};
  p.first_loop = p.second_loop = p.block_end = p.limit = LONG_MAX;
  p.error = read_pragma(u, &p, text);
  PUSH(u->arena, u->pragmas, p);
}

void pragma_see_loop(pragma_unit *u, long place) {
  for (int i = u->pragmas.count - 1; i >= 0 && u->pragmas.at[i].second_loop == LONG_MAX; i--) {
    pragma *p = &u->pragmas.at[i];
    *(p->first_loop == LONG_MAX ? &p->first_loop : &p->second_loop) = place;
  }
}

void pragma_see_block_end(pragma_unit *u, long place) {
  for (int i = u->pragmas.count - 1; i >= 0 && u->pragmas.at[i].block_end == LONG_MAX; i--)
    u->pragmas.at[i].block_end = place;
}

void pragma_finish(pragma_unit *u) {
  if (u->open)
    u->pragmas.at[u->open - 1].error = "this 'begin' has no 'end'";
  EACH (p, u->pragmas)
    if (p->taken)
      p->error = p->warning = NULL;
    else if (!p->warning && !p->to && p->recipe.stated && p->first_loop == LONG_MAX)
      p->warning = PRAGMA_LACKS_LOOP;
}

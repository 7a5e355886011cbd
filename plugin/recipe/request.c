/* Which of the arguments, the parameter file and the pragmas decides about a nest. */
#include "recipe/settings.h"

#include "recipe/name.h"

#include <string.h>

static const char command_line[] = "the command line";

static bool selects(arena *a, const char *selector, const identity *nest) {
  const char *place = arena_printf(a, "%s.%s", nest->function, nest->position);
  return strcasecmp(selector, nest->key) == 0 ||
         (name_ignores_case(nest->name) ? strcasecmp : strcmp)(selector, place) == 0;
}

/* Lays a recipe, values or both over what was asked before. A recipe keeps its origin. */
static void overlay(arena *a, request *r, bool has_recipe, const recipe *from, const char *origin) {
  if (has_recipe || !r->has_recipe)
    r->origin = origin;
  if (has_recipe) {
    r->has_recipe = true;
    r->from_pragma = false;
    r->recipe.off = from->off;
    r->recipe.ranges = from->ranges;
    r->recipe.steps = from->steps;
    CLONE_LIST(a, r->recipe.ranges);
    CLONE_LIST(a, r->recipe.steps);
    EACH (step, r->recipe.steps)
      CLONE_LIST(a, step->arguments);
    r->space = recipe_is_space(from) ? from : r->space;
  }
  EACH (p, from->parameters)
    recipe_set_value(a, &r->recipe, p->name, p->value);
}

static void overlay_pragmas(arena *a, request *r, const identity *nest) {
  if (!nest->pragmas)
    return;
  r->facts = nest->pragmas->facts;
  if (nest->steered_inside) {
    r->passed_over = "a pragma steers a loop inside it";
  } else if (nest->pragmas->stated) {
    overlay(a, r, true, nest->pragmas, "the pragma");
    r->space = nest->pragmas;
    r->from_pragma = true;
  }
}

/* The nest's entry, unless it is stale. */
static const params_entry *find_entry(arena *a, request *r, const settings *s, const identity *nest,
                                      const char **origin) {
  const params_entry *entry = params_find(&s->file, nest->name);
  if (!entry)
    return NULL;
  *origin = arena_printf(a, "%s:%d", s->params_path, entry->line);
  if (!entry->fingerprint || strcasecmp(entry->fingerprint, nest->fingerprint) == 0)
    return entry;
  r->stale = arena_printf(a,
                          "the entry at %s is stale and was ignored, because the nest has "
                          "changed: tune it again, or set the fingerprint to \"%s\"",
                          *origin, nest->fingerprint);
  return NULL;
}

/* What names the nest itself also wins over pragmas on the loops inside. */
static void overlay_own(arena *a, request *r, bool has_recipe, const recipe *from,
                        const char *origin) {
  overlay(a, r, has_recipe, from, origin);
  if (has_recipe)
    r->passed_over = NULL;
}

static void overlay_space(arena *a, request *r, const params_entry *entry, const char *origin) {
  if (!entry->space_text)
    return;
  overlay_own(a, r, true, &entry->space, origin);
  r->space = &entry->space;
}

request settings_request(arena *a, const settings *s, const identity *nest) {
  request r = {0};
  const char *origin = NULL;
  const params_entry *entry = find_entry(a, &r, s, nest, &origin);
  const recipe *blanket = NULL;
  EACH (o, s->overrides)
    blanket = o->selector ? blanket : &o->recipe;
  if (blanket)
    overlay(a, &r, true, blanket, command_line);
  overlay_pragmas(a, &r, nest);
  if (entry && s->spaces_only)
    overlay_space(a, &r, entry, origin);
  if (blanket && blanket->off)
    overlay(a, &r, true, blanket, command_line);
  if (entry && !s->spaces_only) {
    overlay_space(a, &r, entry, origin);
    overlay_own(a, &r, entry->has_recipe, &entry->recipe, origin);
  }
  EACH (o, s->overrides)
    if (o->selector && selects(a, o->selector, nest))
      overlay_own(a, &r, o->has_recipe, &o->recipe, command_line);
  return r;
}

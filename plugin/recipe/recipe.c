#include "recipe/recipe.h"

#include "recipe/text.h"
#include "recipe/verbs.h"

#include <ctype.h>
#include <string.h>

enum { MAX_STEPS = 1000, MAX_ARGUMENTS = 64 };

static const verb *find_verb(const char *name) {
  for (int i = 0; verb_at(i); i++)
    if (strcasecmp(verb_at(i)->name, name) == 0)
      return verb_at(i);
  return NULL;
}

static const char *unknown_verb(arena *a, const char *name) {
  LIST(const char *) names = {0};
  for (int i = 0; verb_at(i); i++)
    PUSH(a, names, verb_at(i)->name);
  PUSH(a, names, "off");
  PUSH(a, names, "none");
  PUSH(a, names, NULL);
  return arena_printf(a, "unknown transformation '%s'; did you mean '%s'?", name,
                      text_nearest(name, names.at));
}

int verb_letter(const char *pattern, int index) {
  int required = (int)strcspn(pattern, "?*");
  if (index < required)
    return pattern[index];
  const char *rest = pattern + required;
  int extra = index - required, group = (int)strlen(rest) - 1;
  return *rest == '*' || extra < group ? rest[1 + extra % group] : 0;
}

static bool takes_count(const char *pattern, int count) {
  int required = (int)strcspn(pattern, "?*");
  const char *rest = pattern + required;
  if (count <= required)
    return count == required;
  int extra = count - required, group = (int)strlen(rest) - 1;
  return *rest == '*' ? extra % group == 0 : extra <= group;
}

static bool is_numeric(int kind) { return kind == 'n' || kind == 'i'; }

typedef struct {
  arena *arena;
  const char *at;
} cursor;

static bool at_end(cursor *c) {
  while (isspace((unsigned char)*c->at))
    c->at++;
  return !*c->at;
}

static bool take(cursor *c, char sign) {
  if (at_end(c) || *c->at != sign)
    return false;
  c->at++;
  return true;
}

/* A name or a number, or NULL. */
static const char *take_token(cursor *c) {
  if (at_end(c))
    return NULL;
  const char *start = c->at, *end = start + (*start == '-' || *start == '+');
  while (isalnum((unsigned char)*end) || *end == '_' || *end == '.')
    end++;
  c->at = end;
  return end > start ? arena_printf(c->arena, "%.*s", (int)(end - start), start) : NULL;
}

static const char *expected(cursor *c, const char *what) {
  if (at_end(c))
    return arena_printf(c->arena, "expected %s at the end of the recipe", what);
  return arena_printf(c->arena, "expected %s before '%.20s'", what, c->at);
}

/* Turns a token into an argument of the kind given. Returns NULL, or what it should have been. */
static const char *convert_argument(int kind, recipe_argument *argument) {
  const char *token = argument->name;
  long number;
  bool is_number = text_to_number(token, &number);
  if (!is_numeric(kind)) {
    bool is_name = !is_number && *token != '-' && *token != '+';
    return is_name ? NULL : kind == 'l' ? "a loop" : "an array";
  }
  if (text_is_word(token))
    return NULL;
  *argument = (recipe_argument){.number = number};
  if (kind == 'n')
    return is_number && number > 0 ? NULL : "a parameter or a whole number from 1 to 10^9";
  return is_number ? NULL : "a parameter or a whole number from -10^9 to 10^9";
}

static const char *check_arguments(arena *a, const verb *v, recipe_step *step) {
  if (!takes_count(v->pattern, step->arguments.count))
    return arena_printf(a, "wrong number of arguments in '%s'; the form is %s",
                        recipe_step_text(a, step), v->usage);
  for (int i = 0; i < step->arguments.count; i++) {
    const char *token = step->arguments.at[i].name;
    const char *wanted = convert_argument(verb_letter(v->pattern, i), &step->arguments.at[i]);
    if (wanted)
      return arena_printf(a, "argument %d of %s must be %s, not '%s'; the form is %s", i + 1,
                          v->name, wanted, token, v->usage);
  }
  return NULL;
}

static const char *parse_arguments(cursor *c, recipe_step *step) {
  if (!take(c, '(') || take(c, ')'))
    return NULL;
  do {
    const char *token = take_token(c);
    if (!token)
      return expected(c, "a name or a number");
    if (step->arguments.count == MAX_ARGUMENTS)
      return arena_printf(c->arena, "%s has over %d arguments", step->verb, MAX_ARGUMENTS);
    PUSH(c->arena, step->arguments, (recipe_argument){.name = token});
  } while (take(c, ','));
  return take(c, ')') ? NULL : expected(c, "',' or ')'");
}

static const char *parse_step(cursor *c, recipe *r) {
  const char *name = take_token(c);
  if (!name)
    return expected(c, "a transformation");
  if (strcasecmp(name, "none") == 0)
    return NULL;
  if (strcasecmp(name, "off") == 0) {
    r->off = true;
    return NULL;
  }
  const verb *v = find_verb(name);
  if (!v)
    return unknown_verb(c->arena, name);
  if (r->steps.count == MAX_STEPS)
    return arena_printf(c->arena, "the recipe has over %d steps", MAX_STEPS);
  recipe_step step = {.verb = v->name};
  const char *error = parse_arguments(c, &step);
  if (!error)
    error = check_arguments(c->arena, v, &step);
  if (!error)
    PUSH(c->arena, r->steps, step);
  return error;
}

const char *recipe_parse(arena *a, const char *text, recipe *r) {
  cursor c = {a, text};
  if (at_end(&c))
    return "the recipe is empty; write 'off' to leave the nest alone";
  while (!at_end(&c)) {
    const char *error = parse_step(&c, r);
    if (error)
      return error;
    if (!at_end(&c) && !take(&c, ';'))
      return expected(&c, "';'");
  }
  return r->off && r->steps.count ? "'off' cannot be combined with transformations" : NULL;
}

/* `values` is the recipe whose values replace parameters, or NULL. */
static const char *step_text(arena *a, const recipe_step *step, const recipe *values) {
  const verb *v = find_verb(step->verb);
  const char *list = "";
  for (int i = 0; i < step->arguments.count; i++) {
    const recipe_argument *argument = &step->arguments.at[i];
    const char *comma = i ? "," : "";
    const recipe_parameter *p = NULL;
    if (values && argument->name && v && is_numeric(verb_letter(v->pattern, i)))
      p = recipe_find_parameter(values, argument->name);
    if (argument->name && !p)
      list = arena_printf(a, "%s%s%s", list, comma, argument->name);
    else
      list = arena_printf(a, "%s%s%ld", list, comma, p ? p->value : argument->number);
  }
  return arena_printf(a, "%s(%s)", step->verb, list);
}

const char *recipe_step_text(arena *a, const recipe_step *step) { return step_text(a, step, NULL); }

const char *recipe_text(arena *a, const recipe *r, bool with_values) {
  if (r->off)
    return "off";
  const char *text = NULL;
  EACH (step, r->steps) {
    const char *next = step_text(a, step, with_values ? r : NULL);
    text = text ? arena_printf(a, "%s; %s", text, next) : next;
  }
  return text ? text : "none";
}

recipe_parameter *recipe_find_parameter(const recipe *r, const char *name) {
  EACH (p, r->parameters) {
    if (strcasecmp(p->name, name) == 0)
      return p;
  }
  return NULL;
}

void recipe_set_value(arena *a, recipe *r, const char *name, long value) {
  recipe_parameter *p = recipe_find_parameter(r, name);
  if (p)
    p->value = value;
  else
    PUSH(a, r->parameters, (recipe_parameter){.name = arena_printf(a, "%s", name), .value = value});
}

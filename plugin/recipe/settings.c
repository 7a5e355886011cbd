#include "recipe/settings.h"

#include "recipe/name.h"
#include "recipe/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const char *set_stress(arena *a, settings *s, const char *value) {
  char *end;
  errno = 0;
  s->stress = true;
  s->seed = strtoul(value, &end, 10);
  if (!isdigit((unsigned char)*value) || *end || errno)
    return arena_printf(a, "the seed must be a whole number from 0 to 2^64-1, not '%s'", value);
  return NULL;
}

static const char *add_recipe(arena *a, settings *s, const char *selector, const char *text) {
  settings_override override = {.selector = selector, .has_recipe = true};
  recipe_scope scope = {.definitions = s->file.definitions};
  const char *error = recipe_parse_in(a, text, &scope, &override.recipe);
  if (!error)
    PUSH(a, s->overrides, override);
  return error;
}

typedef struct {
  const char *key;
  const char *value; /* what it takes, or NULL for nothing */
  const char *help;
} option;

enum { PARAMS, SPACES, MACHINE, RECIPE, TRACE, PROFILE, DESCRIBE, CODELET, STRESS, OPTION_COUNT };

static const option options[OPTION_COUNT] = {
    [PARAMS] = {"params", "FILE", "take recipes and values from a parameter file"},
    [SPACES] = {"spaces", "FILE", "for the tuner: take only that file's definitions and spaces"},
    [MACHINE] = {"machine", "FILE", "give the cost model what 'cmic-tuner calibrate' measured"},
    [RECIPE] = {"recipe", "TEXT", "the recipe for nests that have none; 'off' leaves them alone"},
    [TRACE] = {"trace", NULL, "make the program say which version of each nest ran"},
    [PROFILE] = {"profile", NULL, "report each nest's calls and time to the runtime"},
    [DESCRIBE] = {"describe", "DIR", "write a description of each nest into a folder"},
    [CODELET] = {"codelet", "FILE", "for the tuner: put this nest's kernels into a unit of stubs"},
    [STRESS] = {"stress", "SEED", "for testing: give every nest a random legal recipe"},
};

static const char *set_option(arena *a, settings *s, int which, const char *value) {
  switch (which) {
  case RECIPE:
    return add_recipe(a, s, NULL, value);
  case STRESS:
    return set_stress(a, s, value);
  case PARAMS:
  case SPACES:
    s->params_path = value;
    s->spaces_only = which == SPACES;
    break;
  case MACHINE:
    s->machine_path = value;
    break;
  case DESCRIBE:
    s->describe = value;
    break;
  case CODELET:
    s->codelet = value;
    break;
  case TRACE:
    s->trace = true;
    break;
  default:
    s->profile = true;
  }
  return NULL;
}

static const char *option_form(arena *a, const option *o) {
  return o->value ? arena_printf(a, "%s=%s", o->key, o->value) : o->key;
}

static const char *add_option(arena *a, settings *s, const char *key, const char *value) {
  const char *keys[OPTION_COUNT + 1] = {0};
  for (int i = 0; i < OPTION_COUNT; i++) {
    const option *o = &options[i];
    keys[i] = o->key;
    if (strcasecmp(key, o->key) != 0)
      continue;
    if (o->value ? !value || !*value : value != NULL)
      return arena_printf(a, "%s; the form is %s", o->value ? "missing value" : "unexpected value",
                          option_form(a, o));
    return set_option(a, s, i, value);
  }
  long number;
  bool like_value = value && text_to_number(value, &number);
  return arena_printf(
      a, "unknown argument '%s'; did you mean '%s'%s?", key, text_nearest(key, keys),
      like_value ? arena_printf(a, ", or the value FUNCTION.POSITION.%s", key) : "");
}

static const char *add_selected(arena *a, settings *s, const char *selector, const char *name,
                                const char *value) {
  if (!name_is_selector(selector) || (strchr(selector, ':') && !strstr(selector, "::")))
    return arena_printf(a, "'%s' selects no nest; write FUNCTION.POSITION, such as multiply.1",
                        selector);
  if (!text_is_word(name))
    return arena_printf(a, "'%s' cannot name a parameter", name);
  if (strcasecmp(name, "recipe") == 0)
    return add_recipe(a, s, selector, value);
  long number;
  if (!text_to_number(value, &number))
    return arena_printf(a, "%s must be a whole number from -10^9 to 10^9, not '%s'", name, value);
  settings_override override = {.selector = selector};
  recipe_set_value(a, &override.recipe, name, number);
  PUSH(a, s->overrides, override);
  return NULL;
}

const char *settings_add_argument(arena *a, settings *s, const char *argument) {
  char *key = arena_printf(a, "%s", argument), *value = strchr(key, '=');
  if (value)
    *value++ = '\0';
  char *name = strrchr(key, '.');
  if (!name)
    return add_option(a, s, key, value);
  if (isdigit((unsigned char)name[1]))
    return arena_printf(a, "'%s' must be followed by '.recipe' or '.PARAMETER'", key);
  *name++ = '\0';
  return add_selected(a, s, key, name, value ? value : "");
}

bool settings_names_file(const char *argument) {
  size_t length = strcspn(argument, "=");
  for (int i = PARAMS; i <= SPACES; i++)
    if (length == strlen(options[i].key) && strncasecmp(argument, options[i].key, length) == 0)
      return true;
  return false;
}

const char *settings_help(arena *a) {
  static const char row[] = "%s\n      %-20s %s";
  const char *text = "Faster loops with the same results. Arguments, after -fplugin-arg-cmic-:";
  for (int i = 0; i < OPTION_COUNT; i++)
    text = arena_printf(a, row, text, option_form(a, &options[i]), options[i].help);
  text =
      arena_printf(a, row, text, "NEST.recipe=TEXT", "the recipe for FUNCTION.POSITION or a key");
  return arena_printf(a, row, text, "NEST.PARAMETER=N", "one value for that nest");
}

bool settings_all_off(const settings *s) {
  EACH (o, s->overrides)
    if (!o->selector && o->recipe.off)
      return true;
  return false;
}

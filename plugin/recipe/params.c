/* Reading the parameter file. */
#include "recipe/params.h"

#include "recipe/document.h"
#include "recipe/name.h"
#include "recipe/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FINGERPRINT_DIGITS = 8, MESSAGE_BYTES = 512 };

/* Reading goes on after an error, and the first one is reported. */
typedef struct {
  arena *arena;
  const char *path, *error;
  const recipe_definition *definitions;
} reader;

__attribute__((format(printf, 3, 4))) static void fail(reader *r, const config_setting_t *where,
                                                       const char *format, ...) {
  char message[MESSAGE_BYTES];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  unsigned line = config_setting_source_line(where);
  if (!r->error)
    r->error = arena_printf(r->arena, "%s:%u: %s", r->path, line ? line : 1, message);
}

static const config_setting_t *element(const config_setting_t *s, int index) {
  return config_setting_get_elem(s, (unsigned)index);
}

/* Refuses names that differ only in letter case, and those outside `known` unless that is NULL. */
static void check_members(reader *r, const config_setting_t *group, const char *const *known) {
  const config_setting_t *s;
  for (int i = 0; !r->error && (s = element(group, i)); i++) {
    const char *name = config_setting_name(s);
    const char *nearest = known ? text_nearest(name, known) : name;
    if (strcasecmp(name, nearest) != 0)
      fail(r, s, "unknown setting '%s'; did you mean '%s'?", name, nearest);
    if (document_member(group, name) != s)
      fail(r, s, "'%s' is set twice", name);
  }
}

static const char *read_string(reader *r, const config_setting_t *s, const char *what) {
  if (!s)
    return NULL;
  const char *text = config_setting_get_string(s);
  if (!text)
    fail(r, s, "%s must be text in double quotes", what);
  return text ? arena_printf(r->arena, "%s", text) : NULL;
}

static long read_number(reader *r, const config_setting_t *s) {
  const char *text = config_setting_get_string(s);
  if (config_setting_type(s) == CONFIG_TYPE_FLOAT)
    text = arena_printf(r->arena, "%.17g", config_setting_get_float(s));
  else if (config_setting_is_number(s))
    text = arena_printf(r->arena, "%lld", config_setting_get_int64(s));
  long number = 0;
  if (!text || !text_to_number(text, &number))
    fail(r, s, "%s must be a whole number from -10^9 to 10^9", config_setting_name(s));
  return number;
}

/* Returns the text. */
static const char *read_steps(reader *r, const config_setting_t *s, recipe_scope *scope,
                              recipe *into) {
  const char *text = read_string(r, s, "a recipe");
  const char *error = text ? recipe_parse_in(r->arena, text, scope, into) : NULL;
  if (error)
    fail(r, s, "%s", error);
  return text;
}

/* Returns the text, or that of a list's strings in a row. */
static const char *read_recipe(reader *r, const config_setting_t *s, recipe_scope *scope,
                               recipe *into) {
  if (!config_setting_is_list(s) && !config_setting_is_array(s))
    return read_steps(r, s, scope, into);
  const char *whole = NULL;
  for (int i = 0; !r->error && element(s, i); i++) {
    const char *text = read_steps(r, element(s, i), scope, into);
    if (i == RECIPE_MOST_STEPS)
      fail(r, s, "the list has over %d strings", RECIPE_MOST_STEPS);
    whole = whole && text ? arena_printf(r->arena, "%s; %s", whole, text) : text;
  }
  return whole;
}

static void read_definitions(reader *r, const config_setting_t *s) {
  recipe_scope scope = {0};
  recipe rest = {0};
  if (config_setting_is_list(s))
    fail(r, s, "definitions must be text, or a list in square brackets");
  read_recipe(r, s, &scope, &rest);
  if (rest.stated || rest.ranges.count)
    fail(r, s, "definitions may hold only 'define NAME(ARGUMENTS) { STEPS }'");
  r->definitions = scope.definitions;
}

/* A recipe that leaves choices open is the entry's space. */
static void read_recipes(reader *r, const config_setting_t *group, params_entry *entry) {
  const config_setting_t *space = document_member(group, "space"),
                         *chosen = document_member(group, "recipe");
  if (space)
    entry->space_text =
        read_recipe(r, space, &(recipe_scope){.definitions = r->definitions}, &entry->space);
  if (!chosen)
    return;
  const char *text =
      read_recipe(r, chosen, &(recipe_scope){.definitions = r->definitions}, &entry->recipe);
  entry->has_recipe = !recipe_is_space(&entry->recipe);
  if (entry->has_recipe)
    return;
  if (space)
    fail(r, chosen, "beside a space, the recipe must have no ranges and no alternatives");
  entry->space_text = text;
  entry->space = entry->recipe;
  entry->recipe = (recipe){0};
}

static void read_values(reader *r, const config_setting_t *group, recipe *into) {
  if (!config_setting_is_group(group))
    fail(r, group, "values must be a group such as { TK = 256; UI = 6; }");
  check_members(r, group, NULL);
  const config_setting_t *s;
  for (int i = 0; !r->error && (s = element(group, i)); i++) {
    if (!text_is_word(config_setting_name(s)))
      fail(r, s, "'%s' cannot name a parameter", config_setting_name(s));
    recipe_set_value(r->arena, into, config_setting_name(s), read_number(r, s));
  }
}

static const char *read_name(reader *r, const config_setting_t *group) {
  const config_setting_t *s = document_member(group, "nest");
  const char *name = read_string(r, s, "a nest's name");
  if (!s)
    fail(r, group, "this entry lacks nest = \"FILE:FUNCTION:POSITION\";");
  else if (name && !name_is_valid(name))
    fail(r, s, "'%s' is not a nest's name, such as mm.c:multiply:1 (with no folder)", name);
  return name;
}

static const char *read_fingerprint(reader *r, const config_setting_t *s) {
  const char *text = read_string(r, s, "a fingerprint");
  if (text && (strlen(text) != FINGERPRINT_DIGITS || text[strspn(text, "0123456789abcdefABCDEF")]))
    fail(r, s, "'%s' is not a fingerprint, which has %d hexadecimal digits", text,
         FINGERPRINT_DIGITS);
  return text;
}

static void read_entry(reader *r, const config_setting_t *group, params *p) {
  static const char *const known[] = {"nest",   "fingerprint", "recipe", "space",
                                      "values", "note",        NULL};
  if (!config_setting_is_group(group)) {
    fail(r, group, "an entry must be a group such as { nest = \"mm.c:multiply:1\"; ... }");
    return;
  }
  check_members(r, group, known);
  params_entry entry = {.line = config_setting_source_line(group)};
  entry.nest = read_name(r, group);
  entry.fingerprint = read_fingerprint(r, document_member(group, "fingerprint"));
  entry.note = read_string(r, document_member(group, "note"), "a note");
  read_recipes(r, group, &entry);
  if (document_member(group, "values"))
    read_values(r, document_member(group, "values"), &entry.recipe);
  if (r->error)
    return;
  const params_entry *earlier = params_find(p, entry.nest);
  if (earlier)
    fail(r, group, "%s already has an entry, at line %d", entry.nest, earlier->line);
  PUSH(r->arena, p->entries, entry);
}

static void read_root(reader *r, const config_setting_t *root, params *p) {
  static const char *const known[] = {"version", "definitions", "nests", NULL};
  const config_setting_t *version = document_member(root, "version"),
                         *nests = document_member(root, "nests");
  if (version && read_number(r, version) != PARAMS_VERSION)
    fail(r, version, "this file has format version %ld, and this cmic reads version %d",
         read_number(r, version), PARAMS_VERSION);
  check_members(r, root, known);
  if (!version)
    fail(r, root, "the file lacks its format version: add 'version = %d;'", PARAMS_VERSION);
  if (document_member(root, "definitions"))
    read_definitions(r, document_member(root, "definitions"));
  p->definitions = r->definitions;
  if (nests && !config_setting_is_list(nests))
    fail(r, nests, "nests must be a list in parentheses: nests = ( { ... }, { ... } );");
  for (int i = 0; !r->error && nests && element(nests, i); i++)
    read_entry(r, element(nests, i), p);
}

const char *params_parse(arena *a, const char *path, const char *text, params *p) {
  config_t config;
  config_init(&config);
  p->text = text;
  reader r = {a, path, document_parse(a, path, &p->text, &config), NULL};
  if (!r.error)
    read_root(&r, config_root_setting(&config), p);
  config_destroy(&config);
  return r.error;
}

const char *params_read(arena *a, const char *path, params *p) {
  char *text;
  const char *failure = document_read(a, path, "parameter file", PARAMS_MAX_BYTES, &text);
  return failure ? failure : params_parse(a, path, text, p);
}

params_entry *params_find(const params *p, const char *nest) {
  bool any_case = name_ignores_case(nest);
  EACH (entry, p->entries) {
    if ((any_case ? strcasecmp : strcmp)(entry->nest, nest) == 0)
      return entry;
  }
  return NULL;
}

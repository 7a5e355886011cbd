/* Reading the parameter file. */
#include "recipe/params.h"

#include "recipe/file.h"
#include "recipe/name.h"
#include "recipe/scan.h"
#include "recipe/text.h"

#include <libconfig.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"

enum { FINGERPRINT_DIGITS = 8, MESSAGE_BYTES = 512 };

/* Reading goes on after an error, and the first one is reported. */
typedef struct {
  arena *arena;
  const char *path, *error;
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

static const config_setting_t *member(const config_setting_t *group, const char *name) {
  const config_setting_t *s;
  for (int i = 0; (s = element(group, i)); i++)
    if (strcasecmp(config_setting_name(s), name) == 0)
      break;
  return s;
}

/* Refuses names that differ only in letter case, and those outside `known` unless that is NULL. */
static void check_members(reader *r, const config_setting_t *group, const char *const *known) {
  const config_setting_t *s;
  for (int i = 0; !r->error && (s = element(group, i)); i++) {
    const char *name = config_setting_name(s);
    const char *nearest = known ? text_nearest(name, known) : name;
    if (strcasecmp(name, nearest) != 0)
      fail(r, s, "unknown setting '%s'; did you mean '%s'?", name, nearest);
    if (member(group, name) != s)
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

static void read_steps(reader *r, const config_setting_t *s, recipe *into) {
  const char *text = read_string(r, s, "a recipe");
  const char *error = text ? recipe_parse(r->arena, text, into) : NULL;
  if (error)
    fail(r, s, "%s", error);
}

static bool is_sequence(const config_setting_t *s) {
  return config_setting_is_list(s) || config_setting_is_array(s);
}

static void read_recipe(reader *r, const config_setting_t *s, recipe *into) {
  if (!is_sequence(s))
    read_steps(r, s, into);
  for (int i = 0; !r->error && element(s, i); i++)
    read_steps(r, element(s, i), into);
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
  const config_setting_t *s = member(group, "nest");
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
  static const char *const known[] = {"nest", "fingerprint", "recipe", "values", "note", NULL};
  if (!config_setting_is_group(group)) {
    fail(r, group, "an entry must be a group such as { nest = \"mm.c:multiply:1\"; ... }");
    return;
  }
  check_members(r, group, known);
  params_entry entry = {.line = config_setting_source_line(group)};
  entry.nest = read_name(r, group);
  entry.fingerprint = read_fingerprint(r, member(group, "fingerprint"));
  entry.note = read_string(r, member(group, "note"), "a note");
  entry.has_recipe = member(group, "recipe") != NULL;
  if (entry.has_recipe)
    read_recipe(r, member(group, "recipe"), &entry.recipe);
  if (member(group, "values"))
    read_values(r, member(group, "values"), &entry.recipe);
  if (r->error)
    return;
  const params_entry *earlier = params_find(p, entry.nest);
  if (earlier)
    fail(r, group, "%s already has an entry, at line %d", entry.nest, earlier->line);
  PUSH(r->arena, p->entries, entry);
}

static void read_root(reader *r, const config_setting_t *root, params *p) {
  static const char *const known[] = {"version", "nests", NULL};
  const config_setting_t *version = member(root, "version"), *nests = member(root, "nests");
  if (version && read_number(r, version) != PARAMS_VERSION)
    fail(r, version, "this file has format version %ld, and this cmic reads version %d",
         read_number(r, version), PARAMS_VERSION);
  check_members(r, root, known);
  if (!version)
    fail(r, root, "the file lacks its format version: add 'version = %d;'", PARAMS_VERSION);
  if (nests && !config_setting_is_list(nests))
    fail(r, nests, "nests must be a list in parentheses: nests = ( { ... }, { ... } );");
  for (int i = 0; !r->error && nests && element(nests, i); i++)
    read_entry(r, element(nests, i), p);
}

static const char *next_line(const char *at) {
  at = strchrnul(at, '\n');
  return *at ? at + 1 : at;
}

static int line_at(const char *text, const char *at) {
  int line = 1;
  for (; text < at; text++)
    line += *text == '\n';
  return line;
}

/* Refuses what libconfig would accept with harm: it wraps large integers around silently. */
static const char *check_text(arena *a, const char *path, const char *text) {
  const char *at = scan_find(text, "@");
  if (strncmp(at, "@include", strlen("@include")) == 0)
    return arena_printf(a, "%s:%d: @include is not supported: builds would miss changes there",
                        path, line_at(text, at));
  for (const char *rest = text; *(at = scan_find(rest, "0123456789"));) {
    char *end;
    if (strtod(at, &end) > TEXT_MAX_NUMBER)
      return arena_printf(
          a, "%s:%d: a number here is beyond the limit of 10^9; text needs double quotes", path,
          line_at(text, at));
    rest = end;
  }
  return NULL;
}

static const char *syntax_error(const reader *r, const config_t *config, const char *text) {
  int line = config_error_line(config);
  for (int i = 1; i < line; i++)
    text = next_line(text);
  text += strspn(text, " \t");
  const char *quote = arena_printf(r->arena, "in '%.*s'", (int)strcspn(text, "\r\n"), text);
  if (strstr(quote, NO_BREAK_SPACE))
    quote = "at a no-break space: replace it with an ordinary one";
  return arena_printf(r->arena, "%s:%d: %s %.100s", r->path, line, config_error_text(config),
                      *text ? quote : "at the end of the file: is a bracket or a quote open?");
}

const char *params_parse(arena *a, const char *path, const char *text, params *p) {
  if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
    text += strlen(BYTE_ORDER_MARK);
  /* libconfig recognises a comment only if its line ends. */
  p->text = arena_printf(a, "%s%s", text, *text && text[strlen(text) - 1] != '\n' ? "\n" : "");
  reader r = {a, path, check_text(a, path, text)};
  if (r.error)
    return r.error;
  config_t config;
  config_init(&config);
  if (config_read_string(&config, p->text))
    read_root(&r, config_root_setting(&config), p);
  else
    r.error = syntax_error(&r, &config, p->text);
  config_destroy(&config);
  return r.error;
}

const char *params_read(arena *a, const char *path, params *p) {
  char *text;
  size_t length;
  const char *failure = file_read(a, path, PARAMS_MAX_BYTES, &text, &length);
  if (failure)
    return arena_printf(a, "%s: cannot read the parameter file: %s", path, failure);
  if (strlen(text) != length)
    return arena_printf(a, "%s:1: the file holds zero bytes, as UTF-16 does; save it as UTF-8",
                        path);
  if (strchr(text, '\r') && !strchr(text, '\n'))
    for (char *at = text; (at = strchr(at, '\r'));)
      *at = '\n';
  return params_parse(a, path, text, p);
}

params_entry *params_find(const params *p, const char *nest) {
  bool any_case = name_ignores_case(nest);
  EACH (entry, p->entries) {
    if ((any_case ? strcasecmp : strcmp)(entry->nest, nest) == 0)
      return entry;
  }
  return NULL;
}

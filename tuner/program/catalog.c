#include "tuner/program/catalog.h"

#include "tuner/program/wrap.h"
#include "tuner/support/files.h"

#include <libconfig.h>

enum { DESCRIPTION_VERSION = 1 };

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(config_t, config_destroy)

static const char *text_of(arena *a, const config_setting_t *group, const char *name) {
  const char *text;
  return config_setting_lookup_string(group, name, &text) ? arena_printf(a, "%s", text) : NULL;
}

static long number_of(const config_setting_t *group, const char *name) {
  long long number = 0;
  config_setting_lookup_int64(group, name, &number);
  return (long)number;
}

static bool is_set(const config_setting_t *group, const char *name) {
  int value = false;
  config_setting_lookup_bool(group, name, &value);
  return value;
}

/* The element of a group's list, or NULL past its end. */
static const config_setting_t *element(const config_setting_t *group, const char *list, int index) {
  const config_setting_t *elements = config_setting_get_member(group, list);
  return elements ? config_setting_get_elem(elements, (unsigned)index) : NULL;
}

/* Returns NULL, or what is wrong. */
static const char *read_candidates(arena *a, const config_setting_t *root, recipes *list) {
  const config_setting_t *candidate, *p;
  for (int i = 0; (candidate = element(root, "candidates", i)); i++) {
    recipe r = {0};
    const char *wrong = recipe_parse(a, text_of(a, candidate, "recipe") ?: "", &r);
    if (wrong)
      return wrong;
    for (int j = 0; (p = element(candidate, "parameters", j)); j++)
      PUSH(a, r.parameters,
           (recipe_parameter){text_of(a, p, "name") ?: "", number_of(p, "value"),
                              number_of(p, "low"), number_of(p, "high"), number_of(p, "step")});
    PUSH(a, *list, r);
  }
  return NULL;
}

/* The copy that offers most speaks for the nest. */
static void merge(catalog *c, description copy, char **facts) {
  description *d = g_hash_table_lookup(c->by_name, copy.name);
  if (!d) {
    d = arena_copy(c->arena, &copy, sizeof copy);
    g_hash_table_insert(c->by_name, (char *)d->name, d);
  }
  bool accepted = (d->applied && !d->rejected) || (copy.applied && !copy.rejected);
  d->rejected = accepted ? NULL : d->rejected ?: copy.rejected;
  d->applied = d->applied ?: copy.applied;
  if (copy.candidates.count > d->candidates.count) {
    d->candidates = copy.candidates;
    d->text = copy.text;
    d->target = copy.target;
    d->steered = copy.steered;
    d->decompose = copy.decompose;
    d->applied = copy.applied ?: d->applied;
    d->reason = copy.reason;
  }
  g_autofree char *flags = g_strjoinv(" ", facts + 2);
  d->driver = arena_printf(c->arena, "%s", facts[1]);
  PUSH(c->arena, d->products, arena_printf(c->arena, "%s", facts[0]));
  PUSH(c->arena, d->traits, arena_printf(c->arena, "%s\n%s", flags, copy.text ?: ""));
}

static bool read_description(catalog *c, const char *path, char **facts, GError **error) {
  arena *a = c->arena;
  g_auto(config_t) file;
  config_init(&file);
  if (!config_read_file(&file, path))
    return error_set(error, ERROR_FATAL, "%s:%d: %s", path, config_error_line(&file),
                     config_error_text(&file));
  const config_setting_t *root = config_root_setting(&file);
  description copy = {.name = text_of(a, root, "nest"),
                      .key = text_of(a, root, "key"),
                      .fingerprint = text_of(a, root, "fingerprint"),
                      .file = text_of(a, root, "file"),
                      .path = text_of(a, root, "path"),
                      .last_line = (int)number_of(root, "last_line"),
                      .line = (int)number_of(root, "line"),
                      .text = text_of(a, root, "text"),
                      .target = text_of(a, root, "target"),
                      .steered = is_set(root, "steered"),
                      .vouched = is_set(root, "vouched"),
                      .decompose = is_set(root, "decompose"),
                      .reason = text_of(a, root, "reason"),
                      .applied = text_of(a, root, "recipe"),
                      .rejected = text_of(a, root, "rejected")};
  if (number_of(root, "version") != DESCRIPTION_VERSION || !copy.name || !copy.key)
    return error_set(error, ERROR_FATAL, "%s: the plugin and the tuner are of different versions",
                     path);
  const char *wrong = read_candidates(a, root, &copy.candidates);
  if (wrong)
    return error_set(error, ERROR_FATAL, "%s: %s", path, wrong);
  merge(c, copy, facts);
  return true;
}

static bool read_unit(catalog *c, const char *unit, GError **error) {
  g_autofree char *path = g_build_filename(unit, WRAP_FACTS, NULL);
  g_auto(GStrv) facts = files_read_strings(path), nests = files_list(unit, ".nest");
  c->units++;
  for (char **nest = nests; g_strv_length(facts) >= 2 && *nest; nest++)
    if (!read_description(c, *nest, facts, error))
      return false;
  return true;
}

bool catalog_read(catalog *c, const char *folder, GError **error) {
  catalog_clear(c);
  *c = (catalog){.arena = arena_new(), .by_name = g_hash_table_new(g_str_hash, g_str_equal)};
  g_auto(GStrv) units = files_list(folder, WRAP_UNIT_SUFFIX);
  for (char **unit = units; *unit; unit++)
    if (!read_unit(c, *unit, error))
      return false;
  return true;
}

const description *catalog_find(const catalog *c, const char *name) {
  return c->by_name ? g_hash_table_lookup(c->by_name, name) : NULL;
}

void catalog_clear(catalog *c) {
  g_clear_pointer(&c->by_name, g_hash_table_unref);
  g_clear_pointer(&c->arena, arena_free);
  c->units = 0;
}

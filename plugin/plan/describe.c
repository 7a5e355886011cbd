/* A nest's description for the tuner, in libconfig's syntax. */
#include "plan/decide.h"

#include "nest/text.h"

#include <errno.h>
#include <libconfig.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { DESCRIPTION_VERSION = 1 };

static void add_text(config_setting_t *group, const char *name, const char *text) {
  if (text)
    config_setting_set_string(config_setting_add(group, name, CONFIG_TYPE_STRING), text);
}

static void add_number(config_setting_t *group, const char *name, long number) {
  config_setting_set_int(config_setting_add(group, name, CONFIG_TYPE_INT), (int)number);
}

static void add_flag(config_setting_t *group, const char *name, bool set) {
  config_setting_set_bool(config_setting_add(group, name, CONFIG_TYPE_BOOL), set);
}

static bool asks_for_codelets(const decision *d) {
  EACH (c, d->candidates)
    EACH (step, c->recipe.steps)
      if (recipe_step_is(step, "decompose"))
        return true;
  return false;
}

static void add_source(config_setting_t *root, const identity *name) {
  char resolved[PATH_MAX];
  add_text(root, "file", name->file);
  add_text(root, "path", name->path ? realpath(name->path, resolved) : NULL);
  add_text(root, "function", name->function);
  add_number(root, "line", name->line);
  add_number(root, "last_line", name->last_line);
}

static void add_candidate(arena *a, config_setting_t *list, const candidate *c) {
  config_setting_t *group = config_setting_add(list, NULL, CONFIG_TYPE_GROUP);
  add_text(group, "recipe", recipe_text(a, &c->recipe, false));
  config_setting_set_float(config_setting_add(group, "gain", CONFIG_TYPE_FLOAT), c->gain);
  config_setting_t *sizes = config_setting_add(group, "parameters", CONFIG_TYPE_LIST);
  EACH (size, c->recipe.parameters) {
    config_setting_t *one = config_setting_add(sizes, NULL, CONFIG_TYPE_GROUP);
    add_text(one, "name", size->name);
    add_number(one, "value", size->value);
    add_number(one, "low", size->low);
    add_number(one, "high", size->high);
    add_number(one, "step", size->step);
  }
}

const char *decision_describe(arena *a, const char *folder, const identity *name, nest *n,
                              const decision *d) {
  static const char suffix[] = ".nest";
  char *path = arena_printf(a, "%s/%s-XXXXXX%s", folder, name->key, suffix);
  int descriptor = mkstemps(path, sizeof suffix - 1);
  FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w");
  if (!file)
    return arena_printf(a, "cannot write in %s: %s", folder, strerror(errno));
  config_t config;
  config_init(&config);
  config_setting_t *root = config_root_setting(&config);
  add_number(root, "version", DESCRIPTION_VERSION);
  add_text(root, "nest", name->name);
  add_text(root, "key", name->key);
  add_text(root, "fingerprint", name->fingerprint);
  add_source(root, name);
  add_text(root, "reason", d->reason);
  add_text(root, "text", n ? nest_text(n, n->root) : NULL);
  add_text(root, "target", d->target);
  add_text(root, "recipe", d->recipe);
  add_text(root, "rejected", d->rejected);
  add_flag(root, "steered", d->steered);
  add_flag(root, "vouched", n && n->independences.count);
  add_flag(root, "decompose", asks_for_codelets(d));
  config_setting_t *candidates = config_setting_add(root, "candidates", CONFIG_TYPE_LIST);
  EACH (c, d->candidates)
    add_candidate(a, candidates, c);
  config_write(&config, file);
  config_destroy(&config);
  return fclose(file) ? arena_printf(a, "cannot write %s: %s", path, strerror(errno)) : NULL;
}

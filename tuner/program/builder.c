#include "tuner/program/builder.h"

#include "tuner/program/inject.h"
#include "tuner/program/outdate.h"
#include "tuner/program/wrap.h"
#include "tuner/support/budget.h"
#include "tuner/support/command.h"
#include "tuner/support/files.h"
#include "tuner/support/progress.h"

#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* A candidate's build is stopped at this multiple of a whole build, plus this many seconds. */
enum { BUILD_LIMIT_FACTOR = 10, BUILD_LIMIT_SLACK = 30 };

struct builder {
  const options *options;
  const char *plugin, *folder, *log;
  const char *spaces;  /* the parameter file, if there is one */
  const char *journal; /* outlives a killed tuner, so that the next one cleans up after it */
  char **environment;
  GHashTable *products; /* real paths of the files that may hold the tuner's code */
  struct timespec start;
  bool search_anywhere, always_all;
  double seconds_for_all, seconds_for_choices;
};

static bool is_new(const builder *b, const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && !outdate_is_earlier(status.st_mtim, b->start);
}

/* Takes in the files that were really written, and leaves just those in the journal. */
static void read_journal(builder *b) {
  g_auto(GStrv) paths = files_read_strings(b->journal);
  g_autoptr(GString) unique = g_string_new(NULL);
  for (char **path = paths; *path; path++) {
    char *real = g_file_test(*path, G_FILE_TEST_IS_REGULAR) && is_new(b, *path)
                     ? realpath(*path, NULL)
                     : NULL;
    if (real)
      g_hash_table_add(b->products, real);
  }
  g_autofree const char **all = (const char **)g_hash_table_get_keys_as_array(b->products, NULL);
  for (const char **path = all; *path; path++)
    g_string_append_len(unique, *path, (gssize)strlen(*path) + 1);
  g_file_set_contents_full(b->journal, unique->str, (gssize)unique->len,
                           G_FILE_SET_CONTENTS_CONSISTENT, 0666, NULL);
}

builder *builder_new(const options *o, const workspace *w, GError **error) {
  builder *b = NEW(w->arena, builder);
  struct stat scratch;
  b->options = o;
  b->plugin = w->plugin;
  b->folder = workspace_scratch(w, "build");
  b->log = workspace_scratch(w, "build.log");
  g_autofree char *parameters = g_canonicalize_filename(options_parameter_file(o), NULL);
  if (g_file_test(parameters, G_FILE_TEST_EXISTS))
    b->spaces = arena_printf(w->arena, "%s", parameters);
  b->journal = arena_printf(w->arena, "%s/products", w->folder);
  b->environment = inject_environment(w, b->folder, b->journal, error);
  if (!b->environment)
    return NULL;
  b->products = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL);
  read_journal(b);                     /* while `start` is zero, which lets old files in */
  if (stat(w->scratch, &scratch) == 0) /* the time by the file system's own clock */
    b->start = scratch.st_mtim;
  return b;
}

void builder_spell_recipe(arena *a, const char *selector, const recipe *r, texts *arguments) {
  PUSH(a, *arguments,
       arena_printf(a, BUILDER_ARGUMENT "%s.recipe=%s", selector, recipe_text(a, r, false)));
  EACH (p, r->parameters)
    PUSH(a, *arguments, arena_printf(a, BUILDER_ARGUMENT "%s.%s=%ld", selector, p->name, p->value));
}

static texts list_arguments(arena *a, const builder *b, const variant *v) {
  texts arguments = {0};
  PUSH(a, arguments, arena_printf(a, "-fplugin=%s", b->plugin));
  if (b->spaces)
    PUSH(a, arguments, arena_printf(a, BUILDER_ARGUMENT "spaces=%s", b->spaces));
  if (!v->undescribed)
    PUSH(a, arguments, WRAP_DESCRIBE);
  if (v->plugin == NESTS_OFF)
    PUSH(a, arguments, BUILDER_ARGUMENT "recipe=off");
  if (v->profile)
    PUSH(a, arguments, BUILDER_ARGUMENT "profile");
  EACH (c, v->choices)
    if (c->recipe)
      builder_spell_recipe(a, c->nest->key, c->recipe, &arguments);
  return arguments;
}

static bool write_arguments(const builder *b, const variant *v, GError **error) {
  arena *a = arena_new();
  const char *path = arena_printf(a, "%s/" WRAP_ARGUMENTS, b->folder);
  texts arguments = list_arguments(a, b, v);
  bool written = files_reset_folder(b->folder, error);
  EACH (argument, arguments)
    written = written && files_append_string(path, *argument, error);
  arena_free(a);
  return written;
}

static bool outdate_all(const builder *b, outdated *old, GError **error) {
  g_autofree const char **paths = (const char **)g_hash_table_get_keys_as_array(b->products, NULL);
  for (const char **path = paths; *path; path++)
    outdate_file(old, *path);
  if (b->options->clean)
    return command_run(&(command){"clean", b->options->clean, .output = b->log}, NULL, error);
  outdate_build(old, b->options->build, b->search_anywhere);
  return true;
}

static void outdate_choices(const variant *v, outdated *old) {
  EACH (c, v->choices)
    EACH (product, c->nest->products)
      if (!c->is_built)
        outdate_file(old, *product);
}

static bool build(builder *b, const variant *v, bool all, catalog *described, GError **error) {
  command c = {"build", b->options->build, b->environment, .output = b->log};
  if (v->choices.count)
    c.limit = BUILD_LIMIT_FACTOR * b->seconds_for_all + BUILD_LIMIT_SLACK;
  outdated *old = outdated_new();
  if (!all)
    outdate_choices(v, old);
  bool built = (!all || outdate_all(b, old, error)) && write_arguments(b, v, error) &&
               command_run(&c, NULL, error);
  read_journal(b);
  outdate_undo(old, NULL);
  return built && catalog_read(described, b->folder, error);
}

bool builder_build_all(builder *b, const variant *v, catalog *described, GError **error) {
  double start = budget_now();
  if (!build(b, v, true, described, error))
    return false;
  b->seconds_for_all = budget_now() - start;
  if (described->units)
    return true;
  if (!b->options->clean && !b->search_anywhere) {
    b->search_anywhere = true;
    return builder_build_all(b, v, described, error);
  }
  return error_set(error, ERROR_FATAL,
                   "the build compiled nothing with GCC " CMIC_GCC_VERSION ": %s\n"
                   "If it is up to date, give a --clean command that removes its objects. If not, "
                   "see that it uses this compiler and keeps the environment's LIBRARY_PATH.",
                   b->options->build);
}

static const description *first_missing(const variant *v, const catalog *described) {
  EACH (c, v->choices)
    if (!c->is_built && !catalog_find(described, c->nest->name))
      return c->nest;
  return NULL;
}

bool builder_build_choices(builder *b, const variant *v, catalog *described, GError **error) {
  double start = budget_now();
  if (!build(b, v, b->always_all, described, error))
    return false;
  b->seconds_for_choices = budget_now() - start;
  const description *missing = first_missing(v, described);
  if (!missing)
    return true;
  if (!b->always_all) { /* the build renames or removes its objects */
    b->always_all = true;
    return builder_build_choices(b, v, described, error);
  }
  return error_set(error, ERROR_FATAL,
                   "the build did not compile %s again: give a --clean command that makes it",
                   missing->name);
}

double builder_seconds_for_all(const builder *b) { return b->seconds_for_all; }

double builder_seconds_for_choices(const builder *b) {
  return b->seconds_for_choices > 0 ? b->seconds_for_choices : b->seconds_for_all;
}

bool builder_adopt(builder *b, const char *path) {
  if (g_hash_table_contains(b->products, path))
    return true;
  if (!is_new(b, path))
    return false;
  g_hash_table_add(b->products, strdup(path));
  files_append_string(b->journal, path, NULL);
  return true;
}

static void delete_products(const builder *b) {
  g_autofree const char **paths = (const char **)g_hash_table_get_keys_as_array(b->products, NULL);
  for (const char **path = paths; *path; path++)
    unlink(*path);
}

/* If the build fails, what was made from the products stays outdated for the next one. */
static void restore(const builder *b) {
  g_autoptr(GError) error = NULL;
  outdated *old = outdated_new();
  progress_status("restoring your own build");
  budget_set_deadline(INFINITY);
  outdate_all(b, old, &error);
  delete_products(b);
  if (!error)
    command_run(&(command){"build", b->options->build, .output = b->log}, NULL, &error);
  outdate_undo(old, error ? &b->start : NULL);
  progress_clear();
  if (error) {
    g_autofree char *why = error_headline(error);
    progress_note("removed the tuner's objects, but could not rebuild yours: %s", why);
  }
}

void builder_finish(builder *b) {
  if (g_hash_table_size(b->products))
    restore(b);
  unlink(b->journal);
  g_hash_table_unref(b->products);
  g_strfreev(b->environment);
}

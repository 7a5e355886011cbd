#include "tuner/program/inject.h"

#include "runtime/ledger.h"
#include "tuner/program/wrap.h"
#include "tuner/support/files.h"

#include <unistd.h>

static char *ask(const char *gcc, const char *option, GError **error) {
  g_autofree char *line = g_strconcat(gcc, " ", option, NULL), *answer = NULL;
  int status;
  if (g_spawn_command_line_sync(line, &answer, NULL, &status, error) &&
      g_spawn_check_wait_status(status, error))
    return g_strchomp(g_steal_pointer(&answer));
  g_prefix_error(error, "%s: ", line);
  return NULL;
}

/* Specs and search paths cannot hold every character. If the scratch folder has any but the
   plainest, the build reaches it through the tuner's working folder in /proc. */
static const char *plain_scratch(const workspace *w) {
  if (g_regex_match_simple("^[A-Za-z0-9_./+-]*$", w->scratch, G_REGEX_RAW, 0))
    return w->scratch;
  return arena_printf(w->arena, "/proc/%d/cwd/%s", getpid(), g_strrstr(w->scratch, ".cmic/"));
}

static bool has_bridge(const workspace *w, const char *gcc, const char *machine, GError **error) {
  g_autofree char *version = ask(gcc, "-dumpfullversion", error);
  return version &&
         (g_file_test(
              arena_printf(w->arena, "%s/bridge-%s-%s.so", w->private_folder, version, machine),
              G_FILE_TEST_EXISTS) ||
          error_set(error, ERROR_FATAL, "%s is GCC %s, and cmic was built for " CMIC_GCC_VERSION,
                    gcc, version));
}

/* The file replaces GCC's built-in specs, and so must hold them all. */
static bool write_specs(const workspace *w, const char *gcc, const char *wrapper, GError **error) {
  g_autofree char *machine = ask(gcc, "-dumpmachine", error);
  g_autofree char *version =
      machine && has_bridge(w, gcc, machine, error) ? ask(gcc, "-dumpversion", error) : NULL;
  g_autofree char *specs = version ? ask(gcc, "-dumpspecs", error) : NULL;
  if (!specs)
    return false;
  g_autofree char *folder = g_build_filename(w->scratch, machine, version, NULL);
  g_autofree char *path = g_build_filename(folder, "specs", NULL);
  g_autofree char *text = g_strdup_printf("%s\n\n*self_spec:\n+ -wrapper %s\n\n", specs, wrapper);
  return files_reset_folder(folder, error) && g_file_set_contents(path, text, -1, error);
}

char **inject_environment(const workspace *w, const char *folder, const char *journal,
                          GError **error) {
  const char *scratch = plain_scratch(w), *libraries = g_getenv("LIBRARY_PATH");
  const char *wrapper = arena_printf(w->arena, "%s/" WRAP_PROGRAM, scratch);
  if (!files_copy(arena_printf(w->arena, "%s/" WRAP_PROGRAM, w->private_folder), wrapper, error) ||
      !write_specs(w, CMIC_GCC, wrapper, error))
    return NULL;
  g_auto(GStrv) others = g_strsplit(CMIC_OTHER_GCCS, " ", -1);
  for (char **gcc = others; *gcc; gcc++)
    write_specs(w, *gcc, wrapper, NULL); /* it may not be installed here */
  g_autofree char *path = g_strjoin(":", scratch, libraries && *libraries ? libraries : NULL, NULL);
  const char *settings[][2] = {
      {"LIBRARY_PATH", path},
      {WRAP_FOLDER_VARIABLE, folder},
      {WRAP_JOURNAL_VARIABLE, journal},
      {"CCACHE_DISABLE", "1"}, /* it cannot see the added flags */
      {LEDGER_VARIABLE, arena_printf(w->arena, "%s/tools", folder)}, /* for those the build runs */
  };
  char **environment = g_get_environ();
  for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
    environment = g_environ_setenv(environment, settings[i][0], settings[i][1], TRUE);
  return environment;
}

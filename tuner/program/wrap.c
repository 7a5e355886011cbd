/* The GCC driver starts its compilers, assembler and linker through this program during the
   tuner's builds. It swaps the build's own cmic flags for the tuner's, and notes what is built. */
#include "tuner/program/wrap.h"

#include "tuner/support/files.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* With -flto the linker starts compilers, whose product is the linker's. */
#define LINK_VARIABLE "CMIC_WRAP_LINK"

static bool has_word(char **words, const char *word) {
  return g_strv_contains((const char *const *)words, word);
}

static const char *value_of(char **words, const char *option) {
  const char *value = NULL;
  for (; words[0] && words[1]; words++)
    if (strcmp(words[0], option) == 0)
      value = words[1];
  return value;
}

static bool has_prefix(const char *word, const char *const *prefixes) {
  for (; *prefixes; prefixes++)
    if (g_str_has_prefix(word, *prefixes))
      return true;
  return false;
}

static bool is_cmic_flag(const char *word) {
  return g_regex_match_simple("^-fplugin(-arg-cmic-|=(.*/)?cmic(\\.so)?$)", word, G_REGEX_RAW, 0);
}

static bool shapes_code(const char *word) {
  static const char *const shaping[] = {"-O", "-m", "-f", "--param", NULL};
  static const char *const passing[] = {"-fplugin",      "-fresolution",  "-fltrans",   "-fwpa",
                                        "-frandom-seed", "-fdiagnostics", "-fopt-info", NULL};
  return has_prefix(word, shaping) && !has_prefix(word, passing);
}

/* The object that `gcc -c` or `gcc -S` names after its source. */
static char *default_product(char **driver, char **argv) {
  const char *source = value_of(argv, "-dumpbase"), *dot = source ? strrchr(source, '.') : NULL;
  if (!source || (!has_word(driver, "-c") && !has_word(driver, "-S")))
    return g_strdup("a.out");
  int stem = (int)(dot ? (size_t)(dot - source) : strlen(source));
  return g_strdup_printf("%.*s.%c", stem, source, has_word(driver, "-S") ? 's' : 'o');
}

/* The file that the user's command line asks for, as an absolute path. */
static char *find_product(char **argv, GError **error) {
  g_auto(GStrv) driver = NULL;
  if (g_getenv(LINK_VARIABLE))
    return g_strdup(g_getenv(LINK_VARIABLE));
  if (!g_shell_parse_argv(g_getenv("COLLECT_GCC_OPTIONS") ?: "gcc", NULL, &driver, error))
    return NULL;
  g_autofree char *name = g_strdup(value_of(driver, "-o")) ?: default_product(driver, argv);
  g_autofree char *here = g_get_current_dir();
  return g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(here, name, NULL);
}

static char *record_unit(const char *folder, const char *product, char **argv, GError **error) {
  g_autofree char *unit = g_build_filename(folder, "XXXXXX" WRAP_UNIT_SUFFIX, NULL);
  if (!g_mkdtemp_full(unit, 0777)) {
    error_set(error, ERROR_FATAL, "cannot create %s: %s", unit, g_strerror(errno));
    return NULL;
  }
  g_autofree char *facts = g_build_filename(unit, WRAP_FACTS, NULL);
  g_autofree char *driver = g_find_program_in_path(g_getenv("COLLECT_GCC") ?: CMIC_GCC);
  bool written = files_append_string(facts, product, error) &&
                 files_append_string(facts, driver ?: CMIC_GCC, error);
  for (; written && *argv; argv++) {
    bool has_value = strcmp(*argv, "--param") == 0 && argv[1];
    g_autofree char *flag = g_strjoin("=", *argv, has_value ? argv[1] : NULL, NULL);
    written = !shapes_code(flag) || files_append_string(facts, flag, error);
  }
  return written ? g_steal_pointer(&unit) : NULL;
}

static bool add_plugin(GPtrArray *line, const char *folder, const char *product, char **argv,
                       GError **error) {
  g_autofree char *path = g_build_filename(folder, WRAP_ARGUMENTS, NULL);
  g_autofree char *unit = record_unit(folder, product, argv, error);
  g_auto(GStrv) arguments = files_read_strings(path);
  for (char **argument = arguments; *argument; argument++)
    g_ptr_array_add(
        line, g_strconcat(*argument, strcmp(*argument, WRAP_DESCRIBE) == 0 ? unit : NULL, NULL));
  return unit != NULL;
}

static bool rewrite(GPtrArray *line, char **argv, GError **error) {
  static const char *const compilers[] = {"cc1", "cc1plus", "f951", "lto1", NULL};
  const char *folder = g_getenv(WRAP_FOLDER_VARIABLE), *journal = g_getenv(WRAP_JOURNAL_VARIABLE);
  g_autofree char *tool = g_path_get_basename(argv[0]);
  bool links = strcmp(tool, "collect2") == 0;
  bool compiles =
      g_strv_contains(compilers, tool) && !has_word(argv, "-E") && !has_word(argv, "-fsyntax-only");
  for (char **word = argv; *word; word++)
    if (!g_str_has_prefix(*word, "-fplugin") || !is_cmic_flag(*word))
      g_ptr_array_add(line, g_strdup(*word));
  if (!folder || !journal || (!links && !compiles))
    return true;
  g_autofree char *product = find_product(argv, error);
  if (!product || !files_append_string(journal, product, error))
    return false;
  return links ? g_setenv(LINK_VARIABLE, product, TRUE)
               : add_plugin(line, folder, product, argv, error);
}

int main(int argc, char **argv) {
  g_autoptr(GError) error = NULL;
  g_autoptr(GPtrArray) line = g_ptr_array_new_with_free_func(g_free);
  if (argc > 1 && rewrite(line, argv + 1, &error)) {
    g_ptr_array_add(line, NULL);
    execvp(argv[1], (char **)line->pdata);
    error_set(&error, ERROR_FATAL, "cannot run %s: %s", argv[1], g_strerror(errno));
  }
  fprintf(stderr, "cmic-tuner: %s\n", error ? error->message : "only GCC should run this program");
  return EXIT_FAILURE;
}

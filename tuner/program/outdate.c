#include "tuner/program/outdate.h"

#include "tuner/support/files.h"

#include <elf.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#define ARCHIVE_MAGIC "!<ar"

/* Not 0, which build tools take for a missing file. */
static const struct timespec long_ago = {.tv_sec = 1};

outdated *outdated_new(void) {
  return g_hash_table_new_full(g_str_hash, g_str_equal, free, g_free);
}

static void set_time(const char *path, struct timespec time) {
  utimensat(AT_FDCWD, path, (struct timespec[]){{.tv_nsec = UTIME_OMIT}, time}, 0);
}

static bool is_outdated(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && status.st_mtime == long_ago.tv_sec;
}

/* Libtool compiles FOLDER/.libs/x.o for the target FOLDER/x.lo. */
static char *libtool_target(const char *path) {
  g_autoptr(GRegex) object = g_regex_new("(/\\.libs)?(/[^/]*)\\.o$", G_REGEX_RAW, 0, NULL);
  return g_regex_replace(object, path, -1, 0, "\\2.lo", 0, NULL);
}

static void outdate_one(outdated *o, const char *path) {
  struct stat status;
  char *real = realpath(path, NULL);
  if (!real || stat(real, &status) != 0 || !S_ISREG(status.st_mode) || is_outdated(real)) {
    free(real);
    return;
  }
  set_time(real, long_ago);
  g_hash_table_insert(o, real, g_memdup2(&status.st_mtim, sizeof status.st_mtim));
}

void outdate_file(outdated *o, const char *path) {
  g_autofree char *target = libtool_target(path);
  outdate_one(o, path);
  outdate_one(o, target);
}

static bool is_binary(const char *path) {
  char magic[SELFMAG] = "";
  FILE *file = fopen(path, "rbe");
  bool whole = file && fread(magic, sizeof magic, 1, file) == 1;
  if (file)
    fclose(file);
  return whole &&
         (memcmp(magic, ELFMAG, SELFMAG) == 0 || memcmp(magic, ARCHIVE_MAGIC, SELFMAG) == 0);
}

static void outdate_folder(outdated *o, const char *folder) {
  g_auto(GStrv) paths = files_list(folder, "");
  for (char **path = paths; *path; path++) {
    struct stat status;
    const char *name = strrchr(*path, '/') + 1;
    if (lstat(*path, &status) != 0 || strcmp(name, ".git") == 0 || strcmp(name, ".cmic") == 0)
      continue;
    if (S_ISDIR(status.st_mode))
      outdate_folder(o, *path);
    else if (S_ISREG(status.st_mode) && is_binary(*path))
      outdate_file(o, *path);
  }
}

static bool holds_build_file(const char *folder) {
  static const char *const names[] = {"Makefile",    "makefile",       "GNUmakefile",
                                      "build.ninja", "CMakeLists.txt", "meson.build"};
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
    g_autofree char *path = g_build_filename(folder, names[i], NULL);
    if (g_file_test(path, G_FILE_TEST_EXISTS))
      return true;
  }
  return false;
}

void outdate_build(outdated *o, const char *command, bool anywhere) {
  g_auto(GStrv) words = NULL;
  if (anywhere || holds_build_file("."))
    outdate_folder(o, ".");
  g_shell_parse_argv(command, NULL, &words, NULL);
  for (char **word = words; word && *word; word++) {
    (*word)[strcspn(*word, ";&")] = '\0';
    const char *folder = *word + (g_str_has_prefix(*word, "-C") ? strlen("-C") : 0);
    if (*folder && holds_build_file(folder))
      outdate_folder(o, folder);
  }
}

bool outdate_is_earlier(struct timespec a, struct timespec b) {
  return a.tv_sec != b.tv_sec ? a.tv_sec < b.tv_sec : a.tv_nsec < b.tv_nsec;
}

void outdate_undo(outdated *o, const struct timespec *before) {
  GHashTableIter each;
  void *path, *time;
  g_hash_table_iter_init(&each, o);
  while (g_hash_table_iter_next(&each, &path, &time))
    if (is_outdated(path) && (!before || outdate_is_earlier(*(struct timespec *)time, *before)))
      set_time(path, *(struct timespec *)time);
  g_hash_table_unref(o);
}

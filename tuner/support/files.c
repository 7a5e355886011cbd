#include "tuner/support/files.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { OPEN_FOLDERS = 16 };

static bool refuse(const char *verb, const char *path, GError **error) {
  return error_set(error, ERROR_FATAL, "cannot %s %s: %s", verb, path, g_strerror(errno));
}

static int by_text(const void *a, const void *b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

static char **end_list(GPtrArray *list) {
  g_ptr_array_add(list, NULL);
  return (char **)g_ptr_array_free(list, FALSE);
}

char **files_list(const char *folder, const char *suffix) {
  GPtrArray *paths = g_ptr_array_new();
  g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
  for (const char *name; entries && (name = g_dir_read_name(entries));)
    if (g_str_has_suffix(name, suffix))
      g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
  g_ptr_array_sort(paths, by_text);
  return end_list(paths);
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int type, G_GNUC_UNUSED struct FTW *place) {
  remove(path);
  return 0;
}

void files_remove(const char *path) {
  nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

bool files_reset_folder(const char *path, GError **error) {
  files_remove(path);
  return g_mkdir_with_parents(path, 0777) == 0 || refuse("create", path, error);
}

bool files_check_room(const char *folder, GError **error) {
  const double least_bytes = 2 << 20;
  struct statvfs disk;
  return statvfs(folder, &disk) != 0 || !disk.f_blocks ||
         (double)(geteuid() ? disk.f_bavail : disk.f_bfree) * (double)disk.f_frsize >=
             least_bytes ||
         error_set(error, ERROR_FATAL, "the disk is full at %s; the same command will resume",
                   folder);
}

bool files_copy(const char *from, const char *to, GError **error) {
  struct stat status;
  if (stat(from, &status) != 0)
    return refuse("read", from, error);
  g_autoptr(GMappedFile) file = g_mapped_file_new(from, FALSE, error);
  return file && g_file_set_contents_full(
                     to, g_mapped_file_get_contents(file), (gssize)g_mapped_file_get_length(file),
                     G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
                     (int)(status.st_mode & ACCESSPERMS), error);
}

bool files_append_string(const char *path, const char *text, GError **error) {
  size_t size = strlen(text) + 1;
  int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (file < 0)
    return refuse("write", path, error);
  bool written = write(file, text, size) == (ssize_t)size || refuse("write", path, error);
  close(file);
  return written;
}

char **files_read_strings(const char *path) {
  GPtrArray *strings = g_ptr_array_new();
  g_autofree char *bytes = NULL;
  gsize size = 0;
  g_file_get_contents(path, &bytes, &size, NULL);
  /* A last string without its zero byte was cut short, and must not be taken for another. */
  for (gsize at = 0; at < size && at + strlen(bytes + at) < size; at += strlen(bytes + at) + 1)
    g_ptr_array_add(strings, g_strdup(bytes + at));
  return end_list(strings);
}

bool files_deliver(const char *path, const char *text, GError **error) {
  if (path && g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0666, error))
    return true;
  fputs(text, stdout);
  return !path;
}

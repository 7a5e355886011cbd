#include "recipe/file.h"

#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *file_read(arena *a, const char *path, size_t limit, char **bytes, size_t *length) {
  struct stat status;
  if (stat(path, &status) != 0)
    return strerror(errno);
  if (!S_ISREG(status.st_mode))
    return "not a regular file";
  if ((size_t)status.st_size > limit)
    return arena_printf(a, "larger than the limit of %zu bytes", limit);
  FILE *in = fopen(path, "rb");
  if (!in)
    return strerror(errno);
  *bytes = arena_alloc(a, (size_t)status.st_size + 1);
  *length = fread(*bytes, 1, (size_t)status.st_size, in);
  const char *failure = ferror(in) ? strerror(errno) : NULL;
  fclose(in);
  return failure;
}

static bool write_like(const char *path, const char *model, const char *text) {
  FILE *out = fopen(path, "w");
  if (!out)
    return false;
  struct stat status;
  bool written = (stat(model, &status) != 0 || fchmod(fileno(out), status.st_mode) == 0) &&
                 fputs(text, out) >= 0 && fflush(out) == 0 && fsync(fileno(out)) == 0;
  return fclose(out) == 0 && written;
}

const char *file_replace(arena *a, const char *path, const char *text) {
  char resolved[PATH_MAX];
  const char *target = realpath(path, resolved) ? resolved : path;
  const char *draft = arena_printf(a, "%s.%d.tmp", target, (int)getpid());
  if (write_like(draft, target, text) && rename(draft, target) == 0)
    return NULL;
  const char *failure = strerror(errno);
  unlink(draft);
  return failure;
}

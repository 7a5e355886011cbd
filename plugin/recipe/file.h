/* Whole files. Both functions return NULL, or the reason for a failure. */
#ifndef CMIC_RECIPE_FILE_H
#define CMIC_RECIPE_FILE_H

#include "base/arena.h"

/* Reads a file of at most `limit` bytes, which are followed by a zero byte in the result. */
const char *file_read(arena *a, const char *path, size_t limit, char **bytes, size_t *length);

/* Readers see either the old file or the new one. Symbolic links and permissions stay. */
const char *file_replace(arena *a, const char *path, const char *text);

#endif

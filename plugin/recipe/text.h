/* Small operations on what users write. */
#ifndef CMIC_RECIPE_TEXT_H
#define CMIC_RECIPE_TEXT_H

#include "base/arena.h"

#include <stdbool.h>

/* Eight hexadecimal digits that depend on the bytes alone. They are stored in parameter files, so
   the function must never change. */
const char *text_hash(arena *a, const char *bytes, size_t length);

/* The word most like `word`, in any letter case, among `words`, which end with NULL. */
const char *text_nearest(const char *word, const char *const *words);

/* Reads a whole number of at most TEXT_MAX_NUMBER in magnitude, such as 64, -1 or 64.0. */
enum { TEXT_MAX_NUMBER = 1000000000 };
bool text_to_number(const char *text, long *number);

/* Whether this can name a parameter: a letter, then letters, digits and '_'. */
bool text_is_word(const char *text);

#endif

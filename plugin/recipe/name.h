/* How nests are named: "file:function:position", or by a key that is the hash of that name. */
#ifndef CMIC_RECIPE_NAME_H
#define CMIC_RECIPE_NAME_H

#include "base/arena.h"

#include <stdbool.h>

const char *name_key(arena *a, const char *name);

/* Whether the text has the form of a name, with no folder in its file. */
bool name_is_valid(const char *text);

/* Whether the text has the form of a selector: a key, or "function.position". */
bool name_is_selector(const char *text);

/* Whether the nest is in a Fortran file, where letter case does not matter. */
bool name_ignores_case(const char *name);

#endif

/* The parameter file: a recipe and values for each nest, in libconfig's syntax. */
#ifndef CMIC_RECIPE_PARAMS_H
#define CMIC_RECIPE_PARAMS_H

#include "recipe/recipe.h"

enum { PARAMS_VERSION = 1, PARAMS_MAX_BYTES = 1 << 20 };

typedef struct {
  const char *nest;        /* the nest's name */
  const char *fingerprint; /* NULL to match whatever the nest holds */
  bool has_recipe;         /* if not, the values go to the cost model's recipe */
  struct recipe recipe;    /* its parameters are the entry's values; their ranges are not stored */
  const char *note;        /* a remark for the file's readers, or NULL */
  int line;                /* where the entry starts in the file that it was read from */
  const char *space_text;  /* a recipe with ranges or alternatives, as it is written; or NULL */
  struct recipe space;     /* what that holds */
} params_entry;

typedef struct {
  LIST(params_entry) entries;
  const recipe_definition *definitions;
  const char *text; /* what the entries were read from */
} params;

/* Fills the empty `p` from a file. Returns NULL, or a message that starts with "PATH:LINE: " (or
   "PATH: " if the file cannot be read). */
const char *params_read(arena *a, const char *path, params *p);

/* The same for the text of a file. */
const char *params_parse(arena *a, const char *path, const char *text, params *p);

/* The entry for the nest of that name, or NULL. */
params_entry *params_find(const params *p, const char *nest);

/* Writes the entries of `changes` into the file, which need not exist, in place of those for the
   same nests. Their spaces, other entries, and comments outside the replaced ones are kept. The
   file is replaced atomically, or not at all if the result is an error message; a malformed file is
   such an error. */
const char *params_update(arena *a, const char *path, const params *changes);

#endif

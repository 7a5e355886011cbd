/* A nest as text, complete enough to be transformed and lowered again without its source. */
#ifndef CMIC_NEST_TEXT_H
#define CMIC_NEST_TEXT_H

#include "nest/nest.h"

enum { NEST_TEXT_VERSION = 1 };

/* The nest, with `root` for its tree. docs/nest-format.md has the format. */
const char *nest_text(nest *n, const node *root);

/* Reads such a text into a new nest in `a`. Returns NULL, or what is wrong with the text; `result`
   is then NULL. */
const char *nest_parse(arena *a, const char *text, nest **result);

/* The format's word for each variable_kind and array_kind, then NULL. */
extern const char *const variable_kind_words[];
extern const char *const array_kind_words[];

#endif

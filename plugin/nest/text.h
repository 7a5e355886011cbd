/* A nest as text, complete enough to be transformed and lowered again without its source. */
#ifndef CMIC_NEST_TEXT_H
#define CMIC_NEST_TEXT_H

#include "nest/nest.h"

/* The nest, with `root` for its tree. docs/nest-format.md has the format. */
const char *nest_text(nest *n, const node *root);

/* Reads such a text into a new nest in `a`. Returns NULL, or what is wrong with the text. */
const char *nest_parse(arena *a, const char *text, nest **result);

#endif

/* Copies of a build's programs and libraries, so that builds can take turns without compiling. */
#ifndef CMIC_TUNER_STASH_H
#define CMIC_TUNER_STASH_H

#include "tuner/program/catalog.h"
#include "tuner/workspace.h"

/* Empty when zeroed. */
typedef struct {
  const char *folder;
  texts modules;
} stash;

bool stash_take(const workspace *w, texts modules, stash *result, GError **error);
bool stash_put_in_place(const stash *kept, GError **error);

bool stash_same_modules(const stash *kept, const stash *other);

void stash_remove(const stash *kept);

#endif

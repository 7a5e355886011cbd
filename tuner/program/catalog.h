/* What the plugin said about each nest during one build. */
#ifndef CMIC_TUNER_CATALOG_H
#define CMIC_TUNER_CATALOG_H

#include "recipe/recipe.h"
#include "tuner/support/error.h"

typedef LIST(recipe) recipes;
typedef LIST(const char *) texts;

/* A nest, over all its copies in the program. Texts that the plugin left out are NULL. */
typedef struct {
  const char *name, *key, *fingerprint, *file, *path;
  int line, last_line;
  const char *text, *target; /* of a copy that was lifted: the nest, and its instruction set */
  bool steered;              /* the candidates are the user's own space */
  bool vouched;              /* a pragma claims that some of its iterations are independent */
  bool decompose;            /* a pragma asks for its codelets */
  const char *reason;        /* why it was left alone */
  const char *applied;       /* the recipe that it got, with numbers */
  const char *rejected;      /* why no copy accepted the requested recipe */
  recipes candidates;        /* the cost model's plan, or the user's space */
  const char *driver;        /* the GCC that compiled it */
  texts products;            /* the files that were built from it */
  texts traits; /* each copy's compiler flags on a line, and then its text; in no order */
} description;

typedef struct {
  arena *arena;
  GHashTable *by_name;
  int units; /* compilations, with or without nests */
} catalog;

/* Reads the folder that wrap.h describes, in place of what the catalog held. */
bool catalog_read(catalog *c, const char *folder, GError **error);

const description *catalog_find(const catalog *c, const char *name);

void catalog_clear(catalog *c);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(catalog, catalog_clear)

#endif

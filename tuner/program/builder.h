/* Runs the user's build with the tuner's flags, and at the end without them. */
#ifndef CMIC_TUNER_BUILDER_H
#define CMIC_TUNER_BUILDER_H

#include "tuner/options.h"
#include "tuner/program/catalog.h"
#include "tuner/workspace.h"

#define BUILDER_ARGUMENT "-fplugin-arg-cmic-"

/* A recipe for one nest. NULL leaves it to the cost model. */
typedef struct {
  const description *nest;
  const recipe *recipe;
  bool is_built; /* as it should be, so that its files need no compiling */
} choice;

typedef LIST(choice) choices;

typedef struct {
  enum { NESTS_OFF, NESTS_ON } plugin;
  bool profile;
  choices choices;
  bool undescribed; /* for a whole build whose nests are known already */
} variant;

typedef struct builder builder;

builder *builder_new(const options *o, const workspace *w, GError **error);

/* Appends the plugin's arguments that give a recipe to the nests of a selector. */
void builder_spell_recipe(arena *a, const char *selector, const recipe *r, texts *arguments);

/* Compiles everything. `described` receives what the plugin said. */
bool builder_build_all(builder *b, const variant *v, catalog *described, GError **error);

/* Compiles at least the nests of the variant's choices; the rest stays as it was last built. */
bool builder_build_choices(builder *b, const variant *v, catalog *described, GError **error);

/* How long the last build of each kind took. */
double builder_seconds_for_all(const builder *b);
double builder_seconds_for_choices(const builder *b);

/* Takes charge of a program or library that the builds put in place, by copying for instance.
   Returns false for a file that is older than they are. */
bool builder_adopt(builder *b, const char *path);

/* Deletes whatever may hold the tuner's code, and builds as the user would. Ends `b`. */
void builder_finish(builder *b);

#endif

/* The transformations that a recipe can name. */
#ifndef CMIC_RECIPE_VERBS_H
#define CMIC_RECIPE_VERBS_H

#include "recipe/recipe.h"

/* `pattern` has a letter per argument: l for a loop, a for an array, f for a function, n for a
   positive size and i for any integer (either may be a parameter). Arguments after '?' are
   optional; those after '*' repeat, as a group, any number of times. */
typedef struct {
  const char *name, *pattern, *usage;
} verb;

/* The verb at `index` in the table, or NULL past its end. */
const verb *verb_at(int index);

/* The transformation or fact with this name or another spelling of it, or NULL. */
const verb *verb_find(const char *spelling);
bool verb_is_fact(const verb *v);

/* The built-in definition that is spelt so, or NULL. */
const recipe_definition *verb_find_idiom(const char *spelling);

/* The name most like `word` among all that a step may have, given these definitions. */
const char *verb_nearest(arena *a, const char *word, const recipe_definition *definitions);

/* The letter of the pattern that describes the argument at `index`, or 0 if there is none. */
int verb_letter(const char *pattern, int index);
bool verb_takes_count(const verb *v, int count);

/* Of the verb with this name: what the argument at `index` is, and whether its second argument may
   be zero, for a step that does nothing. */
bool verb_takes_number(const char *name, int index);
bool verb_takes_loop(const char *name, int index);
bool verb_allows_zero(const char *name);

#endif

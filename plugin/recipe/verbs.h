/* The transformations that a recipe can name. */
#ifndef CMIC_RECIPE_VERBS_H
#define CMIC_RECIPE_VERBS_H

/* `pattern` has a letter per argument: l for a loop, a for an array, f for a function, n for a
   positive size and i for any integer (either may be a parameter). Arguments after '?' are
   optional; those after '*' repeat, as a group, any number of times. */
typedef struct {
  const char *name, *pattern, *usage;
} verb;

/* The letter of the pattern that describes the argument at `index`, or 0 if there is none. */
int verb_letter(const char *pattern, int index);

/* The verb at `index` in the table, or NULL past its end. */
const verb *verb_at(int index);

#endif

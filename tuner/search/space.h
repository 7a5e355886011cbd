/* A candidate recipe as a box of integers: each axis counts neighbours from the recipe's own value.
 */
#ifndef CMIC_TUNER_SPACE_H
#define CMIC_TUNER_SPACE_H

#include "recipe/recipe.h"
#include "tuner/search/simplex.h"

#include <glib.h>

typedef struct {
  const recipe *recipe;
  bool every_value;
  int axes[SIMPLEX_MOST_DIMENSIONS]; /* indexes of the parameters that have a choice */
  int dimensions;
  simplex_point low, high;
} space;

/* Sizes matter by their ratios, so neighbours differ by about 20%, or else by the parameter's step.
   With `every_value` they always differ by the step. A range that the user declared is searched
   value by value. */
space space_of(const recipe *r, bool every_value);

double space_size(const space *box);
simplex_point space_random_place(const space *box, GRand *random);
bool space_same_place(const space *box, const simplex_point *a, const simplex_point *b);
recipe space_recipe(arena *a, const space *box, const simplex_point *place);

#endif

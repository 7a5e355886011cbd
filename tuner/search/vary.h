/* Recipes that differ from a given one in one structural choice. */
#ifndef CMIC_TUNER_VARY_H
#define CMIC_TUNER_VARY_H

#include "tuner/search/replan.h"

/* Those that the cost model expects to take at most `most` times as long, best first. They need
   not be legal. */
recipes vary_recipe(arena *a, const planning *subject, const recipe *r, double most);

/* The same text for recipes that differ only in their sizes, or in the order of steps that mark a
   loop. */
const char *vary_identity(arena *a, const recipe *r);

#endif

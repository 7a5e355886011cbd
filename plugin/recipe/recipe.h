/* The recipe language: a list of transformations whose sizes may be named parameters.

     tile(k,TK,j,TJ); jam(i,6); lanes(j,2)

   Steps are separated by semicolons. An argument is an integer or a name; a name is a loop, an
   array or a parameter, depending on its place in the step. The recipe `off` leaves a nest alone,
   and `none` asks for a kernel with no transformation. */
#ifndef CMIC_RECIPE_RECIPE_H
#define CMIC_RECIPE_RECIPE_H

#include "base/arena.h"

#include <stdbool.h>

typedef struct {
  const char *name; /* letters, digits, '_' and '.', or NULL for an integer */
  long number;
} recipe_argument;

typedef struct {
  const char *verb; /* in lower case */
  LIST(recipe_argument) arguments;
} recipe_step;

/* A size with the range that the tuner searches: low, low + step, ... up to high. */
typedef struct {
  const char *name;
  long value, low, high, step;
} recipe_parameter;

typedef struct recipe {
  bool off;
  LIST(recipe_step) steps;
  LIST(recipe_parameter) parameters;
} recipe;

/* Appends the steps in `text` to `r`. Returns NULL, or what is wrong with the text. */
const char *recipe_parse(arena *a, const char *text, recipe *r);

const char *recipe_step_text(arena *a, const recipe_step *step);

/* The steps on one line, as recipe_parse reads them; `with_values` puts numbers for parameters. */
const char *recipe_text(arena *a, const recipe *r, bool with_values);

/* The parameter of that name, in any letter case, or NULL. */
recipe_parameter *recipe_find_parameter(const recipe *r, const char *name);

/* Gives the parameter of that name a value, adding it if it is new. */
void recipe_set_value(arena *a, recipe *r, const char *name, long value);

#endif

/* The recipe language: a list of transformations whose sizes may be named parameters.

     tile(k,TK,j,TJ); jam(i,6); lanes(j,2)

   Steps are separated by semicolons. An argument is an integer or a name; a name is a loop, an
   array, a function or a parameter, depending on its place in the step. The recipe `off` leaves a
   nest alone, and `none` asks for a kernel with no transformation.

   With ranges for its parameters, or alternatives, a recipe stands for a space of plain ones:

     parameter T [64:256:64]; any(tile(j,T) as(jj), none); unroll(jj,4) */
#ifndef CMIC_RECIPE_RECIPE_H
#define CMIC_RECIPE_RECIPE_H

#include "recipe/range.h"

#include <stdbool.h>

enum { RECIPE_MOST_STEPS = 1000 };

typedef struct {
  const char *name; /* letters, digits, '_' and '.', or NULL for an integer */
  long number;
} recipe_argument;

typedef struct recipe_step recipe_step;
typedef LIST(recipe_step) recipe_steps;

struct recipe_step {
  const char *verb; /* in lower case */
  LIST(recipe_argument) arguments;
  LIST(const char *) names;        /* that it gives to the loops it makes */
  LIST(recipe_steps) alternatives; /* if the verb is "any" */
  int line;                        /* of its pragma, or zero */
};

/* A size with the range that the tuner searches: low, low + step, ... up to high. */
typedef struct {
  const char *name;
  long value, low, high, step;
} recipe_parameter;

typedef struct recipe {
  bool off;
  bool stated; /* its text has a step, `off` or `none` */
  recipe_steps steps;
  LIST(recipe_parameter) parameters;
  LIST(recipe_range) ranges; /* as the text declares them */
  recipe_steps facts;        /* what pragmas state about the source, such as independence */
} recipe;

/* A transformation that is made of others. Its body sees only earlier definitions. */
typedef struct recipe_definition {
  const char *name, *body;
  const char *const *formals; /* end with NULL */
  const struct recipe_definition *earlier;
} recipe_definition;

/* What a text may use. Its own definitions are added. */
typedef struct {
  const recipe_definition *definitions;
  int line;      /* of its pragma; without one, facts are refused */
  bool is_bound; /* written by cmic: "@12" gives a pragma's line, and "j@14" a loop's */
} recipe_scope;

/* parse.c: appends what `text` holds to `r`. Returns NULL, or what is wrong with the text. */
const char *recipe_parse(arena *a, const char *text, recipe *r);
const char *recipe_parse_in(arena *a, const char *text, recipe_scope *scope, recipe *r);

bool recipe_step_is(const recipe_step *step, const char *verb_name);
const char *recipe_step_text(arena *a, const recipe_step *step);

/* The recipe on one line, as it is read. `with_values` puts numbers for parameters, and leaves out
   the steps that these make idle. */
const char *recipe_text(arena *a, const recipe *r, bool with_values);

/* Whether the step unrolls or jams by a factor of zero, given the parameters of `values`. */
bool recipe_step_is_idle(const recipe_step *step, const recipe *values);

/* Whether it has ranges or alternatives. */
bool recipe_is_space(const recipe *r);

/* The steps of all alternatives, in the order of the text, without the `any` steps themselves. */
typedef LIST(recipe_step *) recipe_step_list;
recipe_step_list recipe_all_steps(arena *a, const recipe_steps *steps);

/* The parameter or range of that name, in any letter case, or NULL. */
recipe_parameter *recipe_find_parameter(const recipe *r, const char *name);
recipe_range *recipe_find_range(const recipe *r, const char *name);

/* These add what is new, and replace what is not. */
void recipe_set_value(arena *a, recipe *r, const char *name, long value);
void recipe_set_range(arena *a, recipe *r, const recipe_range *range);

#endif

/* The pragmas of one source file, and the loops that they are about.

   The front end reports pragmas, and the landmarks that show how far each can reach, in the order
   of the source. Later each function's loops are offered, and take the pragmas that are theirs. A
   `place` is any number that rises through the source. */
#ifndef CMIC_RECIPE_PRAGMA_H
#define CMIC_RECIPE_PRAGMA_H

#include "recipe/recipe.h"

#define PRAGMA_LACKS_LOOP "it is ignored: no loop follows it"

typedef struct {
  int line;
  long place;
  struct recipe recipe; /* with the ranges that its steps use */
  long from, to;        /* its scope, if it stands between `begin` and `end`; else zero */
  long first_loop, second_loop, block_end; /* the landmarks after it, or LONG_MAX */
  long limit;                              /* beyond this it reaches no loop in any case */
  bool taken;                              /* by some loop, with all its names known */
  const char *error, *warning;
} pragma;

/* Empty when zeroed but for the arena. */
typedef struct {
  arena *arena;
  LIST(pragma) pragmas;
  const recipe_definition *definitions;
  struct recipe declared; /* the ranges so far */
  int open;               /* one more than the number of the `begin` that lacks its `end`, or 0 */
} pragma_unit;

/* Takes what follows "#pragma cmic". */
void pragma_add(pragma_unit *u, const char *text, int line, long place);

/* Landmarks: a line that starts with a loop's keyword, or with the end of a block. A loop in dead
   code is never offered, and these keep its pragmas from going to the next. */
void pragma_see_loop(pragma_unit *u, long place);
void pragma_see_block_end(pragma_unit *u, long place);

/* fortran.c: adds the directives in the text of a Fortran file. Their places are their lines. */
void pragma_scan_fortran(pragma_unit *u, const char *text, bool fixed_form);

enum { NO_LOOP = -1 };

/* A loop as the source has it. */
typedef struct {
  const char *counter; /* or NULL */
  int parent;          /* its number among the function's loops, or NO_LOOP */
  long place, end;
  int line, last_line;
  struct recipe recipe; /* what its pragmas say, with each loop's line after its name */
} pragma_loop;

typedef struct {
  long place, end;
  bool is_nested;
  LIST(pragma_loop) loops; /* in the order of the source */
} pragma_function;

/* bind.c: fills in the recipes of the function's loops. */
void pragma_bind(pragma_unit *u, pragma_function *f);

/* bind-sections.c: its part for one pragma's sections and chains. */
void pragma_bind_sections(const pragma_unit *u, pragma_function *f, pragma *p);

/* Once all functions are bound, leaves an error or a warning only with the pragmas that have earned
   it: one instance of a template may lack a loop that another has. */
void pragma_finish(pragma_unit *u);

#endif

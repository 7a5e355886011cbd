/* What pragmas say of the source, carried over to the nest that was lifted from it. */
#ifndef CMIC_PLAN_DIRECTIONS_H
#define CMIC_PLAN_DIRECTIONS_H

#include "nest/nest.h"
#include "recipe/settings.h"

/* Why a part of a request was not followed. `line` is its pragma's, or zero. */
typedef struct {
  int line;
  const char *text;
} notice;

typedef LIST(notice) notice_list;

/* Adds nothing twice. */
void notice_add(arena *a, notice_list *notices, int line, const char *text);

/* The nest's name for a loop that a pragma calls "j@14": the counter j of line 14. Lifting may have
   numbered it. Other names stay as they are. */
const char *directions_loop_name(nest *n, const char *bound);

/* Gives the nest its claims of independence and its sections. */
void directions_apply(nest *n, const recipe_steps *facts, notice_list *notices);

/* Why a plan of the model's would lose what `GCC ivdep` or `omp simd` asks for, or NULL. */
const char *directions_prefer_gcc(nest *n, const identity *name);

#endif

/* Loops that may stop early. A local holds a flag, which each iteration stores last; once it is
   zero, further iterations do nothing. The loop's bound may be far beyond that, so the loop must
   stay in its place, with that store right inside it. */
#ifndef CMIC_NEST_STOP_H
#define CMIC_NEST_STOP_H

#include "nest/depend.h"

bool stop_is_possible(const nest *n, int counter);

/* The store of the flag of such a loop; its leaf is NULL if there is none. */
reference stop_find_flag(nest *n, const node *loop);

/* Whether all such loops under `t` have that store. */
bool stop_flags_are_in_place(nest *n, const node *t);

#endif

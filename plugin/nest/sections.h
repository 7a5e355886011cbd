/* Sections: stretches of source lines that the user keeps together, and in order, when a loop is
   distributed. They add to the dependences, and never take one away. */
#ifndef CMIC_NEST_SECTIONS_H
#define CMIC_NEST_SECTIONS_H

#include "nest/tree.h"

enum { MOST_SECTIONS = 32 };

/* Cuts the statements of the nest's own tree where a section begins or ends. */
void sections_cut(nest *n);

/* Whether `second` must be in the same loop as `first`, or in a later one. */
bool sections_bind(nest *n, const node *first, const node *second);

#endif

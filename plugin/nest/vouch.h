/* Independence that the user vouches for.

   It waives only what cannot be decided: a clash between references whose distance is not a
   constant, in different iterations of one run of the loop. Each reference remembers the iteration
   of the source that it belongs to, so the claim outlasts any transformation. */
#ifndef CMIC_NEST_VOUCH_H
#define CMIC_NEST_VOUCH_H

#include "nest/depend.h"

/* Marks the references of the nest's own tree that its `independences` cover. */
void vouch_mark(nest *n);

/* The parts of `overlap` in which the two references may still clash. */
domain_list vouch_cases(nest *n, reference first, reference second, const domain *overlap);

/* Adds what `vouch_cases` reads of a reference to a key. */
void vouch_key_add(nest *n, affine_key *key, const memref *ref);

/* Whether `loop` carries a dependence that a claim of independence would waive. */
bool vouch_would_help(nest *n, const node *loop);

#endif

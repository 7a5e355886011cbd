/* What the cost model and POTraM tell the search for one nest: which structures to try beyond its
   first candidates, and which sizes to spare itself. */
#ifndef CMIC_TUNER_ADVISOR_H
#define CMIC_TUNER_ADVISOR_H

#include "tuner/profile/potram.h"
#include "tuner/search/replan.h"

/* What the model expects to take so many times as long as a similar recipe is not timed. */
#define ADVISOR_HOPELESS 1.8

typedef struct advisor advisor;

/* `given` are the search's candidates before `decision` was applied to them. The advisor keeps
   `space` up to date. It and its proposals live in `a`. */
advisor *advisor_new(arena *a, planning subject, recipes given, potram_decision decision,
                     narrowing *space);

/* A legal recipe whose steps are new, or NULL if there is none: one of the model's other plans, or
   a variation on the first of the `leaders` that has one left. POTraM narrows them until they
   run out, and then what it cut comes too. */
const recipe *advisor_propose(advisor *v, recipes leaders);

/* How many times as long the model expects `r` to take as `other`. */
double advisor_slowdown(const advisor *v, const recipe *r, const recipe *other);

#endif

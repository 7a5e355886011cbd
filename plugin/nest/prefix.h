/* Recurrences that hand one value from each iteration to the next, and only add to it, bound it or
   replace it: running sums and extremes of integers, the rows of a dynamic programme. What each
   lane will be handed can be foreseen in a few steps over the whole vector.

   The form is a forecast: it ignores overflow, and is matched loosely. Lowering checks each vector
   against the statement's own operations, and lets the lanes take turns if they differ. */
#ifndef CMIC_NEST_PREFIX_H
#define CMIC_NEST_PREFIX_H

#include "nest/depend.h"

/* Makes `restart ? bound : choice(x + step, bound)` of x. Operations, or NO_OP for none. */
typedef struct {
  int step, bound, restart;
} prefix_form;

typedef struct {
  const statement *statement; /* with the form's operations added, and a constant for the load */
  int load, store;            /* of x */
  prefix_form form;
  opcode choice; /* OP_MIN, OP_MAX, or OP_CONSTANT if x is only bounded by a restart */
  scalar type;   /* of the form */
  bool is_copy;  /* what is stored does not depend on x, and has no form */
} prefix;

/* The load to which a store hands its value in the next iteration of its loop, or NO_OP. */
int prefix_load_of(nest *n, reference store);

/* For a statement that holds such a recurrence along the lanes of its own loop, and otherwise only
   passes values on in locals; else NULL. The result lasts as long as the statement. */
const prefix *prefix_find(nest *n, const node *leaf);

#endif

/* Locals that stand in for one of the program's arrays. Their subscripts are some `counters`, then
   the array's own, in elements. */
#ifndef CMIC_NEST_LOCAL_H
#define CMIC_NEST_LOCAL_H

#include "nest/depend.h"
#include "nest/statement.h"

/* Whether there are references, and they use whole cells of one type at affine places. */
bool local_can_replace(const nest *n, const reference_list *references, int counter_count);

memref local_ref(nest *n, const memref *ref, int local, const variable_list *counters);

/* Sends all of a statement's references to `array` to the local. */
void local_redirect(nest *n, node *leaf, int array, int local, const variable_list *counters);

void local_append_copy(nest *n, statement *s, scalar type, memref from, memref to);

/* Folds the statements right under `parent`, so that values go straight from the stores of locals
   to their loads, and drops the stores that nothing reads any more. */
void local_forward(nest *n, node *parent);

#endif

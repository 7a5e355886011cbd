/* Values that iterations share, and when it is safe to keep them in registers or in a buffer. */
#ifndef CMIC_NEST_REUSE_H
#define CMIC_NEST_REUSE_H

#include "nest/depend.h"

/* Relates two instances in one run of `loop`, the second being of `holder`. The loops in `blocks`
   run several iterations at once, and the run is one in which `holder` executes for all of them. */
domain reuse_same_run(nest *n, const node *loop, const node_list *blocks, const node *holder);

/* The loops at or above `t` that run several iterations at once. */
node_list reuse_blocks(nest *n, const node *t);

/* Whether running an iteration of an innermost loop twice does no harm: it reads nothing that the
   loop writes, and each array that it writes has one store. */
bool reuse_can_repeat(nest *n, const node_list *leaves);

/* The counter whose iterations a loop enumerates: its own or, for a tile loop, the tiled one. */
int reuse_counter(const nest *n, const node *loop);

/* The largest expressions of a statement in an innermost loop that change in that loop, but not
   from one iteration of `scope` to the next, and that can be kept for a whole run of `scope`.
   Without `checked`, writes to the arrays are taken to be harmless. */
variable_list reuse_operands(nest *n, const node *scope, const node *leaf, bool checked);

#endif

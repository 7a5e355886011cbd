/* Instrumentation that reports each call of a nest to the runtime. */
#ifndef CMIC_GCC_PROFILE_H
#define CMIC_GCC_PROFILE_H

#include "gcc/lift.h"

/* Times a loop of the current function, which must have a preheader. `lifted` is null if the loop
   could not be lifted from `source`. The new code lies ahead of a fresh, empty preheader, and
   behind a fresh, empty block on each normal exit: whatever is later put between those is timed
   too. Loops and dominators stay valid; the caller must rename the virtual operands and update
   SSA. */
void profile_wrap(class loop *loop, const identity &name, const translation &source, nest *lifted,
                  const decision &outcome);

/* profile-size.cc: finds expressions, safe to compute before a loop, for the integers that decide
   how long it runs. Returns false if calls or other data have a say too. */
bool profile_find_sizes(class loop *loop, std::vector<tree> *sizes);

#endif

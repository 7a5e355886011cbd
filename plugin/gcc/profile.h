/* Instrumentation that reports each call of a nest to the runtime. */
#ifndef CMIC_GCC_PROFILE_H
#define CMIC_GCC_PROFILE_H

#include "gcc/plugin.h"

class loop;

/* Times a loop of the current function, which must have a preheader. The new code lies ahead of a
   fresh, empty preheader, and behind a fresh, empty block on each normal exit: whatever is later
   put between those is timed too. Loops and dominators stay valid; the caller must rename the
   virtual operands and update SSA. */
void profile_wrap(class loop *loop, const identity &nest);

#endif

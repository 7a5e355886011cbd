/* Puts a program in front of a loop, and makes its functions. */
#ifndef CMIC_GCC_OUTLINE_H
#define CMIC_GCC_OUTLINE_H

#include "gcc/lift.h"

/* Calls the program before `loop`, which then runs only if the program did not. The functions get
   their bodies later, and then `a`, which holds the program, is freed. Dominators are lost, and the
   virtual operands need renaming. */
void outline_nest(class loop *loop, const translation &source, const program &replacement,
                  arena *a);

/* Builds the functions that calls have been made to. Not safe inside the pass that made the calls.
 */
bool outline_is_pending();
void outline_finish();

bool outline_made(tree function);

#endif

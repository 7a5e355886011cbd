/* Finds the routines that loops call, while the whole call graph is known. Only those have their
   bodies kept for the nests of their callers. */
#ifndef CMIC_GCC_CALLEES_H
#define CMIC_GCC_CALLEES_H

#include "gcc/gcc-common.h"

void callees_register(const char *plugin_name);

/* Whether a loop calls the function, directly or through others. */
bool callee_is_wanted(tree function);

#endif

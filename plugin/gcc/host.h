/* What the current function's flags and target mean for its nests. */
#ifndef CMIC_GCC_HOST_H
#define CMIC_GCC_HOST_H

#include "gcc/core.h"

/* Why none of its loops may be transformed, or null. */
const char *host_objection();

float_rules host_float_rules();
platform host_platform(arena *a);

#endif

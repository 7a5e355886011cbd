/* What the reading of pragmas shares with their binding. */
#ifndef CMIC_GCC_PRAGMA_SOURCE_H
#define CMIC_GCC_PRAGMA_SOURCE_H

#include "gcc/gcc-common.h"

extern "C" {
#include "recipe/pragma.h"
}

/* The pragmas among which a location lies, or null if there are none: those of the whole unit, or
   in Fortran those of its file. */
pragma_unit *pragma_unit_at(location_t location);

/* A location as a place among those pragmas. */
long pragma_place(location_t location);

#endif

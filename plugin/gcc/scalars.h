/* Fortran passes by reference, so a counter or temporary that is printed or handed to a routine
   anywhere lives in memory throughout. Such a variable can be lifted only from a register. */
#ifndef CMIC_GCC_SCALARS_H
#define CMIC_GCC_SCALARS_H

#include "gcc/gcc-common.h"

/* Keeps each in a register while a loop runs that reaches it by its name only. */
void scalars_to_registers();

#endif

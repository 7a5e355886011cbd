/* A counter or temporary lives in memory if it is global, or if its address is taken anywhere, as
   happens in Fortran to all that is printed or passed on. It can be lifted only from a register. */
#ifndef CMIC_GCC_SCALARS_H
#define CMIC_GCC_SCALARS_H

#include "gcc/gcc-common.h"

/* Keeps each in a register while a loop runs that reaches it by its name only. */
void scalars_to_registers();

#endif

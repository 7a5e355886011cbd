/* What GCC has just inlined still passes iterators, closures and Fortran's descriptors through
   memory. GCC clears that up only after the place where nests are lifted. */
#ifndef CMIC_GCC_CLOSURES_H
#define CMIC_GCC_CLOSURES_H

/* Runs GCC's own elimination of redundant loads now, if a loop of the current function needs it. */
void closures_resolve();

#endif

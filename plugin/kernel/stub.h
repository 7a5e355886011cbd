/* What the plugin and the tuner agree on for -fplugin-arg-cmic-codelet=FILE.

   Each function of the unit that is written as STUB_FORMAT gets the program of the nest in FILE,
   with the recipe that the arguments give "codelet_N.1". It calls `refused` if the guard would have
   left the call to the original loops. Each input is in the low bytes of its word.

   The compiler prints lines that start with such a function's name, a space and one of:
     rejected WHY              the function has no program
     built                     it has one
     loop NAME I V S B         a version's main inner loop has I instructions, of which V work on
                               vectors, S spill a register and B branch on data */
#ifndef CMIC_KERNEL_STUB_H
#define CMIC_KERNEL_STUB_H

#include <stdint.h>

#define STUB_PREFIX "codelet_"
#define STUB_FORMAT                                                                                \
  "__attribute__((noipa)) void " STUB_PREFIX "%d(const void *inputs, int (*refused)(void)) {\n"    \
  "  while (refused())\n    ;\n}\n"

typedef void stub_function(const uint64_t *inputs, int (*refused)(void));

#endif

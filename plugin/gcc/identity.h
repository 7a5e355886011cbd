/* Names and fingerprints of loops, taken from the source before anything is inlined. */
#ifndef CMIC_GCC_IDENTITY_H
#define CMIC_GCC_IDENTITY_H

#include "gcc/plugin.h"

class loop;

/* Registers the pass that records the loops of each function as soon as it has a flow graph. */
void identity_register(const char *plugin_name);

/* The identity of a loop of the current function, at any depth, wherever it was inlined from. A
   loop that the compiler made up has a position that starts with "0.". */
identity identity_of(arena *a, class loop *loop);

#endif

/* Names and fingerprints of loops, taken from the source before anything is inlined. */
#ifndef CMIC_GCC_IDENTITY_H
#define CMIC_GCC_IDENTITY_H

#include "gcc/plugin.h"

class loop;

/* The identity of a loop of the current function, at any depth, wherever it was inlined from. */
identity identity_of(arena *a, class loop *loop);

#endif

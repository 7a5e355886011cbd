/* The table of transformations. */
#include "recipe/verbs.h"

#include <stddef.h>

static const verb verbs[] = {
    {"tile", "ln*ln", "tile(LOOP,SIZE,...)"},
    {"order", "l*l", "order(LOOP,...)"},
    {"unroll", "ln", "unroll(LOOP,FACTOR)"},
    {"jam", "ln", "jam(LOOP,FACTOR)"},
    {"lanes", "l?n", "lanes(LOOP[,VECTORS])"},
    {"promote", "l", "promote(LOOP)"},
    {"pack", "a", "pack(ARRAY)"},
    {"distribute", "l", "distribute(LOOP)"},
    {"skew", "lli", "skew(LOOP,BY_LOOP,FACTOR)"},
};

const verb *verb_at(int index) {
  return index < (int)(sizeof verbs / sizeof *verbs) ? &verbs[index] : NULL;
}

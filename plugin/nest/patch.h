/* Lanes that lie far apart are best moved in patches: each lane's few neighbouring cells are read
   or written at once, and exchanged between vectors in registers. */
#ifndef CMIC_NEST_PATCH_H
#define CMIC_NEST_PATCH_H

#include "nest/statement.h"

/* Every vector unit can rearrange the elements within this many bytes cheaply. */
enum { PATCH_BYTES = 16 };

/* A loop around the statement that runs `count` copies of it, the present one being `number`. */
typedef struct {
  int counter, count, number;
} copying;

/* Which cell of a patch the access `at` is, if the statement and its copies read or write all the
   others in any case; otherwise -1. */
int patch_place(nest *n, const statement *s, int at, const copying *loops, int loop_count);

#endif

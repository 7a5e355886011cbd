/* What those who read a finished kernel need to know of it. */
#ifndef CMIC_KERNEL_ANATOMY_H
#define CMIC_KERNEL_ANATOMY_H

#include "kernel/kernel.h"

/* The instructions that one reads, a variable's declaration included. */
value_list anatomy_operands(const kernel *k, int at);

/* Marks everything that the marked instructions read. */
void anatomy_mark_operands(const kernel *k, bool *marks);

/* Marks the instructions with an effect, and what they need. */
bool *anatomy_live(const kernel *k);

/* An innermost loop is a codelet: a "tile" on vectors, an "edge" on scalars, a "copy" or a
   "prefetch". NULL for any other instruction. */
const char *anatomy_codelet(const kernel *k, int at);

#endif

/* Movements of a vector's lanes that recurrences and reductions wait for. */
#ifndef CMIC_KERNEL_SHUFFLE_H
#define CMIC_KERNEL_SHUFFLE_H

#include "kernel/kernel.h"

/* In each group of twice `half` lanes, the upper half gets the last of the lower. */
int shuffle_lower_half(kernel *k, int vector, int half);

/* The last lane in all of them. */
int shuffle_last(kernel *k, int vector);

/* All lanes, joined by an operation whose order does not matter. */
int shuffle_reduce(kernel *k, opcode code, int vector);

/* Each lane gets the one before it, or for a `shift` of 1 the one after it. The lane at the end
   gets its neighbour in the vector `beyond` that end, whose lanes may be known to be alike. */
int shuffle_slide(kernel *k, int vector, int beyond, int shift, bool is_uniform);

#endif

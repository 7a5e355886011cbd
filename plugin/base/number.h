/* Integer arithmetic that the C library lacks. */
#ifndef CMIC_BASE_NUMBER_H
#define CMIC_BASE_NUMBER_H

#include <stdlib.h>

static inline long lesser(long a, long b) { return a < b ? a : b; }
static inline long greater(long a, long b) { return a > b ? a : b; }

/* For a positive divisor. */
static inline long floor_divide(long a, long divisor) { return a / divisor - (a % divisor < 0); }
static inline long round_up(long a, long step) { return floor_divide(a + step - 1, step) * step; }

static inline long common_divisor(long a, long b) {
  while (b) {
    long rest = a % b;
    a = b;
    b = rest;
  }
  return labs(a);
}

#endif

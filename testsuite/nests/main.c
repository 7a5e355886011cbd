/* Runs the nest NEST of loops.c at sizes that leave remainders, and prints a hash for each. */
#include "squares.h"

#include <stdio.h>

int main(void) {
  static squares s;
  static const int sizes[] = {0, 1, 7, 67, 101, 128};
  for (unsigned i = 0; i < sizeof sizes / sizeof *sizes; i++)
    printf("%d %lx\n", sizes[i], run_on_squares(NEST, sizes[i], &s));
}

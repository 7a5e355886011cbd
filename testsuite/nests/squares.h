#include "loops.h"

#include <string.h>

enum { CELLS = 128 * 128 };
typedef struct {
  double cells[3][CELLS];
} squares;

/* Fills the arrays, runs the nest at size n, and hashes all of them. */
static unsigned long run_on_squares(on_squares *nest, int n, squares *s) {
  unsigned long state = 1;
  for (int i = 0; i < 3 * CELLS; i++) {
    state = state * 6364136223846793005UL + 1;
    s->cells[i / CELLS][i % CELLS] = (double)(state >> 40) / 9999991;
  }
  nest(n, (void *)s->cells[0], (void *)s->cells[1], (void *)s->cells[2]);
  for (int i = 0; i < 3 * CELLS; i++) {
    unsigned long bits;
    memcpy(&bits, &s->cells[i / CELLS][i % CELLS], sizeof bits);
    state = (state ^ state >> 29 ^ bits) * 1099511628211UL;
  }
  return state;
}

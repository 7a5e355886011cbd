/* The product at the heart of lattice key exchange: B = A S + E, modulo 2^16. */
#include "bench.h"

KERNEL void multiply_add(unsigned n, unsigned columns, uint16_t *b, const uint16_t *a,
                         const uint16_t *s, const uint16_t *e) {
  for (unsigned i = 0; i < n; i++)
    for (unsigned k = 0; k < columns; k++) {
      uint16_t sum = e[i * columns + k];
      for (unsigned j = 0; j < n; j++)
        sum += (uint32_t)a[i * n + j] * s[j * columns + k];
      b[i * columns + k] = sum;
    }
}

static uint16_t *random_words(size_t count) { return (uint16_t *)random_bytes(2 * count, 256); }

int main(int argc, char **argv) {
  unsigned n = SIZE, columns = argument(argc, argv, 3, 8);
  uint16_t *a = random_words(n * n), *s = random_words(n * columns);
  uint16_t *e = random_words(n * columns), *b = random_words(n * columns);
  report(TIMED(multiply_add(n, columns, b, a, s, e)), b, n * columns * sizeof *b);
}

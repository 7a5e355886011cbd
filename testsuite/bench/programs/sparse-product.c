/* A sparse matrix in compressed rows times a block of eight vectors. */
#include "bench.h"

struct csr {
  int rows, *start, *column;
  double *value;
};

KERNEL void multiply(const struct csr *a, int width, const double *x, double *y) {
  for (int i = 0; i < a->rows; i++)
    for (int v = 0; v < width; v++) {
      double sum = 0;
      for (int e = a->start[i]; e < a->start[i + 1]; e++)
        sum += a->value[e] * x[a->column[e] * width + v];
      y[i * width + v] = sum;
    }
}

int main(int argc, char **argv) {
  int n = SIZE, width = argument(argc, argv, 3, 8);
  struct csr a = {n, calloc(n + 1, sizeof(int)), malloc(20 * n * sizeof(int)),
                  random_doubles(20 * n)};
  for (int i = 0; i < n; i++) {
    a.start[i + 1] = a.start[i] + 4 + next_random() % 16;
    for (int e = a.start[i]; e < a.start[i + 1]; e++)
      a.column[e] = (i + next_random() % 2000) % n;
  }
  double *x = random_doubles(n * width), *y = random_doubles(n * width);
  report(TIMED(multiply(&a, width, x, y)), y, n * width * sizeof *y);
}

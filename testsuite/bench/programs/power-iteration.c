/* One step towards the largest singular vector: x = A'Ax, normalised. */
#include "bench.h"

typedef struct {
  size_t rows, cols;
  double *data;
} matrix;

#define AT(m, i, j) ((m)->data[(i) * (m)->cols + (j)])

KERNEL void step(const matrix *a, double *x, double *y) {
  for (size_t i = 0; i < a->rows; i++) {
    y[i] = 0;
    for (size_t j = 0; j < a->cols; j++)
      y[i] += AT(a, i, j) * x[j];
  }
  double norm = 0;
  for (size_t j = 0; j < a->cols; j++) {
    double sum = 0;
    for (size_t i = 0; i < a->rows; i++)
      sum += AT(a, i, j) * y[i];
    x[j] = sum;
    norm += sum * sum;
  }
  norm = sqrt(norm);
  for (size_t j = 0; j < a->cols; j++)
    x[j] /= norm;
}

int main(int argc, char **argv) {
  size_t n = SIZE;
  matrix a = {n, n, random_doubles(n * n)};
  double *x = random_doubles(n), *y = random_doubles(n);
  report(TIMED(step(&a, x, y)), x, n * sizeof *x);
}

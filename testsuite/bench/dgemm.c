/* The yardstick for matrix products: OpenBLAS, after a first call has set up its buffers.
   Usage: dgemm [n]. */
#include "../workloads/workload.h"

#include <cblas.h>

int main(int argc, char **argv) {
  int n = argument(argc, argv, 1, 1024);
  size_t count = (size_t)n * n;
  double *a = random_doubles(count), *b = random_doubles(count), *c = random_doubles(count);
  double start = 0;
  for (int call = 0; call < 2; call++) {
    start = now();
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a, n, b, n, 1, c, n);
  }
  report(now() - start, c, count * sizeof *c);
}

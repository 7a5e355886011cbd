/* The matrix product as different people write it.  Usage: forms FORM n. */
#include "../../workloads/workload.h"

#include <string.h>

#define PRODUCT(x, y, z)                                                                           \
  __attribute__((noinline)) void x##y##z(int n, double c[n][n], double a[n][n], double b[n][n]) {  \
    for (int x = 0; x < n; x++)                                                                    \
      for (int y = 0; y < n; y++)                                                                  \
        for (int z = 0; z < n; z++)                                                                \
          c[i][j] += a[i][k] * b[k][j];                                                            \
  }

PRODUCT(i, j, k)
PRODUCT(i, k, j)
PRODUCT(j, i, k)
PRODUCT(j, k, i)
PRODUCT(k, i, j)
PRODUCT(k, j, i)

__attribute__((noinline)) void flat(int n, double *c, const double *a, const double *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

__attribute__((noinline)) void triangular(int n, double c[n][n], double a[n][n], double b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
}

#define TRY(form)                                                                                  \
  if (argc > 1 && strcmp(argv[1], #form) == 0) {                                                   \
    double start = now();                                                                          \
    form(n, c, a, b);                                                                              \
    report(now() - start, c, count * sizeof(double));                                              \
    return 0;                                                                                      \
  }

int main(int argc, char **argv) {
  int n = argument(argc, argv, 2, 1024);
  size_t count = (size_t)n * n;
  void *a = random_doubles(count), *b = random_doubles(count), *c = random_doubles(count);
  TRY(ijk)
  TRY(ikj) TRY(jik) TRY(jki) TRY(kij) TRY(kji) TRY(flat) TRY(triangular)
      fputs("usage: forms ijk|ikj|jik|jki|kij|kji|flat|triangular n\n", stderr);
  return 2;
}

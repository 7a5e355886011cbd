/* Cholesky factorisation of a matrix kept as separately allocated rows. */
#include "bench.h"

KERNEL void cholesky(int n, double **a, double **l) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++) {
      double sum = a[i][j];
      for (int k = 0; k < j; k++)
        sum -= l[i][k] * l[j][k];
      l[i][j] = i == j ? sqrt(sum) : sum / l[j][j];
    }
}

int main(int argc, char **argv) {
  int n = SIZE;
  double **a = malloc(n * sizeof *a), **l = malloc(n * sizeof *l);
  for (int i = 0; i < n; i++) {
    a[i] = random_doubles(n);
    a[i][i] += n;
    l[i] = random_doubles(n);
  }
  double seconds = TIMED(cholesky(n, a, l));
  for (int i = 0; i < n; i++)
    report(seconds, l[i], n * sizeof(double));
}

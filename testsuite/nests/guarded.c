/* Divisions and square roots that would trap if they ran where their conditions fail. */
#define _GNU_SOURCE
#include <fenv.h>
#include <math.h>
#include <stdio.h>

enum { N = 101 };
static double x[N][N], y[N][N];

__attribute__((noipa)) void guarded(int n, double x[n][n], double y[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      if (x[i][j] != 0)
        y[i][j] = y[i][j] / x[i][j];
      if (x[i][j] > 0)
        y[i][j] += sqrt(x[i][j]);
      if (x[i][j] < 1e100)
        y[i][j] += x[i][j] * x[i][j];
    }
}

int main(void) {
  static const double values[] = {0, -2, 3, 1e300, 0.5, -0.0, 7};
  for (int i = 0; i < N * N; i++) {
    x[i / N][i % N] = values[i % 7];
    y[i / N][i % N] = i % 3;
  }
  feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
  guarded(N, x, y);
  for (int i = 0; i < N * N; i++)
    printf("%a\n", y[i / N][i % N]);
}

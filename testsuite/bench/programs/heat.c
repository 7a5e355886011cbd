/* Heat conduction in a cube: explicit steps between two buffers. */
#include "bench.h"

#define IDX(i, j, k) (((i)*n + (j)) * n + (k))

KERNEL void diffuse(int n, int steps, double r, double *u, double *next) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        for (int k = 1; k < n - 1; k++)
          next[IDX(i, j, k)] = u[IDX(i, j, k)] + r * (u[IDX(i - 1, j, k)] + u[IDX(i + 1, j, k)] +
                                                      u[IDX(i, j - 1, k)] + u[IDX(i, j + 1, k)] +
                                                      u[IDX(i, j, k - 1)] + u[IDX(i, j, k + 1)] -
                                                      6 * u[IDX(i, j, k)]);
    double *swap = u;
    u = next;
    next = swap;
  }
}

int main(int argc, char **argv) {
  int n = SIZE, steps = argument(argc, argv, 3, 20);
  double *u = random_doubles(n * n * n), *next = random_doubles(n * n * n);
  report(TIMED(diffuse(n, steps, 0.1, u, next)), u, n * n * n * sizeof *u);
}

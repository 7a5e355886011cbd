/* A D2Q9 lattice Boltzmann step: pull the populations from the neighbours, then relax them. */
#include "bench.h"

enum { Q = 9 };
static const int cx[Q] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, cy[Q] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
static const double weight[Q] = {4. / 9,  1. / 9,  1. / 9,  1. / 9, 1. / 9,
                                 1. / 36, 1. / 36, 1. / 36, 1. / 36};

KERNEL void stream_collide(int n, double omega, double from[Q][n][n], double to[Q][n][n]) {
  for (int y = 1; y < n - 1; y++)
    for (int x = 1; x < n - 1; x++) {
      double f[Q], rho = 0, ux = 0, uy = 0;
      for (int q = 0; q < Q; q++) {
        f[q] = from[q][y - cy[q]][x - cx[q]];
        rho += f[q];
        ux += cx[q] * f[q];
        uy += cy[q] * f[q];
      }
      ux /= rho;
      uy /= rho;
      for (int q = 0; q < Q; q++) {
        double cu = 3 * (cx[q] * ux + cy[q] * uy);
        double balanced = weight[q] * rho * (1 + cu + 0.5 * cu * cu - 1.5 * (ux * ux + uy * uy));
        to[q][y][x] = f[q] + omega * (balanced - f[q]);
      }
    }
}

int main(int argc, char **argv) {
  int n = SIZE, count = Q * n * n;
  double *a = random_doubles(count), *b = random_doubles(count);
  for (int i = 0; i < count; i++)
    a[i] = b[i] = weight[i / (n * n)] * (1 + 0.05 * a[i]);
  double seconds = TIMED(stream_collide(n, 1.2, (void *)a, (void *)b),
                         stream_collide(n, 1.2, (void *)b, (void *)a));
  report(seconds, a, count * sizeof *a);
}

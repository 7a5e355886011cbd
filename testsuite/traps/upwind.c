// An index that a test of data chooses: the cell that is not chosen may not exist, and may be the
// one that the iteration before has just written.
#define _GNU_SOURCE
#include "../workloads/workload.h"

#include <sys/mman.h>

enum { PAGE = 4096, N = PAGE / sizeof(double) };

__attribute__((noipa)) void advect(int rows, int n, double *out, const double *u, const double *v) {
#pragma cmic fork(j); lanes(j)
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < n; j++) {
      int donor = v[j] < 0.5 ? j + 1 : j - 1;
      out[i * n + j] = u[donor] * v[j] + i;
    }
}

__attribute__((noipa)) void in_place(int rows, int n, double *u) {
  for (int i = 0; i < rows; i++)
    for (int j = 1; j < n - 1; j++)
      u[i * n + j] = 0.5 * u[i * n + (u[i * n + j] < 0.5 ? j + 1 : j - 1)] + 0.3;
}

int main(void) {
  char *pages = mmap(0, 3 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages + PAGE, PAGE, PROT_READ | PROT_WRITE);
  double *u = (double *)(pages + PAGE), *v = random_doubles(N), *out = random_doubles(9 * N);
  for (int j = 0; j < N; j++)
    u[j] = out[j];
  v[0] = 0, v[N - 1] = 1;
  advect(8, N, out, u, v);
  report(0, out, 9 * N * sizeof *out);
  advect(8, N, out, out + 8 * N - 3, v);
  report(0, out, 9 * N * sizeof *out);
  in_place(9, N, out);
  report(0, out, 9 * N * sizeof *out);
}

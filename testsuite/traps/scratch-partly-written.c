// A scratch array is private to an iteration only as far as that iteration writes it. Beyond that,
// each iteration reads what the ones before it left.
#include "../workloads/workload.h"

enum { N = 200 };

__attribute__((noipa)) void sweep(int n, int written, int used, double *out, double *work,
                                  const double *in) {
  for (int i = 0; i < n; i++) {
    for (int k = 0; k < written; k++)
      work[k] = in[i * N + k];
    for (int k = 0; k < used; k++)
      work[k] += 0.5 * in[k * N + i];
    for (int k = 0; k < used; k++)
      out[i * N + k] = work[k];
  }
}

int main(void) {
  double *in = random_doubles(N * N), *out = random_doubles(N * N), *work = random_doubles(N);
  static const int lengths[][2] = {{N, N}, {N / 2, N}, {N, N / 2}, {0, N}};
  for (int t = 0; t < 4; t++) {
    sweep(N, lengths[t][0], lengths[t][1], out, work, in);
    report(0, out, N * N * sizeof *out);
    report(0, work, N * sizeof *work);
  }
}

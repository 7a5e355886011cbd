// A value that is rounded to float and widened again must lose its low bits, in vectors too, and
// arithmetic on bytes must not lose the carries that int gives it.
#include "../workloads/workload.h"

enum { N = 301 };

__attribute__((noipa)) void through_float(int n, double *y, const double *x) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      y[j * n + i] -= (float)x[j * n + i];
}

static const int weights[3][3] = {{-1, 0, 1}, {-2, 0, 200}, {-1, 7, 1}};

__attribute__((noipa)) void filter(int n, unsigned char *out, const unsigned char *in) {
  for (int y = 1; y < n - 1; y++)
    for (int x = 1; x < n - 1; x++) {
      int sum = 0;
      for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
          sum += weights[dy + 1][dx + 1] * in[(y + dy) * n + x + dx];
      out[y * n + x] = sum < 0 ? 0 : sum > 40000 ? 255 : sum >> 8;
    }
}

__attribute__((noipa)) void doubled(int n, double *restrict out, const double *restrict in) {
#pragma cmic reverse(i); lanes(i)
  for (int i = 0; i < n; i++)
    out[2 * i] = out[2 * i + 1] = in[i];
}

int main(void) {
  double *x = random_doubles(N * N), *y = random_doubles(N * N);
  through_float(N, y, x);
  report(0, y, N * N * sizeof *y);
  doubled(N, y, x);
  report(0, y, N * N * sizeof *y);
  filter(N, (unsigned char *)y, (unsigned char *)x);
  report(0, y, N * N * sizeof *y);
}

// Statements that test their counters fall into pieces, some of them empty at small sizes. Counts
// under a test of data are sums, which wrap around as the source's do.
#include "../workloads/workload.h"

enum { N = 150 };

__attribute__((noipa)) void off_diagonal(int n, double *out, const double *a, const double *x) {
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int j = 0; j < n; j++)
      if (j != i)
        sum += a[i * N + j] / (x[i] - x[j]);
    out[i] = sum;
  }
}

__attribute__((noipa)) void filter(int n, int taps, double *out, const double *in, const double *w) {
  for (int i = 0; i < n + taps - 1; i++) {
    double sum = 0;
    for (int k = 0; k < taps; k++)
      if (i - k >= 0 && i - k < n)
        sum += w[k] * in[i - k];
    out[i] = sum;
  }
}

__attribute__((noipa)) void polynomial(int n, int m, double *out, const double *a, const double *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      out[i + j] += a[i] * b[j];
}

__attribute__((noipa)) void tally(int n, const double *x, const double *y, long *counts) {
  long agree = 0;
  unsigned char others = 0;
  int least = 1000;
  for (int i = 0; i < n; i++)
    for (int j = i + 1; j < n; j++) {
      double sign = (x[i] - x[j]) * (y[i] - y[j]);
      if (sign > 0)
        agree++;
      else if (sign < -0.01)
        others -= 3;
      else if (j - i < least)
        least = j - i;
    }
  counts[0] = agree, counts[1] = others, counts[2] = least;
}

__attribute__((noipa)) void near_and_all(int n, const int *x, int *near, int *total) {
#pragma cmic lanes(j)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      if (x[j] - x[i] < 9)
        near[i]++;
      total[i] += x[j];
    }
}

int main(void) {
  static const int sizes[] = {N, 37, 9, 3, 2, 1, 0};
  double *a = random_doubles(N * N), *x = random_doubles(N), *out = random_doubles(2 * N);
  for (int s = 0; s < 7; s++) {
    static int ints[3][N];
    for (int i = 0; i < N; i++)
      ints[0][i] = next_random() % 50;
    near_and_all(sizes[s], ints[0], ints[1], ints[2]);
    report(0, ints, sizeof ints);
    long counts[3];
    tally(sizes[s], x, a, counts);
    report(0, counts, sizeof counts);
    off_diagonal(sizes[s], out, a, x);
    report(0, out, 2 * N * sizeof *out);
    for (int t = 0; t < 7; t++) {
      filter(sizes[s], sizes[t], out, x, a);
      polynomial(sizes[s], sizes[t], out, x, a);
      report(0, out, 2 * N * sizeof *out);
    }
  }
}

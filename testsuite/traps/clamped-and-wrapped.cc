// Indices that are clamped or wrapped are linear only away from the ends, and in a short row the ends
// meet. std::clamp and std::max hand their results over by reference.
#include "../workloads/workload.h"

#include <algorithm>

enum { N = 200 };

__attribute__((noipa)) void smooth(int rows, int n, int radius, double *out, const double *in) {
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = -radius; k <= radius; k++)
        sum += in[i * N + std::clamp(j + k, 0, n - 1)];
      out[i * N + j] = std::max(sum * 0.1, out[i * N + j]);
    }
}

__attribute__((noipa)) void ring(int rows, int n, double *out, const double *in) {
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < n; j++) {
      double sum = in[i * N + (j + n - 1) % n] - in[i * N + (j + 1) % n];
      if (j > 1)
        sum += in[i * N + j - 2];
      out[i * N + j] += j == n - 1 ? -sum : sum;
    }
}

__attribute__((noipa)) void correlate(size_t n, double *out, const double *a, const double *b) {
  for (size_t i = 0; i < n; i++) {
    double sum = 0;
    for (size_t j = 0; j < n; j++)
      sum += a[j] * b[(i + j) % n];
    out[i] = sum;
  }
}

__attribute__((noipa)) void lag(int n, int shift, double *out, const double *in) {
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int j = 0; j < n; j++) {
      int at = i - j + shift;
      sum += in[at > n - 1 ? n - 1 : at] + in[at % 50];
    }
    out[i] = sum;
  }
}

int main() {
  double *in = random_doubles(N * N), *out = random_doubles(N * N);
  for (int n : {int{N}, 37, 9, 3, 2, 1, 0}) {
    for (int radius : {0, 1, 4, 50})
      smooth(N, n, radius, out, in);
    ring(N, n, out, in);
    for (int gap : {n, n - 1, 0, -1, 1 - n, -n}) {
      correlate(n, out + 3 * N + gap, in, out + 3 * N);
      lag(n, gap, out + 9 * N + gap, out + 9 * N);
    }
    report(0, out, N * N * sizeof *out);
  }
}

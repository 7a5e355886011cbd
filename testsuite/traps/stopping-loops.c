// Loops that data ends. Lanes that have stopped must neither trap, nor read on, nor keep the others
// waiting, and must keep the values that they had.
// cflags: -lm
#define _GNU_SOURCE
#include "../workloads/workload.h"

#include <fenv.h>
#include <limits.h>
#include <sys/mman.h>

enum { N = 203, PAGE = 4096 };

__attribute__((noipa)) void escape(int n, int most, const double *start, int *turns, double *last) {
  for (int i = 0; i < n; i++) {
    double x = start[i];
    int turn = 0;
    while (x < 1e100 && turn < most) {
      x = x * x + 1.5;
      turn++;
    }
    turns[i] = turn;
    last[i] = x;
  }
}

static double square_root(double a) {
  double x = 1 + a;
  while (x * x - a > 1e-9 * a)
    x = (x + a / x) / 2;
  return x;
}

// For a negative number the inner loop would never end.
__attribute__((noipa)) void roots(int n, const double *a, double *root) {
  for (int i = 0; i < n; i++)
    if (a[i] > 0) {
      double x = 1 + a[i];
      do
        x = (x + a[i] / x) / 2;
      while (x * x - a[i] > 1e-9 * a[i]);
      root[i] = x;
    }
}

__attribute__((noipa)) void collatz(int n, const unsigned *start, int *steps) {
  for (int i = 0; i < n; i++) {
    unsigned x = start[i];
    int step = 0;
    for (; x != 1 && step < 90; step++)
      x = x & 1 ? 3 * x + 1 : x / 2;
    steps[i] = step;
  }
}

// The table ends at a protected page, long before its bound.
__attribute__((noipa)) void find(int n, int bound, const float *key, const float *table, int *place) {
  for (int i = 0; i < n; i++) {
    int j;
    for (j = 0; j < bound; j++) {
      if (table[j] == key[i]) {
        j = -j;
        break;
      }
      if (table[j] > key[i])
        break;
    }
    place[i] = j;
  }
}

__attribute__((noipa)) void two_levels(int n, const int (*a)[8], int *found) {
  for (int i = 0; i < n; i++) {
    int sum = 0;
    for (int j = 0; j < n; j++)
      for (int k = 0; k < 8; k++)
        if ((sum += a[j][k] ^ i) > 20000)
          goto full;
    sum = -sum;
  full:
    found[i] = sum;
  }
}

int main(void) {
  static double a[N], out[N];
  static float key[N];
  static int counts[N], rows[N][8];
  static unsigned start[N];
  char *pages = mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages + PAGE, PAGE, PROT_NONE);
  float *table = (float *)(pages + PAGE) - 50;
  for (int j = 0; j < 50; j++)
    table[j] = j < 49 ? 2 * j : 1000;
  for (int i = 0; i < N; i++) {
    a[i] = (next_unit() - 0.3) * (i % 3 ? 1 : 1e40);
    key[i] = next_random() % 120;
    start[i] = 1 + next_random() % 1000;
    for (int k = 0; k < 8; k++)
      rows[i][k] = next_random() % 30;
  }
  feenableexcept(FE_INVALID | FE_OVERFLOW | FE_DIVBYZERO);
  for (int most = 0; most <= 2; most++) {
    escape(N, most < 2 ? 5 * most : INT_MAX, a, counts, out);
    report(0, counts, sizeof counts);
    report(0, out, sizeof out);
  }
  roots(N, a, out);
  for (int i = 0; i < N; i++)
    out[i] += a[i] > 0 ? square_root(a[i]) : 0;
  report(0, out, sizeof out);
  collatz(N, start, counts);
  report(0, counts, sizeof counts);
  for (int bound = 20; bound < 2000; bound *= 10) {
    find(N, bound, key, table, counts);
    report(0, counts, sizeof counts);
  }
  for (int n = 20; n <= N; n += N - 20) {
    two_levels(n, rows, counts);
    report(0, counts, sizeof counts);
  }
}

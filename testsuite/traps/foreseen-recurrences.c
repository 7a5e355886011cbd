// Lanes of an integer recurrence are foreseen by rules that overflow and truncation break.
#include "../workloads/workload.h"

#include <limits.h>

enum { N = 120 };

static int least(int a, int b, int c) { return a < b ? (a < c ? a : c) : (b < c ? b : c); }

__attribute__((noipa)) void one_row(int n, int gap, int *row, const uint8_t *s, const uint8_t *t) {
#pragma cmic lanes(j)
  for (int i = 1; i < n; i++) {
    int diagonal = row[0];
    for (int j = 1; j < n; j++) {
      int above = row[j];
      row[j] = least(above, row[j - 1] + gap, diagonal - (s[i] == t[j]));
      diagonal = above;
    }
  }
}

__attribute__((noipa)) int align(int n, short score[N][N], const uint8_t *s, const uint8_t *t) {
  int best = 0, where = 0;
#pragma cmic lanes(j)
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++) {
      int h = score[i - 1][j - 1] + (s[i] == t[j] ? 9000 : -700);
      if (score[i][j - 1] - 3 > h)
        h = score[i][j - 1] - 3;
      score[i][j] = (short)h;
      if (h > best)
        best = h, where = i * N + j;
    }
  return best + where;
}

__attribute__((noipa)) void runs(int n, unsigned length[N][N], const uint8_t *s, const uint8_t *t) {
#pragma cmic lanes(j)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      if (s[i] == t[j] || j == 0)
        length[i][j] = length[i][j] * 0x10000001U;
      else
        length[i][j] = length[i][j - 1] + t[j] * 0x7000000U;
}

__attribute__((noipa)) long gains(int n, long *best, const int *x, double *step, const double *y) {
  long sum = 0;
  double previous = 1;
#pragma cmic lanes(j)
  for (int j = 0; j < n; j++) {
    sum = sum < 0 ? x[j] : sum + x[j];
    best[j] = sum;
    step[j] = y[j] - previous;
    previous = y[j];
  }
  return sum;
}

// The row above is read at a distance that data gives. A negative one reaches into the row itself.
__attribute__((noipa)) void knapsack(int n, int best[N][N], const int *weight) {
  for (int i = 1; i < n; i++)
    for (int j = 0; j < N; j++) {
      best[i][j] = best[i - 1][j];
      if (weight[i] <= j && ((int *)best)[(i - 1) * N + j - weight[i]] + i > best[i][j])
        best[i][j] = ((int *)best)[(i - 1) * N + j - weight[i]] + i;
    }
}

int main(void) {
  static const int sizes[] = {N, 41, 9, 2, 0};
  static int row[N], x[N * N];
  static short score[N][N];
  static unsigned length[N][N];
  static long best[N * N];
  static uint8_t s[N], t[N];
  double *y = random_doubles(N * N), *step = random_doubles(N * N);
  for (int j = 0; j < N * N; j++) {
    x[j] = (int)(next_random() % 2001) - 1000;
    s[j % N] = next_random() % 4, t[j % N] = next_random() % 4;
    length[j / N][j % N] = (unsigned)next_random();
  }
  for (int k = 0; k < 5; k++) {
    int n = sizes[k];
    for (int far = 0; far < 2; far++) {
      for (int j = 0; j < N; j++)
        row[j] = far && j % 13 > 1 ? INT_MIN + 200 + j : x[j];
      one_row(n, far ? 1000 : 1, row, s, t);
      report(0, row, sizeof row);
    }
    long results[] = {align(n, score, s, t), gains(n * n, best, x, step, y)};
    runs(n, length, s, t);
    static int table[N][N], weight[N];
    for (int i = 0; i < N; i++)
      weight[i] = i % 9 ? x[i] % 20 + 20 : 2 - N;
    knapsack(n, table, weight);
    report(0, table, sizeof table);
    report(0, results, sizeof results);
    report(0, score, sizeof score);
    report(0, length, sizeof length);
    report(0, best, sizeof best);
    report(0, step, N * N * sizeof *step);
  }
}

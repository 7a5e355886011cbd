// Running extremes keep the first of equal values, the sign of a zero and their way with NaNs. A
// table's first row is protected, and only a branch keeps the loops from reading it.
// cflags: -lm
#define _GNU_SOURCE
#include "../workloads/workload.h"

#include <math.h>
#include <sys/mman.h>

enum { N = 1024, ROWS = 40 };

__attribute__((noipa)) void extremes(int n, const float *a, float *values, int *places) {
  float low = a[0], high = a[0];
  int first = 0, last = 0;
  for (int i = 1; i < n; i++) {
    if (a[i] < low) {
      low = a[i];
      first = i;
    }
    if (a[i] >= high) {
      high = a[i];
      last = i;
    }
  }
  values[0] = low, values[1] = high;
  places[0] = first, places[1] = last;
}

__attribute__((noipa)) float farthest(int n, const float *a, const float *b) {
  float most = NAN;
  for (int i = 0; i < n; i++)
    most = fmaxf(most, fabsf(a[i] - b[i]));
  return most;
}

__attribute__((noipa)) int pivot(int n, const float *a) {
  int best = 0;
  for (int i = 1; i < n; i++)
    if (fabsf(a[i]) > fabsf(a[best]))
      best = i;
  return best;
}

__attribute__((noipa)) void chains(int rows, int n, int (*length)[N], const char (*linked)[N]) {
  for (int i = 1; i < rows; i++)
    for (int j = 1; j < n; j++)
      length[i][j] = linked[i][j] ? length[i - 1][j - 1] + 1 : j % 3;
}

__attribute__((noipa)) void colours(int rows, int n, int shift, int (*u)[N]) {
  for (int colour = 0; colour < 2; colour++)
    for (int i = 2; i < rows - 1; i++)
      for (int j = 1; j < n - 1; j++)
        if ((i + j + shift) % 2 == colour)
          u[i][j] = (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]) / 3 % 1000;
}

int main(void) {
  static float a[N], b[N], values[3];
  static char linked[ROWS][N];
  int places[3];
  for (int kind = 0; kind < 5; kind++) {
    for (int i = 0; i < N; i++) {
      float zero = next_random() % 2 ? 0.0f : -0.0f;
      float kinds[] = {next_unit(), i, -i, zero, i % 97 == 50 ? NAN : next_random() % 9};
      a[i] = kinds[kind];
      b[i] = i < 20 ? NAN : next_unit();
    }
    extremes(N - kind, a, values, places);
    values[2] = farthest(N - kind, a, b);
    places[2] = pivot(N - kind, a);
    report(0, values, sizeof values);
    report(0, places, sizeof places);
  }
  int(*table)[N] =
      mmap(NULL, ROWS * sizeof *table, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(table, sizeof *table, PROT_NONE);
  for (int i = 2; i < ROWS; i++)
    for (int j = 0; j < N; j++)
      linked[i][j] = next_random() % 4;
  chains(ROWS, N - 3, table, linked);
  report(0, table + 1, (ROWS - 1) * sizeof *table);
  for (int shift = 1; shift > -30; shift -= 29) {
    colours(ROWS, N - 5, shift, table);
    report(0, table + 1, (ROWS - 1) * sizeof *table);
  }
}

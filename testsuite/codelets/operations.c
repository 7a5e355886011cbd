/* Nests that between them use each kind of kernel instruction, and reach their data in every way.
   The arguments say which ones run. */
#include <complex.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 101, M = 67 };

#define NEST __attribute__((noipa)) void
#define EACH_CELL \
  for (int j = 0; j < m; j++) \
    for (int i = 0; i < n; i++)

double a[N][M], b[N][M], c[N][M];
float f[N][M], g[N][M];
int32_t p[N][M], q[N][M];
uint8_t u[N][M];
int16_t h[N][M];
double complex y[N][M], z[N][M];

NEST rounding(int n, int m, float scale) {
  EACH_CELL
    f[i][j] = floorf(g[i][j] * scale) + ceilf(g[i][j]) - truncf(a[i][j]) * rintf(b[i][j]) +
              copysignf(sqrtf(fabsf(g[i][j])), a[i][j]) / (float)round(b[i][j] + 20);
}

NEST integers(int n, int m, int by) {
  EACH_CELL {
    int x = p[i][j], w = abs(x) >> by ^ (u[i][j] << 3 | (~x & 255));
    h[i][j] = (w < q[i][j] ? w : q[i][j]) + (x > h[i][j] ? x : h[i][j]) - x / 7 + x % 5 +
              (1u << (u[i][j] & 7)) + (x == 3) - (int)(b[i][j] * u[i][j]);
  }
}

NEST branches(int n, int m, double limit) {
  EACH_CELL
    if (a[i][j] <= limit && p[i][j] != 0)
      c[i][j] = -b[i][j] / p[i][j] - a[i][j] * b[i][j];
    else if (u[i][j] < 40)
      f[i][j] = exp(g[i][j]) + INFINITY * (u[i][j] == 1 ? 1 : -1);
}

NEST products(int n, int m) {
  EACH_CELL
    z[i][j] = y[i][j] * y[n - 1 - i][j] + a[i][j];
}

struct grid {
  int n, m;
  double **rows;
  const int *order;
};

NEST rows(const struct grid *to, const struct grid *from) {
  for (int j = 0; j < to->m; j++)
    for (int i = 0; i < to->n; i++)
      to->rows[i][j] = from->rows[i][j] * 0.5 + b[from->order[i]][j];
}

NEST sums(int n, int m, const int32_t (*x)[M]) {
  long total = 0;
  EACH_CELL
    total += x[i][j] * q[i][j];
  p[0][0] = total % 1000;
}

static struct grid new_grid(void) {
  static int order[N];
  struct grid made = {N, M, malloc(N * sizeof(double *)), order};
  for (int i = 0; i < N; i++) {
    order[i] = i * 37 % N;
    made.rows[i] = calloc(M + i, sizeof(double));
    made.rows[i][i % M] = i;
  }
  return made;
}

int main(int argc, char **argv) {
  int32_t on_the_stack[N][M];
  struct grid to = new_grid(), from = new_grid();
  for (int i = 0; i < N; i++)
    for (int j = 0; j < M; j++) {
      a[i][j] = drand48() * 20 - 10, b[i][j] = drand48() * 9 - 4, g[i][j] = drand48() * 6 - 3;
      on_the_stack[i][j] = p[i][j] = rand() % 600 - 300, q[i][j] = rand() % 999, u[i][j] = rand();
      y[i][j] = a[i][j] + I * b[i][j];
    }
  for (int which = 1; which < argc; which++)
    for (int repeat = 0; repeat < 20; repeat++)
      switch (argv[which][0]) {
      case 'r': argv[which][2] == 'u' ? rounding(N, M, 1.7f) : rows(&to, &from); break;
      case 'i': integers(N, M, 2); break;
      case 'b': branches(N, M, 0.25); break;
      case 'p': products(N, M); break;
      case 's': sums(N, M, on_the_stack);
      }
  puts("done");
}

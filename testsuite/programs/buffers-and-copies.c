// Time loops that copy or hand round their buffers, and memory that lives for one iteration.
#include "everyday.h"

#define STEP(to, from) \
  FOR(i, 1, n - 1) FOR(j, 1, n - 1) to[i * n + j] += .3 * (from[(i - 1) * n + j] + from[i * n + j + 1])

KERNEL copied(int n, size_t bytes, double *a, double *b) {
  FOR(t, 0, 4) {
    STEP(b, a);
    memcpy(a, b, bytes * n * n);
  }
}

KERNEL flat(int n, int m, double *a, double *b) {
  FOR(t, 0, 4) {
    STEP(b, a);
    FOR(i, 0, n * m) a[i] = b[i] * z[i];
  }
}

typedef struct {
  double cells[3][9][16];
} block;

KERNEL assigned(block *a, block *b) {
  FOR(t, 0, 4) {
    FOR(p, 1, 3) FOR(i, 1, 9) FOR(j, 0, 15) b->cells[p][i][j] = a->cells[p - 1][i - 1][j + 1] * 2;
    *a = *b;
  }
}

KERNEL moved(int n, double *to, const double *from) {
  FOR(i, 0, n) {
    memmove(to + i * n, from + i * n, n * sizeof *to);
    FOR(j, 0, n) z[j] += to[i * n + j];
  }
}

KERNEL moved_within(int n) {
  FOR(i, 0, n) {
    memmove(x + 1, x, n * sizeof *x);
    FOR(j, 0, n) z[j] += x[j];
  }
}

KERNEL filled(int n, int byte) {
  FOR(i, 0, n) {
    double row[64] = {0};
    memset(z + i * n, byte, n * sizeof *z);
    FOR(k, 0, n) FOR(j, 0, n) row[j] += x[i * n + k] * y[k * n + j];
    FOR(j, 0, i) z[i * n + j] = row[j];
  }
}

KERNEL rotated(int n, int steps, double *a, double *b, double *c) {
  FOR(t, 0, steps) {
    STEP(c, b);
    STEP(c, a);
    double *oldest = a;
    a = b, b = c, c = oldest;
  }
  b[0] = 5;
}

typedef struct {
  double *now, *next;
  long size, next_size;
} grids;

KERNEL members(int n, int steps, grids *g) {
  FOR(t, 0, steps) {
    STEP(g->next, g->now);
    double *now = g->now;
    long size = g->size;
    g->now = g->next, g->next = now;
    g->size = g->next_size, g->next_size = size;
  }
}

// `watched` may be one of the two.
KERNEL pointers(int n, int steps, double **a, double **b, double **watched) {
  int t = 0;
  do {
    STEP((*b), (*a));
    double *first = *a;
    *a = *b, *b = first;
    z[t] = **watched;
  } while (++t < steps);
}

KERNEL toggled(int n, double (*planes)[N * N]) {
  int now = 1;
  FOR(t, 0, 5) {
    STEP(planes[!now], planes[now]);
    now = 1 - now;
  }
  z[0] = now;
}

KERNEL by_parity(int n, double *a, double *b) {
  FOR(t, 0, 5) {
    double *from = t % 2 ? b : a, *to = t % 2 ? a : b;
    STEP(to, from);
  }
}

KERNEL variable_length(int n) {
  FOR(i, 0, n) {
    double factor[n];
    factor[0] = x[i * n];
    FOR(j, 1, n) factor[j] = x[i * n + j] / (2 + factor[j - 1]);
    for (int j = n - 2; j >= 0; j--)
      z[i * n + j] -= factor[j] * z[i * n + j + 1];
  }
}

// The rows of `square` overlap if `stride` is short.
KERNEL allocated(int n, int stride) {
  FOR(t, 0, 3) {
    double *square = calloc(n * n, sizeof *square);
    if (!square)
      abort();
    FOR(i, 0, n) FOR(j, 0, n) square[i * stride + j] += x[j * n + i];
    FOR(i, 0, n) FOR(j, 0, n) x[i * n + j] -= square[i * stride + j] / 3;
    free(square);
  }
}

KERNEL address_is_seen(int n, double **seen) {
  FOR(i, 0, n) {
    double row[n];
    FOR(j, 0, n) row[j] = x[i * n + j];
    seen[0] = row;
    FOR(j, 0, n) z[i] += seen[i & 1][j];
  }
}

static void run_members(int steps, long next_size) {
  grids g = {x, y, 7, next_size};
  members(N, steps, &g);
  z[0] = g.size + (g.now == x), z[1] = g.next_size + (g.next == x);
}

static void run_pointers(int steps, int second, int watched) {
  double *p[] = {x, y, x + CELLS - 1};
  pointers(N, steps, p, p + second, p + watched);
  z[9] = (p[0] == x) + 2 * (p[1] == x);
}

int main(void) {
  SHOW(copied(N, 8, x, y));
  SHOW(copied(N, 3, x, y));
  SHOW(copied(N, 16, x, y));
  SHOW(flat(N, N, x, y));
  SHOW(flat(N, -1, x, y));
  SHOW(flat(N, N, x, x + 1));
  SHOW(assigned((block *)x, (block *)y));
  SHOW(assigned((block *)x, (block *)x));
  SHOW(moved(N, y, x));
  SHOW(moved(N, x + 2, x));
  SHOW(moved_within(N));
  SHOW(filled(N, 0x13f));
  for (volatile int steps = 0; steps < 6; steps++) {
    SHOW(rotated(N, steps, y, x, z));
    SHOW(run_members(steps, 7));
    SHOW(run_members(steps, 9));
    SHOW(run_pointers(steps, 1, 2));
    SHOW(run_pointers(steps, 0, 2));
    SHOW(run_pointers(steps, 1, 1));
  }
  SHOW(rotated(N, 5, x, y, x + N));
  SHOW(members(N, 0, NULL));
  SHOW(toggled(N, (void *)x));
  SHOW(by_parity(N, y, x));
  SHOW(by_parity(N, x, x + 3));
  SHOW(variable_length(N));
  SHOW(allocated(N, N));
  SHOW(allocated(N, 5));
  SHOW(address_is_seen(N, (double *[]){NULL, y}));
}

// Tests that lead to errors, and bounds and branches in their everyday forms.
#include "everyday.h"

#include <setjmp.h>

static jmp_buf recovery;
static int culprit;

__attribute__((noipa, noreturn)) static void die(int index) {
  culprit = index;
  longjmp(recovery, 1);
}

#define TRY(call) (fill(), culprit = -1, setjmp(recovery) ? (void)0 : call, printf("%d ", culprit), show(#call))

typedef struct {
  int rows, columns;
  double *cells;
} matrix;

static inline double *at(const matrix *m, int i, int j) {
  if (!m || i < 0 || i >= m->rows || j < 0 || j >= m->columns)
    die(100 * i + j);
  return &m->cells[i * m->columns + j];
}

KERNEL checked(int n, const matrix *a, const matrix *b, const matrix *c) {
  double total = 0;
  FOR(i, 0, n) FOR(j, 0, n) {
    double sum = 0;
    FOR(k, 0, n) sum += *at(a, i, k) * *at(b, k, j);
    total += *at(c, i, j) = sum;
  }
  z[CELLS - 1] = total;
}

// The loop's test is made once more than its body runs.
KERNEL check_in_test(int n, int room) {
  FOR(i, 0, n) for (int j = 0; (j > room ? die(j) : (void)0), j < n; j++) z[i * n + j] = x[j * n + i];
}

KERNEL check_of_data(int n) {
  FOR(i, 0, n) {
    if (x[i] > 0.9)
      die(i);
    z[i] += y[i];
  }
}

// The guard must not read through the pointer before it has tested it.
KERNEL null_is_reported(int n, const matrix *m) {
  FOR(i, 0, n) {
    if (!m)
      puts("none");
    else
      z[i] = m->cells[i] + m->rows;
    FOR(j, 0, n) y[j] += i;
  }
}

KERNEL banded(int n, int w) {
  FOR(i, 0, n) {
    int low = i >= w ? i - w : 0, high = i + w >= n ? n - 1 : i + w;
    for (int j = low; j <= high; j++)
      z[i] += x[i * n + j] * y[j];
  }
}

KERNEL convolve(size_t n, size_t m) {
  for (size_t i = 0; i < n + m - 1; i++)
    for (size_t k = i >= m - 1 ? i - (m - 1) : 0; k <= (i < n - 1 ? i : n - 1); k++)
      z[i] += x[k] * y[i - k];
}

// Not a minimum: it jumps.
KERNEL near_minimum(int n, int w) {
  FOR(i, 0, n) FOR(j, 0, i + w >= n ? n - 3 : i + w) z[i] += x[i * n + j];
}

KERNEL two_tests(int n, int from, int size) {
  for (int i = from; i < from + size && i < n; i++)
    for (int jj = 0; jj < n; jj += 8)
      for (int j = jj; j < jj + 8 && j < n; j++)
        FOR(k, 0, n) z[i * n + j] += x[i * n + k] * y[k * n + j];
}

KERNEL previous_corner(int n, int corners) {
  FOR(p, 0, n) for (int i = 0, j = corners - 1; i < corners; j = i++) z[p] += x[p] * (y[i] - 2 * y[j]);
}

KERNEL chains(int n) {
  FOR(length, 2, n + 1) FOR(i, 0, n - length + 1) {
    int j = i + length - 1;
    FOR(k, i, j) {
      double cost = x[i * n + k] * x[(k + 1) * n + j];
      if (cost < x[i * n + j])
        x[i * n + j] = cost, z[i * n + j] = k;
    }
  }
}

KERNEL cases(int n) {
  FOR(i, 0, n) FOR(j, 0, n) switch ((int)(x[i * n + j] * 7)) {
    case 0: z[i * n + j] = y[j * n + i]; break;
    case 1 ... 2: z[i * n + j] *= 2; /* fall through */
    case 5: z[i * n + j] += y[i]; break;
    case 6: continue;
    default: z[i * n + j] = -1;
  }
}

KERNEL pivots(int n) {
  FOR(k, 0, n) {
    if (x[k * n + k] == 0)
      return;
    FOR(i, k + 1, n) {
      x[i * n + k] /= x[k * n + k];
      FOR(j, k + 1, n) x[i * n + j] -= x[i * n + k] * x[k * n + j];
    }
  }
}

KERNEL bits(int n, const uint64_t *words, const unsigned *halves) {
  FOR(i, 0, n) FOR(j, 0, n)
    z[i * n + j] = __builtin_popcountll(words[i] ^ ~words[j]) + __builtin_popcount(halves[i] | halves[j]);
}

int main(void) {
  matrix a = {N, N, x}, b = {N, N, y}, c = {N, N, z}, small = {N, N - 1, y};
  TRY(checked(N, &a, &b, &c));
  TRY(checked(N, &a, &small, &c));
  TRY(checked(N, &a, &b, &small));
  TRY(checked(N, &a, &b, NULL));
  TRY(checked(N + 1, &a, &b, (matrix *)8));
  TRY(checked(0, NULL, NULL, NULL));
  TRY(check_in_test(N, N));
  TRY(check_in_test(N, N - 1));
  TRY(check_of_data(N));
  SHOW(null_is_reported(N, &a));
  SHOW(null_is_reported(2, NULL));
  for (volatile int w = 0; w < 40; w += 13) {
    SHOW(banded(N, w));
    SHOW(convolve(N, w + 1));
    SHOW(near_minimum(N, w / 2));
    SHOW(two_tests(N, 3, w));
    SHOW(previous_corner(N, w));
  }
  SHOW(chains(N));
  SHOW(cases(N));
  SHOW(pivots(N));
  uint64_t words[N];
  unsigned halves[N];
  for (volatile int i = 0; i < N; i++)
    words[i] = (uint64_t)next_random() << 33 ^ next_random(), halves[i] = i ? next_random() : ~0u;
  SHOW(bits(N, words, halves));
}

/* The table of edit distances between all prefixes of two strings. */
#include "bench.h"

#define MIN(a, b) ((a) < (b) ? (a) : (b))

KERNEL void fill_table(const char *s, int m, const char *t, int n, int **d) {
  for (int i = 0; i <= m; i++)
    d[i][0] = i;
  for (int j = 0; j <= n; j++)
    d[0][j] = j;
  for (int i = 1; i <= m; i++)
    for (int j = 1; j <= n; j++) {
      int cost = s[i - 1] == t[j - 1] ? 0 : 1;
      d[i][j] = MIN(MIN(d[i - 1][j] + 1, d[i][j - 1] + 1), d[i - 1][j - 1] + cost);
    }
}

int main(int argc, char **argv) {
  int n = SIZE;
  char *s = (char *)random_bytes(n, 4), *t = (char *)random_bytes(n, 4);
  size_t bytes = sizeof(int[n + 1][n + 1]);
  int *cells = memset(malloc(bytes), 1, bytes), **d = malloc((n + 1) * sizeof *d);
  for (int i = 0; i <= n; i++)
    d[i] = cells + i * (n + 1);
  report(TIMED(fill_table(s, n, t, n, d)), cells, bytes);
}

/* Calls that cmic cannot see into, under tests that may or may not stay the same. */
#include <stdio.h>

enum { N = 37 };
double a[N][N], b[N][N];
int marks[N][N], verbose, level;
struct options {
  int size, quiet;
};

#define NEST(STATEMENTS)                                                                           \
  for (int i = 0; i < n; i++)                                                                      \
    for (int j = 0; j < n; j++) {                                                                  \
      a[j][i] = 0.5 * a[j][i] + b[i][j];                                                           \
      STATEMENTS;                                                                                  \
    }
#define KERNEL __attribute__((noipa)) void

KERNEL global_flag(int n) { NEST(if (verbose) printf("%d %d\n", i, j)); }
KERNEL either_flag(int n, int debug) { NEST(if (debug || level > 2) printf("%a\n", a[j][i])); }
KERNEL flag_and_data(int n) { NEST(if (verbose && a[j][i] > 9) puts("large")); }
KERNEL member_flag(int n, struct options *o) {
  NEST(double x = 1; if (!o->quiet) x = printf("%d\n", j); b[i][j] += x);
}
KERNEL data_only(int n) { NEST(if (a[j][i] > 30) puts("large")); }
KERNEL sets_its_flag(int n) { NEST(if (verbose) puts("set"); verbose = i == 30 && j == 3); }
KERNEL may_set_its_flag(int n, int *flag, int m[N][N]) {
  NEST(if (*flag) puts("set"); m[i][j] = j);
}
KERNEL both_ways(int n) { NEST(if (verbose) puts("yes"); else putchar('.')); }

static __attribute__((noinline)) double checked(double x, int check) {
  if (check)
    printf("%a\n", x);
  return x * x;
}
KERNEL flag_in_callee(int n, int check) { NEST(b[i][j] = checked(0.01 * b[i][j], check)); }
KERNEL counter_in_callee(int n) { NEST(b[i][j] = checked(0.01 * b[i][j], j == 5)); }

KERNEL flag_between_nests(int n, int steps) {
  for (int t = 0; t < steps; t++) {
    NEST();
    if (verbose)
      printf("step %d\n", t);
    NEST(b[i][j] *= 0.5);
  }
}

static void show(void) {
  double sum = 0;
  for (int i = 0; i < N * N; i++) {
    sum = 0.999 * sum + a[i / N][i % N] - b[i / N][i % N];
    b[i / N][i % N] = i % 17;
  }
  printf("%a\n", sum);
}

int main(void) {
  for (int on = 0; on < 2; on++) {
    verbose = on;
    show(), global_flag(N);
    show(), either_flag(N, on);
    level = 3 * on;
    show(), either_flag(N, 0);
    show(), flag_and_data(N);
    show(), member_flag(N, &(struct options){N, !on}), member_flag(0, NULL);
    show(), data_only(N);
    show(), both_ways(N);
    show(), flag_in_callee(N, on);
    show(), counter_in_callee(N);
    show(), flag_between_nests(N, 3);
    marks[20][7] = 0;
    show(), may_set_its_flag(N, on ? &marks[20][7] : &(int){0}, marks);
    show(), sets_its_flag(N);
  }
  show();
}

# shellcheck shell=bash disable=SC2034
# The small project that the tuner's scenarios work on.

EXPECTED=10616832

# Two sources and a Makefile that uses COMPILER and ignores CFLAGS. The program prints EXPECTED.
project() {
  cat >multiply.c <<'END'
__attribute__((noipa)) void multiply(int n, double c[n][n], double a[n][n], double b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
}
END
  cat >main.c <<'END'
#include <stdio.h>
enum { N = 192 };
void multiply(int n, double c[n][n], double a[n][n], double b[n][n]);
double a[N][N], b[N][N], c[N][N];
int main(void) {
  double sum = 0;
  for (int i = 0; i < N * N; i++)
    a[i / N][i % N] = i % 4, b[i / N][i % N] = i % 2;
  multiply(N, c, a, b);
  multiply(N, c, a, b);
  for (int i = 0; i < N * N; i++)
    sum += c[i / N][i % N];
  printf("%.0f\n", sum);
}
END
  printf 'app: main.o multiply.o\n\t%s $^ -o $@\n%%.o: %%.c\n\t%s -O2 -c $<\n' \
    "${COMPILER:-$GCC}" "${COMPILER:-$GCC}" >Makefile
}

source_times() {
  find . \( -name '*.c' -o -name Makefile \) -printf '%p %T@\n' | sort
}

assert_not_instrumented() {
  ! grep -rl --exclude-dir=.cmic cmic_attach . || fail 'these files are still instrumented'
}

/* The nests whose times are recorded in samples/. The argument names the one that runs. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NEST __attribute__((noipa)) void

NEST product(int n, double c[n][n], double a[n][n], double b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
}

NEST transpose(int n, double c[n][n], double a[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      c[i][j] += a[j][i];
}

NEST sweep(int n, double c[n][n]) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++)
      c[i][j] = (c[i - 1][j] + c[i][j - 1]) * 0.5;
}

NEST columns(int n, double *y, double a[n][n], const double *x) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      y[j] += a[i][j] * x[i];
}

NEST filter(int n, int taps, double *y, const double *x, const double *h) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < taps; k++)
      y[i] += h[k] * x[i + k];
}

static double data[3][512 * 512];

int main(int argc, char **argv) {
  void *a = data[0], *b = data[1], *c = data[2];
  for (int i = 0; i < 512 * 512; i++)
    data[0][i] = data[1][i] = data[2][i] = 1 + rand() % 7;
  for (int repeat = 0; argc > 1 && repeat < 100; repeat++)
    if (!strcmp(argv[1], "product"))
      product(200, c, a, b);
    else if (!strcmp(argv[1], "transpose"))
      transpose(512, c, a);
    else if (!strcmp(argv[1], "sweep"))
      sweep(400, c);
    else if (!strcmp(argv[1], "columns"))
      columns(512, c, a, b);
    else
      filter(5000, 300, c, a, b);
  printf("%.3g\n", data[2][700]);
}

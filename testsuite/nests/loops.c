/* One nest in each function. The unit tests name the lines, so add new ones at the end. */
#include "loops.h"

void product(int n, double a[n][n], double b[n][n], double c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
}

/* A dependence of distance (1, -1). */
void slant(int n, double a[n][n], double b[n][n], double c[n][n]) {
  for (int i = 1; i < n; i++)
    for (int j = 0; j < n - 1; j++) {
      double above = a[i - 1][j + 1];
      a[i][j] = above * 0.5 + b[i][j];
    }
}

/* The second loop reads one cell ahead of the first. */
void ahead(int n, double a[n][n], double b[n][n], double c[n][n]) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++)
      a[i][j] = b[i][j] * 3;
    for (int k = 0; k < n - 1; k++)
      c[i][k] = a[i][k + 1] + 1;
  }
}

void dots(int n, double a[n][n], double b[n][n], double c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i][k] * b[k][j];
      c[i][j] = sum;
    }
}

void pair(int n, double a[n][n], double b[n][n], double c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 1; j < n; j++) {
      a[i][j] = b[i][j] * 3;
      c[i][j] = c[i][j - 1] * 0.5 + b[i][j];
    }
}

/* Each store feeds the other. */
void cycle(int n, double a[n][n], double b[n][n], double c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 1; j < n; j++) {
      a[i][j] = c[i][j - 1] * 0.5;
      c[i][j] = a[i][j - 1] + b[i][j];
    }
}

void scratch(int n, double a[n][n], double b[n][n], double work[n][n]) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++)
      work[0][j] = a[i][j] * 3;
    for (int k = 0; k < n; k++)
      b[i][k] = work[0][n - 1 - k] + 1;
  }
}

/* Here `work` carries values from row to row. */
void running(int n, double a[n][n], double b[n][n], double work[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      work[0][j] += a[i][j];
      b[i][j] = work[0][j];
    }
}

void paths(int n, double a[n][n], double b[n][n], double c[n][n]) {
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) {
        double through = a[i][k] + a[k][j];
        a[i][j] = through < a[i][j] ? through : a[i][j];
      }
}

void taps(int n, double a[n][n], double b[n][n], double c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n - 4; j++)
      for (int k = 0; k < 5; k++)
        c[i][j] += a[i][j + k] * b[0][k];
}

void chain(int n, double a[n][n], double b[n][n], double c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 1; j < n; j++)
      a[i][j] = a[i][j - 1] * 0.5;
}

void tally(int n, int a[n][n], int total[n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      total[i] += a[i][j];
}

void ring(int n, double a[n][n], double b[n][n], double c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      c[i][j] = a[i][j > 0 ? j - 1 : n - 1] + b[i][(j + 1) % n];
}

void diagonal(int n, double a[n][n], double b[n][n], double c[n][n]) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++)
      a[i][j] = b[i][j] > c[i][j] ? a[i - 1][j - 1] + 1 : 0;
}

void rounded(int n, double a[n][n], double b[n][n], double c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i][j] = __builtin_round(b[i][j] * 9);
}

void settle(int n, double a[n][n], double b[n][n], double c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double x = b[i][j];
      for (int k = 0; k < n && x < 9; k++)
        x = x * x + c[i][j];
      a[i][j] = x;
    }
}

void upwind(int n, double a[n][n], double b[n][n], double c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 1; j < n - 1; j++)
      a[i][j] = b[i][c[i][j] < 0 ? j + 1 : j - 1];
}

void cheapest(int n, int a[n][n], int b[n][n], int c[n][n]) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++) {
      a[i][j] = b[i][j] + (a[i][j - 1] < a[i - 1][j] ? a[i][j - 1] : a[i - 1][j]);
      c[i][j] = 3 * a[i][j];
    }
}

// Static arrays with rows of 1,024 bytes. Those named seen_ have a layout that the program can see.
#include <stdio.h>
#include <string.h>

#define FOR(i, n) for (int i = 0; i < (n); i++)
enum { N = 128 };

static double plain[N][N];
static float cube[16][32][2 * N] = {0};
static struct { float parts[3]; int count; } records[N][N / 2];
static double seen_element[N][N], seen_row[N][N], seen_whole[N][N], seen_by_asm[N][N];
static double seen_by_table[N][N], seen_initialised[N][N] = {{1}, {2}};
static double seen_used[N][N] __attribute__((used));
static double seen_aliased[N][N];
extern double alias[N][N] __attribute__((alias("seen_aliased")));
double seen_public[N][N], *table[] = {seen_by_table[0]};

__attribute__((noipa)) static double beyond(const double *row) { return row[N + 1]; }

static double sweep(void) {
  static double inside[N][N];
  double sum = 0;
#pragma omp parallel for
  FOR(i, N) FOR(j, N) inside[j][i] += plain[i][j] + records[i][j / 2].parts[j % 3];
  FOR(i, N) FOR(j, N) sum = sum / 2 + inside[i][j] + cube[i % 16][j % 32][i + j];
  return sum;
}

int main(void) {
  FOR(i, N) FOR(j, N) {
    plain[i][j] = cube[j % 16][i % 32][i + j] = records[i][j / 2].parts[i % 3] = i * 3 + j;
    records[i][j / 2].count++;
    seen_element[i][j] = seen_row[i][j] = seen_whole[i][j] = seen_by_asm[i][j] = i - j * 2;
    seen_by_table[i][j] = seen_used[i][j] = seen_aliased[i][j] = seen_public[i][j] = i - j * 3;
    seen_initialised[i][j] += j;
  }
  __asm__("" : "+m"(seen_by_asm[1][1]));
  double cell;
  memcpy(&cell, (char *)&seen_whole + 8 * (N + 1), 8);
  printf("%a %a %d %zu\n", sweep(), sweep(), records[N - 1][9].count, sizeof plain + sizeof plain[0]);
  printf("%a %a %a %a\n", beyond(&seen_element[2][0]), beyond(seen_row[3]), beyond(table[0]), cell);
  printf("%a %a %a\n", alias[2][3], seen_initialised[1][0], seen_by_asm[2][2]);
}

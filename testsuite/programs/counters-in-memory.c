/* Counters that are global, or whose address is taken. */
#include <stdio.h>
#include <sys/mman.h>

enum { N = 37, PAGE = 4096 };
double a[N][N], b[N][N];
int cells[N][N];
int row, column;

#define KERNEL __attribute__((noipa)) void

KERNEL show(const int *i, const int *j) {
  double sum = 0;
  for (int k = 0; k < N * N; k++)
    sum = 0.999 * sum + a[k / N][k % N] + (b[k / N][k % N] = k % 17);
  printf("%d %d %a\n", *i, *j, sum);
}

KERNEL global(int n, int m) {
  for (row = 0; row < n; row++)
    for (column = 0; column < m; column++)
      a[column][row] += b[row][column];
}

KERNEL passed_on(int n, int m) {
  int i = -1, j = -2;
  show(&i, &j);
  for (i = 0; i < n; i++)
    for (j = 0; j < m; j++)
      a[j][i] += b[i][j];
  show(&i, &j);
}

KERNEL reached_by_pointer(int n, int *p) {
  for (row = 0; row < n; row++)
    for (column = 0; column < n; column++) {
      a[column][row] += 1;
      *p += 1;
    }
}

/* Protecting its page shows a store that the source does not make. */
int guarded __attribute__((section("own_page"), aligned(PAGE))) = 5;
__asm__(".pushsection own_page, \"aw\"\n.subsection 1\n.balign 4096\n.popsection");

KERNEL never_stored(int n) {
  for (int i = 0; i < n; i++)
    for (guarded = 0; guarded < n; guarded++)
      a[guarded][i] += b[i][guarded];
}

int main(void) {
  for (int n = 0; n <= N; n += N)
    for (int m = 0; m <= N; m += N) {
      column = -3;
      global(n, m), show(&row, &column);
      passed_on(n, m);
    }
  reached_by_pointer(N - 1, &column), show(&row, &column);
  never_stored(N), show(&guarded, &guarded);
  printf("%d\n", mprotect(&guarded, PAGE, PROT_READ));
  never_stored(0), show(&guarded, &guarded);
}

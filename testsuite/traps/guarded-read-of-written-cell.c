// A read under a branch has the same address in every turn of the inner loop, and that loop
// writes there when `shift` is 0.
#include "../workloads/workload.h"

enum { N = 60 };

__attribute__((noipa)) void feed(int n, int shift, int (*a)[N], const int (*b)[N], const int *pick) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      int sum = a[i][pick[j]];
      for (int k = 0; k < n; k++) {
        sum += (i < j ? b[k][j] : a[i + shift][j]) & 255;
        a[i][j] = sum % 101;
      }
    }
}

int main(void) {
  static int a[N][N], b[N][N], pick[N];
  for (int shift = 0; shift < 2; shift++) {
    for (int i = 0; i < N; i++) {
      pick[i] = i * 7 % N;
      for (int j = 0; j < N; j++)
        a[i][j] = b[j][i] = (i * 31 + j * 17) % 97;
    }
    feed(N - 1, shift, a, b, pick);
    report(0, a, sizeof a);
  }
}

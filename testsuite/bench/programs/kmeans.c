/* A round of k-means: give each point to its nearest centre, and add up the members. */
#include "bench.h"

#include <float.h>

static float distance2(const float *a, const float *b, int dims) {
  float sum = 0;
  for (int d = 0; d < dims; d++)
    sum += (a[d] - b[d]) * (a[d] - b[d]);
  return sum;
}

KERNEL void assign(int count, int k, int dims, const float *points, const float *centres,
                   int *label, float *sums) {
  for (int i = 0; i < count; i++) {
    float nearest = FLT_MAX;
    int best = 0;
    for (int c = 0; c < k; c++) {
      float d = distance2(&points[i * dims], &centres[c * dims], dims);
      if (d < nearest) {
        nearest = d;
        best = c;
      }
    }
    label[i] = best;
  }
  memset(sums, 0, k * dims * sizeof *sums);
  for (int i = 0; i < count; i++)
    for (int d = 0; d < dims; d++)
      sums[label[i] * dims + d] += points[i * dims + d];
}

int main(int argc, char **argv) {
  int n = SIZE, k = argument(argc, argv, 3, 20), dims = argument(argc, argv, 4, 16);
  float *points = random_floats(n * dims), *centres = random_floats(k * dims);
  float *sums = random_floats(k * dims);
  int *label = (int *)random_floats(n);
  report(TIMED(assign(n, k, dims, points, centres, label, sums)), sums, k * dims * sizeof *sums);
}

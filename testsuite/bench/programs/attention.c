/* One head of causal attention: scores, softmax, and the weighted sum of the values. */
#include "bench.h"

KERNEL void attend(int tokens, int dim, const float *q, const float *k, const float *v,
                   float *scores, float *out) {
  float scale = 1 / sqrtf(dim);
  for (int t = 0; t < tokens; t++) {
    float top = -INFINITY, total = 0;
    for (int s = 0; s <= t; s++) {
      float dot = 0;
      for (int d = 0; d < dim; d++)
        dot += q[t * dim + d] * k[s * dim + d];
      scores[s] = dot * scale;
      if (scores[s] > top)
        top = scores[s];
    }
    for (int s = 0; s <= t; s++) {
      scores[s] = expf(scores[s] - top);
      total += scores[s];
    }
    for (int d = 0; d < dim; d++) {
      float sum = 0;
      for (int s = 0; s <= t; s++)
        sum += scores[s] * v[s * dim + d];
      out[t * dim + d] = sum / total;
    }
  }
}

int main(int argc, char **argv) {
  int n = SIZE, dim = argument(argc, argv, 3, 64);
  float *q = random_floats(n * dim), *k = random_floats(n * dim), *v = random_floats(n * dim);
  float *scores = random_floats(n), *out = random_floats(n * dim);
  report(TIMED(attend(n, dim, q, k, v, scores, out)), out, n * dim * sizeof *out);
}

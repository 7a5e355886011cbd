/* Runs a batch through a small neural network, and prints a checksum and the time taken. */
#include "layers.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { BATCH = 400, WIDTH = 640, LAYERS = 6 };

static float *random_floats(int count) {
  float *values = malloc(count * sizeof *values);
  if (!values)
    abort();
  for (int i = 0; i < count; i++)
    values[i] = (rand() % 2001 - 1000) / 1e4f;
  return values;
}

int main(void) {
  float *values[2] = {random_floats(BATCH * WIDTH), random_floats(BATCH * WIDTH)};
  float *weights = random_floats(LAYERS * WIDTH * WIDTH), *bias = random_floats(LAYERS * WIDTH);

  clock_t start = clock();
  for (int layer = 0; layer < LAYERS; layer++)
    dense_layer(BATCH, WIDTH, values[(layer + 1) % 2], values[layer % 2],
                weights + layer * WIDTH * WIDTH, bias + layer * WIDTH);
  fprintf(stderr, "seconds %.6f\n", (double)(clock() - start) / CLOCKS_PER_SEC);

  double sum = 0;
  for (int i = 0; i < BATCH * WIDTH; i++)
    sum += values[LAYERS % 2][i];
  printf("checksum %.17g\n", sum);
  return 0;
}

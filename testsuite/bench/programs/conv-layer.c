/* A convolutional layer of a neural network, channels first, with a bias and a rectifier. */
#include "bench.h"

struct layer {
  int inputs, outputs, kernel;
  float *weights, *bias;
};

KERNEL void forward(const struct layer *l, int height, int width, const float *in, float *out) {
  int oh = height - l->kernel + 1, ow = width - l->kernel + 1;
  for (int o = 0; o < l->outputs; o++)
    for (int y = 0; y < oh; y++)
      for (int x = 0; x < ow; x++) {
        float sum = l->bias[o];
        for (int c = 0; c < l->inputs; c++)
          for (int ky = 0; ky < l->kernel; ky++)
            for (int kx = 0; kx < l->kernel; kx++)
              sum += l->weights[((o * l->inputs + c) * l->kernel + ky) * l->kernel + kx] *
                     in[(c * height + y + ky) * width + x + kx];
        out[(o * oh + y) * ow + x] = sum > 0 ? sum : 0;
      }
}

int main(int argc, char **argv) {
  int n = SIZE, channels = argument(argc, argv, 3, 16), count = channels * (n - 2) * (n - 2);
  struct layer l = {channels, channels, 3, random_floats(channels * channels * 9),
                    random_floats(channels)};
  for (int i = 0; i < channels * channels * 9; i++)
    l.weights[i] -= 0.5f;
  float *in = random_floats(channels * n * n), *out = random_floats(count);
  report(TIMED(forward(&l, n, n, in, out)), out, count * sizeof *out);
}

/* Edge strength of a grey image, with 3x3 masks. */
#include "bench.h"

struct image {
  int width, height, stride;
  uint8_t *pixels;
};

KERNEL void sobel(const struct image *in, struct image *out) {
  static const int horizontal[3][3] = {{-1, 0, 1}, {-2, 0, 2}, {-1, 0, 1}};
  static const int vertical[3][3] = {{-1, -2, -1}, {0, 0, 0}, {1, 2, 1}};
  for (int y = 1; y < in->height - 1; y++)
    for (int x = 1; x < in->width - 1; x++) {
      int gx = 0, gy = 0;
      for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) {
          int pixel = in->pixels[(y + dy) * in->stride + x + dx];
          gx += horizontal[dy + 1][dx + 1] * pixel;
          gy += vertical[dy + 1][dx + 1] * pixel;
        }
      int strength = abs(gx) + abs(gy);
      out->pixels[y * out->stride + x] = strength > 255 ? 255 : strength;
    }
}

int main(int argc, char **argv) {
  int n = SIZE;
  struct image in = {n, n, n, random_bytes(n * n, 100)}, out = {n, n, n, random_bytes(n * n, 1)};
  report(TIMED(sobel(&in, &out)), out.pixels, n * n);
}

/* Motion search: for each 8x8 block, the nearby block of the last frame that differs least. */
#include "bench.h"

#include <limits.h>

enum { BLOCK = 8 };

KERNEL void search(int width, int height, int range, const uint8_t *frame, const uint8_t *last,
                   int *motion) {
  for (int by = range; by + BLOCK + range <= height; by += BLOCK)
    for (int bx = range; bx + BLOCK + range <= width; bx += BLOCK) {
      int least = INT_MAX, best = 0;
      for (int dy = -range; dy <= range; dy++)
        for (int dx = -range; dx <= range; dx++) {
          int sad = 0;
          for (int y = 0; y < BLOCK; y++)
            for (int x = 0; x < BLOCK; x++)
              sad +=
                  abs(frame[(by + y) * width + bx + x] - last[(by + dy + y) * width + bx + dx + x]);
          if (sad < least) {
            least = sad;
            best = dy * 256 + dx;
          }
        }
      motion[by / BLOCK * (width / BLOCK) + bx / BLOCK] = best;
    }
}

int main(int argc, char **argv) {
  int n = SIZE, range = argument(argc, argv, 3, 7), blocks = n / BLOCK * (n / BLOCK);
  uint8_t *frame = random_bytes(n * n, 256), *last = random_bytes(n * n, 256);
  int *motion = calloc(blocks, sizeof *motion);
  report(TIMED(search(n, n, range, frame, last, motion)), motion, blocks * sizeof *motion);
}

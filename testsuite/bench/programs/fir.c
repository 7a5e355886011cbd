/* A fixed-point FIR filter over 16-bit samples, walked with pointers. */
#include "bench.h"

KERNEL void filter(const int16_t *in, int16_t *out, size_t length, const int16_t *taps,
                   size_t tap_count) {
  for (size_t n = 0; n < length; n++) {
    const int16_t *sample = &in[tap_count - 1 + n], *tap = taps;
    int32_t sum = 1 << 14;
    for (size_t k = 0; k < tap_count; k++)
      sum += *tap++ * *sample--;
    if (sum > 0x3fffffff)
      sum = 0x3fffffff;
    else if (sum < -0x40000000)
      sum = -0x40000000;
    out[n] = (int16_t)(sum >> 15);
  }
}

int main(int argc, char **argv) {
  size_t n = SIZE, count = argument(argc, argv, 3, 31);
  int16_t *in = (int16_t *)random_bytes(2 * (n + count), 256);
  int16_t *out = (int16_t *)random_bytes(2 * n, 1), *taps = malloc(count * sizeof *taps);
  for (size_t k = 0; k < count; k++)
    taps[k] = next_random() % 1000 - 400;
  report(TIMED(filter(in, out, n, taps, count)), out, n * sizeof *out);
}

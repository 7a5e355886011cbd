/* MinHash signatures: for each document, the least value of its words under each hash. */
#include "bench.h"

static inline uint32_t mix(uint32_t x) {
  x = (x ^ x >> 16) * 0x45d9f3bu;
  return x ^ x >> 15;
}

KERNEL void sign(int documents, int words, int hashes, const uint32_t *text, const uint32_t *salt,
                 uint32_t *signature) {
  for (int d = 0; d < documents; d++) {
    for (int h = 0; h < hashes; h++)
      signature[d * hashes + h] = UINT32_MAX;
    for (int w = 0; w < words; w++)
      for (int h = 0; h < hashes; h++) {
        uint32_t value = mix(text[d * words + w] ^ salt[h]);
        if (value < signature[d * hashes + h])
          signature[d * hashes + h] = value;
      }
  }
}

int main(int argc, char **argv) {
  int n = SIZE, words = argument(argc, argv, 3, 200), hashes = argument(argc, argv, 4, 64);
  uint32_t *text = (uint32_t *)random_bytes(4 * n * words, 256);
  uint32_t *salt = (uint32_t *)random_bytes(4 * hashes, 256);
  uint32_t *signature = (uint32_t *)random_bytes(4 * n * hashes, 1);
  report(TIMED(sign(n, words, hashes, text, salt, signature)), signature, 4 * n * hashes);
}

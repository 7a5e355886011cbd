// Three arrays, and a line with their hash after each call.
#include "../workloads/workload.h"

#include <string.h>

#define KERNEL __attribute__((noipa)) void
#define FOR(i, from, to) for (int i = (from); i < (to); i++)
#define SHOW(call) (fill(), call, show(#call))

enum { N = 23, CELLS = 4 * N * N };
static double x[CELLS], y[CELLS], z[CELLS];

static void fill(void) {
  for (volatile int i = 0; i < CELLS; i++)
    x[i] = next_unit(), y[i] = next_unit(), z[i] = next_unit();
}

static void show(const char *call) {
  uint64_t hash = 0, bits[3];
  for (volatile int i = 0; i < CELLS; i++) {
    memcpy(bits, x + i, 8), memcpy(bits + 1, y + i, 8), memcpy(bits + 2, z + i, 8);
    hash = (hash ^ hash >> 31 ^ (bits[0] + 3 * bits[1] + 7 * bits[2])) * 1099511628211u;
  }
  printf("%016llx %s\n", (unsigned long long)hash, call);
}

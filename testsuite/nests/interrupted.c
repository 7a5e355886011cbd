/* Runs the product in a signal handler, from the middle of another product: the outer one faults on
   a protected page of its result. The handler's own product is interrupted in the same way. */
#include "squares.h"

#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum { DEPTH = 3, N = 101 };
static squares *levels[DEPTH];
static unsigned long hashes[DEPTH];
static volatile int depth;

static void protect(int level, int access) {
  unsigned long page = getpagesize();
  mprotect((void *)((unsigned long)&levels[level]->cells[2][N * N / 2] / page * page), page, access);
}

static void trapped_product(int n, double a[n][n], double b[n][n], double c[n][n]) {
  if (depth < DEPTH - 1)
    protect(depth, PROT_NONE);
  product(n, a, b, c);
}

static void run_level(int level) {
  hashes[level] = run_on_squares(trapped_product, N - level, levels[level]);
}

static void handle(int signal) {
  int interrupted = depth++;
  run_level(interrupted + 1);
  protect(interrupted, PROT_READ | PROT_WRITE);
}

int main(void) {
  for (int level = 0; level < DEPTH; level++)
    levels[level] =
        mmap(0, sizeof(squares), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  sigaction(SIGSEGV, &(struct sigaction){.sa_handler = handle, .sa_flags = SA_NODEFER}, 0);
  for (int round = 0; round < 2; round++) {
    depth = 0;
    run_level(0);
    printf("depth %d: %lx %lx %lx\n", depth, hashes[0], hashes[1], hashes[2]);
  }
}

/* Runs the product while no memory can be mapped, and again once it can. */
#include "squares.h"

#include <errno.h>
#include <stdio.h>
#include <sys/resource.h>

static void run_with_limit(rlim_t bytes) {
  static squares s;
  struct rlimit usual;
  getrlimit(RLIMIT_AS, &usual);
  setrlimit(RLIMIT_AS, &(struct rlimit){bytes < usual.rlim_cur ? bytes : usual.rlim_cur, usual.rlim_max});
  errno = EDOM;
  unsigned long hash = run_on_squares(product, 101, &s);
  int after = errno;
  setrlimit(RLIMIT_AS, &usual);
  printf("%lx, errno %s\n", hash, after == EDOM ? "kept" : "changed");
}

int main(void) {
  run_with_limit(0);
  run_with_limit(RLIM_INFINITY);
}

#include "tuner/codelet/runner.h"

#include <dlfcn.h>
#include <glib.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/personality.h>
#include <sys/resource.h>
#include <unistd.h>

#define MOVES_VARIABLE "CMIC_RUNNER_MOVES"

enum { MOST_MOVES = 8 };

static char **arguments;
static bool refused;

void runner_fail(const char *format, ...) {
  va_list rest;
  va_start(rest, format);
  vdprintf(STDERR_FILENO, format, rest);
  va_end(rest);
  dprintf(STDERR_FILENO, "\n");
  _exit(EXIT_FAILURE);
}

void runner_move(void) {
  const char *moves = getenv(MOVES_VARIABLE) ?: "";
  if (strlen(moves) >= MOST_MOVES)
    runner_fail("its addresses are in use in every new process; capturing needs "
                "kernel.randomize_va_space");
  setenv(MOVES_VARIABLE, g_strconcat(moves, "+", NULL), true);
  personality(personality(0xffffffff) & ~ADDR_NO_RANDOMIZE);
  execv("/proc/self/exe", arguments);
  runner_fail("the runner cannot start again: %m");
}

json_t *runner_read_order(const char *path) {
  json_error_t error;
  json_t *order = json_load_file(path, 0, &error);
  if (!order)
    runner_fail("%s", error.text);
  return order;
}

const char *runner_path(arena *a, const char *order, const char *name) {
  g_autofree char *folder = g_path_get_dirname(order);
  return arena_printf(a, "%s/%s", folder, name);
}

stub_function *runner_find(const char *library, int number) {
  g_autofree char *name = g_strdup_printf(STUB_PREFIX "%d", number);
  void *opened = dlopen(library, RTLD_NOW), *found = opened ? dlsym(opened, name) : NULL;
  if (!found)
    runner_fail("%s", dlerror());
  return (stub_function *)found;
}

const runner_scratch *runner_find_scratch(const char *library) {
  static const runner_scratch none;
  return dlsym(dlopen(library, RTLD_NOW), RUNNER_SCRATCH) ?: (void *)&none;
}

void runner_set_control(G_GNUC_UNUSED uint64_t control) {
#ifdef __SSE__
  __builtin_ia32_ldmxcsr((unsigned)control);
#endif
}

static int refuse(void) {
  refused = true;
  return 0;
}

bool runner_call(stub_function *codelet, const uint64_t *inputs) {
  refused = false;
  codelet(inputs, refuse);
  return !refused;
}

double runner_own_seconds(void) {
  struct timespec t;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t);
  return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}

/* A core dump would hold the user's data. */
int main(int argc, char **argv) {
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
  setrlimit(RLIMIT_CORE, &(struct rlimit){0});
  arguments = argv;
  if (argc > 3 && strcmp(argv[1], "capture") == 0)
    runner_capture(argv[2], argv + 3);
  else if (argc == 3 && strcmp(argv[1], "time") == 0)
    runner_time(argv[2]);
  else
    runner_fail("only cmic-tuner should run this program");
  _exit(fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}

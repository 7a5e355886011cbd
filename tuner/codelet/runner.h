/* The runner: a private program that calls codelets in the memory of a captured call.

   `runner capture PATH CONTROL INPUT...` is started by the runtime (runtime/wish.h). It reads the
   order in PATH.json, which has the nest's `text`, the `library` whose first codelet is the
   untransformed nest, the `work` of the wished call, the `seconds_for_work` in the program, and a
   `limit` on the bytes of all snapshots in that folder. It leaves PATH.snapshot, or says why not.

   `runner time ORDER` times codelets in turns. The order has the most `rounds`, the `seconds` after
   which no round starts but the first three, and `calls`, each with a `snapshot`, a `cache` state
   and `versions`, and whether each call is to be the `first` that touches its scratch memory. A
   version has a `library` and a `number`, and may have other `values` for the call. With a `bar`, a
   time relative to the first version's, versions far over it stop early, and very long calls get
   fewer rounds. It prints RUNNER_ANSWER and one line of JSON: for each version of each call, a list
   of seconds or a string that says what went wrong.

   The files that an order names are in its own folder. */
#ifndef CMIC_TUNER_RUNNER_H
#define CMIC_TUNER_RUNNER_H

#include "base/arena.h"
#include "kernel/stub.h"
#include "tuner/support/json.h"

#include <stdbool.h>

#define RUNNER_PROGRAM "runner"
#define RUNNER_ORDER_SUFFIX ".json"
#define RUNNER_ANSWER "cmic-times: "
#define RUNNER_REFUSED "its guard leaves the call to the original loops"
#define RUNNER_DIFFERS "its results differ from the untransformed nest's"

/* A library's source has this, and is linked with RUNNER_WRAPS. It shows the runner the scratch
   memory that the kernels keep between calls. */
#define RUNNER_SCRATCH "codelets_scratch"
#define RUNNER_WRAPS "-Wl,--wrap=mmap,--wrap=munmap"
#define RUNNER_PRELUDE                                                                             \
  "struct { char *at; long bytes; } " RUNNER_SCRATCH ";\n"                                         \
  "void *__real_mmap(void *, long, int, int, int, long);\n"                                        \
  "int __real_munmap(void *, long);\n"                                                             \
  "void *__wrap_mmap(void *at, long bytes, int access, int flags, int file, long offset) {\n"      \
  "  " RUNNER_SCRATCH ".bytes = bytes;\n"                                                          \
  "  return " RUNNER_SCRATCH ".at = __real_mmap(at, bytes, access, flags, file, offset);\n}\n"     \
  "int __wrap_munmap(void *at, long bytes) {\n"                                                    \
  "  " RUNNER_SCRATCH ".bytes = 0;\n  return __real_munmap(at, bytes);\n}\n"

typedef struct {
  char *at;
  long bytes;
} runner_scratch;

enum { RUNNER_MOST_ROUNDS = 24 };

/* Prints the message and ends the process. */
__attribute__((noreturn, format(printf, 1, 2))) void runner_fail(const char *format, ...);

/* Starts afresh with other addresses for its own code, heap and stack. */
__attribute__((noreturn)) void runner_move(void);

json_t *runner_read_order(const char *path);
const char *runner_path(arena *a, const char *order, const char *name);
stub_function *runner_find(const char *library, int number);
const runner_scratch *runner_find_scratch(const char *library);
void runner_set_control(uint64_t control);

/* Returns false if the guard refused. */
bool runner_call(stub_function *codelet, const uint64_t *inputs);

/* The time that this thread has been running. */
double runner_own_seconds(void);

void runner_capture(const char *path, char **numbers);
void runner_time(const char *path);

#endif

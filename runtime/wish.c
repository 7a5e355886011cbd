#include "runtime/wish.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* A site gives up after so many calls of other sizes, or calls that the runner refuses. */
enum { MOST_MISSES = 200000, MOST_REFUSALS = 16 };
enum { MOST_FOR_A_SITE = 32, LEADING_ARGUMENTS = 4, NUMBER_BYTES = 20 };

static const wish *all;
static size_t count;

static void read_wishes(void) {
  const char *path = secure_getenv(WISH_VARIABLE);
  int file = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
  if (file < 0)
    return;
  struct stat status;
  if (fstat(file, &status) == 0 &&
      (all = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, file, 0)) != MAP_FAILED)
    count = status.st_size / sizeof *all;
  close(file);
}

void wishes_start(wishes *w, const runtime_site *site) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, read_wishes);
  uint64_t hash = count && site->script ? wish_site(site->name, site->about) : 0;
  for (size_t i = 0; hash && i < count; i++) {
    if (all[i].site != hash)
      continue;
    w->first = w->first ?: &all[i];
    if (&all[i] - w->first < MOST_FOR_A_SITE)
      w->open |= 1U << (&all[i] - w->first);
  }
}

static uint64_t float_control(void) {
#ifdef __SSE__
  return __builtin_ia32_stmxcsr();
#else
  return 0;
#endif
}

static pid_t start_runner(const wish *w, const int64_t *arguments, int given, int channel,
                          bool is_taken) {
  char(*numbers)[NUMBER_BYTES] = calloc(given + 1, NUMBER_BYTES), *log = NULL;
  char *argv[LEADING_ARGUMENTS + RUNTIME_MOST_VALUES + 1] = {(char *)w->runner, "capture",
                                                             (char *)w->path};
  pid_t runner = -1;
  if (numbers && asprintf(&log, "%s" WISH_LOG_SUFFIX, w->path) >= 0) {
    for (int i = 0; i <= given; i++) {
      snprintf(numbers[i], NUMBER_BYTES, "%" PRIx64,
               i ? (uint64_t)arguments[i - 1] : float_control());
      argv[LEADING_ARGUMENTS - 1 + i] = numbers[i];
    }
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, channel, STDIN_FILENO);
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, log,
                                     O_WRONLY | O_CREAT | (is_taken ? O_TRUNC : O_EXCL), 0600);
    if (posix_spawn(&runner, w->runner, &files, NULL, argv, environ) != 0)
      runner = -1;
    posix_spawn_file_actions_destroy(&files);
    free(log);
  }
  free(numbers);
  return runner;
}

/* The kernel does the reading, so a bad address is an error and not a fault. */
static bool send_piece(int channel, wish_piece piece) {
  while (piece.bytes) {
    ssize_t sent = send(channel, (const void *)piece.address, piece.bytes, MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR)
      return false;
    if (sent > 0)
      piece = (wish_piece){piece.address + sent, piece.bytes - sent};
  }
  return true;
}

/* Returns whether the runner wants another call. */
static bool capture(const wish *w, const int64_t *arguments, int given, bool is_taken) {
  int ends[2], status = 0;
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    return false;
  pid_t runner = start_runner(w, arguments, given, ends[1], is_taken);
  close(ends[1]);
  for (wish_piece piece;
       runner > 0 &&
       TEMP_FAILURE_RETRY(recv(ends[0], &piece, sizeof piece, MSG_WAITALL)) == sizeof piece &&
       piece.bytes && send_piece(ends[0], piece);)
    ;
  shutdown(ends[0], SHUT_RDWR);
  close(ends[0]);
  if (runner > 0)
    TEMP_FAILURE_RETRY(waitpid(runner, &status, 0));
  return WIFEXITED(status) && WEXITSTATUS(status) == WISH_AGAIN;
}

static bool fits(const wish *w, const int64_t *values, int width) {
  for (int i = 0; i < width; i++)
    if (values[i] < w->low[i] || values[i] > w->high[i])
      return false;
  return true;
}

void wishes_offer(wishes *w, const examples *e, const int64_t *arguments, uint64_t ordinal) {
  int saved = errno;
  for (int i = 0; i < MOST_FOR_A_SITE && w->open >> i; i++) {
    if (!(w->open >> i & 1) || ordinal < w->first[i].ordinal)
      continue;
    int64_t values[RUNTIME_MOST_VALUES];
    examples_values(e, arguments, values);
    if (fits(&w->first[i], values, e->width)) {
      w->open &= ~(1U << i);
      if (capture(&w->first[i], arguments, e->given, w->taken >> i & 1) &&
          ++w->refusals < MOST_REFUSALS)
        w->open |= 1U << i;
      w->taken |= 1U << i;
    } else if (++w->misses > MOST_MISSES) {
      w->open = 0;
    }
  }
  errno = saved;
}

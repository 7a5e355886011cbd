/* Each call is timed in a child. If that dies, the version that was running is blamed, and another
   child starts over without it. */
#include "tuner/codelet/runner.h"

#include "tuner/codelet/snapshot.h"
#include "tuner/support/statistics.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FAILURE_BYTES = 120, EXIT_IN_THE_WAY = 3, SURE_ROUNDS = 3, NOBODY = -1 };

/* Short calls are repeated for a turn. Longer ones are timed by the thread's own clock, which stops
   while others have the core but takes a system call to read. */
static const double turn_seconds = 0.002, long_call = 0.0002;

/* A version is stopped at this multiple of the first one's time, plus these seconds. */
static const double limit_factor = 25, limit_slack = 0.2;

/* A version stops early if it is so many times over the bar: after its first turn, and later. */
static const double hopeless = 2.5, unlikely = 1.15;

typedef struct {
  stub_function *codelet;
  const runner_scratch *scratch;
  const json_t *values; /* or NULL for the snapshot's */
  int rounds;
  double seconds[RUNNER_MOST_ROUNDS], least;
  char failure[FAILURE_BYTES];
} runner_version;

/* Shared with the child. */
typedef struct {
  snapshot snapshot;
  cache_state cache;
  int rounds, running, count, is_first;
  double seconds, bar;
  runner_version versions[];
} heat;

static double wall_seconds(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}

static double clock_cost(void) {
  static double least = INFINITY;
  for (int i = 0, tries = isinf(least) ? 100 : 0; i < tries; i++) {
    double start = wall_seconds();
    least = fmin(least, wall_seconds() - start);
  }
  return least;
}

static void set_alarm(double seconds) {
  struct timeval limit = {(time_t)seconds, (suseconds_t)(1e6 * fmod(seconds, 1))};
  setitimer(ITIMER_PROF, &(struct itimerval){.it_value = limit}, NULL);
}

/* The first page says how large the block is. */
static void drop_pages(const runner_scratch *scratch) {
  if (scratch->bytes > getpagesize())
    madvise(scratch->at + getpagesize(), scratch->bytes - getpagesize(), MADV_DONTNEED);
}

/* Not a number if the guard refused. Other values may write anywhere. */
static double time_call(const heat *h, const runner_version *v) {
  const snapshot_header *call = h->snapshot.call;
  uint64_t inputs[RUNTIME_MOST_VALUES];
  long values[RUNTIME_MOST_VALUES];
  memcpy(inputs, call->inputs, sizeof inputs);
  for (int i = 0; v->values && i < call->value_count; i++)
    values[i] = json_integer_value(json_array_get(v->values, i));
  snapshot_restore(&h->snapshot, v->values && !v->rounds);
  call_write(call->places, call->values, values, v->values ? call->value_count : 0, inputs);
  if (h->is_first)
    drop_pages(v->scratch);
  snapshot_evict(&h->snapshot, h->cache);
  bool is_long = v->least > long_call;
  double own = is_long ? runner_own_seconds() : 0, start = wall_seconds();
  bool ran = runner_call(v->codelet, inputs);
  double seconds = fmax(wall_seconds() - start - clock_cost(), 1e-9);
  return !ran ? NAN : is_long ? fmin(seconds, runner_own_seconds() - own) : seconds;
}

/* The slowest calls have been interrupted. */
static double time_turn(const heat *h, const runner_version *v) {
  enum { MOST_CALLS = 1000 };
  double calls[MOST_CALLS], start = wall_seconds();
  int count = 0;
  do
    calls[count++] = time_call(h, v);
  while (v->rounds && count < MOST_CALLS && wall_seconds() - start < turn_seconds);
  return statistics_lower_mean(calls, count);
}

static void take_turn(heat *h, runner_version *v) {
  const runner_version *first = h->versions;
  double expected = v != first && first->rounds ? first->least : h->snapshot.call->seconds;
  h->running = (int)(v - first);
  set_alarm(limit_factor * expected + limit_slack + 1e-8 * h->snapshot.call->size.footprint);
  double seconds = time_turn(h, v);
  set_alarm(0);
  size_t wrong = v->rounds || v->values || isnan(seconds) ? 0 : snapshot_differences(&h->snapshot);
  if (isnan(seconds))
    g_strlcpy(v->failure, RUNNER_REFUSED, sizeof v->failure);
  if (wrong)
    snprintf(v->failure, sizeof v->failure, RUNNER_DIFFERS " in %zu words", wrong);
  if (wrong || v->values)
    snapshot_restore(&h->snapshot, true);
  v->least = fmin(v->least, seconds);
  v->seconds[v->rounds++] = seconds;
}

/* The first turn of a short call mostly shows what it costs to get scratch memory. */
static bool is_behind(const heat *h, const runner_version *v) {
  if (h->bar == 0 || v == h->versions || !v->rounds || (v->rounds == 1 && v->least < 0.005))
    return false;
  double bar = h->bar * h->versions->least;
  for (const runner_version *other = h->versions; other < h->versions + h->count; other++)
    bar = *other->failure ? bar : fmin(bar, other->least);
  return v->least > (v->rounds == 1 ? hopeless : unlikely) * bar;
}

static bool is_running(const heat *h, const runner_version *v, int round) {
  return !*v->failure && v->rounds == round && !is_behind(h, v);
}

/* A search is better served by more points than by repeating very long calls. */
static bool is_out_of_time(const heat *h, int round, double seconds) {
  const double longest_overrun = 4;
  return round >= SURE_ROUNDS ? seconds > h->seconds
                              : h->bar > 0 && seconds > longest_overrun * h->seconds;
}

static void run_rounds(heat *h) {
  double start = wall_seconds();
  for (int round = 0; round < h->rounds; round++) {
    int running = 0;
    for (int i = 1; i < h->count; i++)
      running += is_running(h, &h->versions[i], round);
    if (round >= SURE_ROUNDS - 1 && h->count > 1 && !running)
      return;
    if (round && is_out_of_time(h, round, wall_seconds() - start))
      return;
    for (int turn = 0; turn < h->count; turn++) {
      runner_version *v = &h->versions[(round + turn) % h->count];
      if (is_running(h, v, round))
        take_turn(h, v);
    }
  }
}

static void work_as_child(heat *h, const char *path, const json_t *versions) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  signal(SIGPROF, SIG_DFL);
  if (!snapshot_load(&h->snapshot)) {
    if (errno == EEXIST)
      _exit(EXIT_IN_THE_WAY);
    runner_fail("there is no room for the captured memory: %m");
  }
  arena *a = arena_new();
  for (int i = 0; i < h->count; i++) {
    const json_t *entry = json_array_get(versions, i);
    runner_version *v = &h->versions[i];
    const char *library =
        runner_path(a, path, json_string_value(json_object_get(entry, "library")));
    v->codelet = runner_find(library, (int)json_integer_value(json_object_get(entry, "number")));
    v->scratch = runner_find_scratch(library);
    v->values = json_object_get(entry, "values");
    v->rounds = 0;
    v->least = INFINITY;
  }
  runner_set_control(h->snapshot.call->control);
  run_rounds(h);
  _exit(EXIT_SUCCESS);
}

/* Returns whether the child got through. Signals from outside are no version's fault. */
static bool try_child(heat *h, const char *path, const json_t *versions) {
  h->running = NOBODY;
  pid_t child = fork();
  int status = 0;
  if (child == 0)
    work_as_child(h, path, versions);
  if (child < 0 || waitpid(child, &status, 0) != child)
    runner_fail("cannot start a process: %m");
  if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_IN_THE_WAY)
    runner_move();
  int cause = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  if (status == 0)
    return true;
  if (!cause || h->running == NOBODY || cause == SIGKILL || cause == SIGTERM || cause == SIGINT)
    runner_fail("the timing was cut short%s%s", cause ? ": " : "", cause ? g_strsignal(cause) : "");
  char *failure = h->versions[h->running].failure;
  if (cause == SIGPROF)
    snprintf(failure, FAILURE_BYTES, "its codelet hung or was too slow");
  else
    snprintf(failure, FAILURE_BYTES, "its codelet crashed (%s)", g_strsignal(cause));
  return false;
}

static json_t *answer_for(const runner_version *v) {
  if (*v->failure)
    return json_string(v->failure);
  json_t *times = json_array();
  for (int i = 0; i < v->rounds; i++)
    json_array_append_new(times, json_real(v->seconds[i]));
  return times;
}

static json_t *run_heat(const char *path, json_t *order, json_t *call) {
  json_t *versions = json_object_get(call, "versions"), *answers = json_array();
  size_t bytes = sizeof(heat) + json_array_size(versions) * sizeof(runner_version);
  heat *h = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  const char *name = NULL;
  g_autoptr(GError) error = NULL;
  if (h == MAP_FAILED ||
      json_unpack(order, "{s:i, s:F}", "rounds", &h->rounds, "seconds", &h->seconds) != 0 ||
      json_unpack(call, "{s:s, s:b, s:i, s?F}", "snapshot", &name, "first", &h->is_first, "cache",
                  &h->cache, "bar", &h->bar) != 0)
    runner_fail("the order is from another version of cmic");
  h->count = (int)json_array_size(versions);
  h->rounds = MIN(h->rounds, RUNNER_MOST_ROUNDS);
  arena *a = arena_new();
  if (!snapshot_open(&h->snapshot, runner_path(a, path, name), &error))
    runner_fail("%s", error->message);
  while (!try_child(h, path, versions))
    ;
  for (int i = 0; i < h->count; i++)
    json_array_append_new(answers, answer_for(&h->versions[i]));
  snapshot_close(&h->snapshot);
  arena_free(a);
  munmap(h, bytes);
  return answers;
}

void runner_time(const char *path) {
  json_t *order = runner_read_order(path), *calls = json_object_get(order, "calls");
  json_t *answers = json_array();
  signal(SIGCHLD, SIG_DFL);
  for (size_t i = 0; i < json_array_size(calls); i++)
    json_array_append_new(answers, run_heat(path, order, json_array_get(calls, i)));
  printf(RUNNER_ANSWER "%s\n", json_dumps(answers, JSON_COMPACT));
}

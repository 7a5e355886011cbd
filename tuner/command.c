#include "tuner/command.h"

#include "tuner/budget.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_BYTES_SHOWN = 64 << 10, SHELL_SIGNAL_BASE = 128 };

static const double seconds_to_obey = 0.5;

typedef enum { ENDED, TIMED_OUT, INTERRUPTED } outcome;

typedef struct {
  GPid id;
  int status;
  struct rusage resources;
} child;

static sigset_t awaited;

void command_catch_interrupts(void) {
  struct sigaction hangup;
  sigaction(SIGHUP, NULL, &hangup);
  sigemptyset(&awaited);
  sigaddset(&awaited, SIGINT);
  sigaddset(&awaited, SIGTERM);
  sigaddset(&awaited, SIGCHLD);
  if (hangup.sa_handler != SIG_IGN) /* as under nohup */
    sigaddset(&awaited, SIGHUP);
  sigset_t blocked = awaited;
  sigaddset(&blocked, SIGPIPE);
  sigprocmask(SIG_BLOCK, &blocked, NULL);
  signal(SIGCHLD, SIG_DFL);
}

/* Waits for a signal, and says whether it is an interrupt. */
static bool interrupted_within(double seconds) {
  seconds = CLAMP(seconds, 0, 3600);
  struct timespec patience = {(time_t)seconds, (long)(1e9 * fmod(seconds, 1))};
  int received = sigtimedwait(&awaited, NULL, &patience);
  return received > 0 && received != SIGCHLD;
}

/* Its own process group lets a command be stopped whole. */
static void prepare_child(G_GNUC_UNUSED void *unused) {
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
}

static int create(const char *path, GError **error) {
  int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (file < 0)
    error_set(error, ERROR_FATAL, "cannot write %s: %s", path, g_strerror(errno));
  return file;
}

static bool start(const command *c, child *process, GError **error) {
  char *argv[] = {"/bin/sh", "-c", (char *)c->text, NULL};
  int output = create(c->output, error);
  if (output < 0)
    return false;
  int errors = c->errors ? create(c->errors, error) : output;
  bool started = errors >= 0 && g_spawn_async_with_fds(
                                    NULL, argv, c->environment, G_SPAWN_DO_NOT_REAP_CHILD,
                                    prepare_child, NULL, &process->id, -1, output, errors, error);
  close(output);
  if (errors >= 0 && errors != output)
    close(errors);
  return started;
}

static outcome await(child *process, double seconds) {
  double end = budget_now() + seconds;
  while (wait4(process->id, &process->status, WNOHANG, &process->resources) == 0) {
    if (budget_now() >= end)
      return TIMED_OUT;
    if (interrupted_within(end - budget_now()))
      return INTERRUPTED;
  }
  return ENDED;
}

/* SIGTERM first, so that make and GCC can remove their half-written files. */
static outcome stop(child *process, outcome why) {
  kill(-process->id, SIGTERM);
  outcome answer = await(process, seconds_to_obey);
  kill(-process->id, SIGKILL);
  if (answer != ENDED)
    waitpid(process->id, NULL, 0);
  return answer == INTERRUPTED ? answer : why;
}

static void append_file(GString *text, const char *path) {
  g_autoptr(GMappedFile) file = path ? g_mapped_file_new(path, FALSE, NULL) : NULL;
  size_t size = file ? g_mapped_file_get_length(file) : 0, shown = MIN(size, MOST_BYTES_SHOWN);
  if (!size)
    return;
  const char *bytes = g_mapped_file_get_contents(file) + size - shown;
  g_autofree char *valid = g_utf8_make_valid(bytes, (gssize)shown);
  g_string_append_printf(text, "\n%s%s", shown < size ? "[...]" : "", g_strchomp(valid));
}

static bool blame(const command *c, outcome end, int status, GError **error) {
  g_autoptr(GString) text = g_string_new(NULL);
  int code = WEXITSTATUS(status), fatal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  if (!fatal && code > SHELL_SIGNAL_BASE && code <= SHELL_SIGNAL_BASE + SIGSYS)
    fatal = code - SHELL_SIGNAL_BASE;
  if (end == TIMED_OUT)
    g_string_printf(text, "hung or was too slow, and was stopped after %.1f s", c->limit);
  else if (fatal)
    g_string_printf(text, "crashed (%s)", g_strsignal(fatal));
  else
    g_string_printf(text, "failed with status %d", code);
  g_string_append_printf(text, ": %s", c->text);
  append_file(text, c->output);
  append_file(text, c->errors);
  return error_set(error, ERROR_COMMAND, "the %s %s", c->role, text->str);
}

static double seconds_of(struct timeval t) { return (double)t.tv_sec + 1e-6 * (double)t.tv_usec; }

bool command_run(const command *c, usage *used, GError **error) {
  child process = {0};
  double limit = c->limit > 0 ? c->limit : INFINITY, left = budget_left(), begin = budget_now();
  outcome end = interrupted_within(0) ? INTERRUPTED : TIMED_OUT;
  if (end != INTERRUPTED && left > 0) {
    if (!start(c, &process, error))
      return false;
    end = await(&process, fmin(limit, left));
    if (end != ENDED)
      end = stop(&process, end);
  }
  if (end == INTERRUPTED)
    return error_set(error, ERROR_INTERRUPT, "interrupted");
  if (end == TIMED_OUT && left < limit)
    return error_set(error, ERROR_BUDGET, "the budget ran out during the %s: raise --budget",
                     c->role);
  if (used) {
    used->wall += budget_now() - begin;
    used->cpu += seconds_of(process.resources.ru_utime) + seconds_of(process.resources.ru_stime);
  }
  return (end == ENDED && process.status == 0) || blame(c, end, process.status, error);
}

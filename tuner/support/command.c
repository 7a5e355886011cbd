#include "tuner/support/command.h"

#include "tuner/support/budget.h"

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
  double start, wall;
  bool running, overdue;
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
  process->start = budget_now();
  if (output < 0)
    return false;
  int errors = c->errors ? create(c->errors, error) : output;
  bool started = errors >= 0 && g_spawn_async_with_fds(
                                    NULL, argv, c->environment, G_SPAWN_DO_NOT_REAP_CHILD,
                                    prepare_child, NULL, &process->id, -1, output, errors, error);
  process->running = started;
  close(output);
  if (errors >= 0 && errors != output)
    close(errors);
  return started;
}

static bool has_ended(child *process) {
  if (process->running && wait4(process->id, &process->status, WNOHANG, &process->resources) != 0) {
    process->running = false;
    process->wall = budget_now() - process->start;
  }
  return !process->running;
}

/* SIGTERM first, so that make and GCC can remove their half-written files. Returns whether the user
   interrupted meanwhile. */
static bool stop(child *all, int count) {
  bool interrupted = false;
  for (child *process = all; process < all + count; process++)
    if ((process->overdue |= process->running) && process->running)
      kill(-process->id, SIGTERM);
  double end = budget_now() + seconds_to_obey;
  for (child *process = all; process < all + count; process++) {
    if (!process->running)
      continue;
    while (!has_ended(process) && budget_now() < end && !interrupted)
      interrupted = interrupted_within(end - budget_now());
    kill(-process->id, SIGKILL);
    if (process->running)
      waitpid(process->id, NULL, 0);
    process->running = false;
  }
  return interrupted;
}

/* Stops each one at its own limit. TIMED_OUT is for the end of the budget. */
static outcome await(const command *commands, child *all, int count) {
  for (;;) {
    double patience = budget_left();
    bool any = false;
    for (int i = 0; i < count; i++) {
      double left =
          commands[i].limit > 0 ? all[i].start + commands[i].limit - budget_now() : INFINITY;
      if (!has_ended(&all[i]) && left <= 0 && stop(&all[i], 1))
        return INTERRUPTED;
      any |= all[i].running;
      patience = all[i].running ? fmin(patience, left) : patience;
    }
    if (!any || budget_left() <= 0)
      return any ? TIMED_OUT : ENDED;
    if (interrupted_within(patience))
      return INTERRUPTED;
  }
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

static bool judge(const command *c, const child *process, GError **error) {
  int status = process->status;
  if (!process->overdue && status == 0)
    return true;
  g_autoptr(GString) text = g_string_new(NULL);
  int code = WEXITSTATUS(status), fatal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  if (!fatal && code > SHELL_SIGNAL_BASE && code <= SHELL_SIGNAL_BASE + SIGSYS)
    fatal = code - SHELL_SIGNAL_BASE;
  if (process->overdue)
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

static bool run_all(const command *commands, child *all, int count, GError **error) {
  outcome end = interrupted_within(0) ? INTERRUPTED : budget_left() > 0 ? ENDED : TIMED_OUT;
  bool started = true;
  for (int i = 0; end == ENDED && started && i < count; i++)
    started = start(&commands[i], &all[i], error);
  if (end == ENDED && started)
    end = await(commands, all, count);
  bool interrupted = stop(all, count) || end == INTERRUPTED;
  if (!started)
    return false;
  if (interrupted)
    return error_set(error, ERROR_INTERRUPT, "interrupted");
  return end == ENDED ||
         error_set(error, ERROR_BUDGET, "the budget ran out during the %s: raise --budget",
                   commands->role);
}

bool command_run(const command *c, usage *used, GError **error) {
  child process = {0};
  if (!run_all(c, &process, 1, error))
    return false;
  if (used) {
    used->bytes = fmax(used->bytes, 1024 * (double)process.resources.ru_maxrss);
    used->wall += process.wall;
    used->cpu += seconds_of(process.resources.ru_utime) + seconds_of(process.resources.ru_stime);
  }
  return judge(c, &process, error);
}

bool command_run_together(const command *all, int count, GError **failures, GError **error) {
  child *processes = g_new0(child, count);
  bool ran = run_all(all, processes, count, error);
  for (int i = 0; ran && i < count; i++)
    judge(&all[i], &processes[i], &failures[i]);
  g_free(processes);
  return ran;
}

const char *command_quote(arena *a, const char *word) {
  g_autofree char *quoted = g_shell_quote(word);
  return arena_printf(
      a, "%s",
      g_regex_match_simple("^[A-Za-z0-9_./+=-]+\\z", word, G_REGEX_RAW, 0) ? word : quoted);
}

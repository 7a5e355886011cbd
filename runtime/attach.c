/* The runtime's life in a process: it starts when the first instrumented object attaches, and
   prints a table at exit unless the ledger goes to a folder. */
#include "runtime/meter.h"
#include "runtime/totals.h"

#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <link.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

static ledger *book;
static runtime_hooks started;
static pid_t printer;
static runtime_libc libc;

static bool is_static(void) { return !getauxval(AT_BASE); }

static void print_table(void);

static void start(void) {
  const char *folder = secure_getenv(LEDGER_VARIABLE);
  if (folder && !*folder)
    folder = NULL;
  book = ledger_create(folder);
  if (!book) {
    dprintf(STDERR_FILENO, "cmic: no profile: cannot record in %s: %m\n", folder ?: "memory");
    return;
  }
  started = meter_start(book, &libc);
  printer = folder ? 0 : getpid();
  if (printer && is_static())
    libc.at_exit(print_table);
}

/* Notes which file holds `address`, so that the tuner knows what a command really runs. */
static void record_module(const void *address) {
  static const struct link_map *last;
  struct link_map *module = NULL;
  Dl_info unused;
  char path[PATH_MAX];
  if (dladdr1(address, &unused, (void **)&module, RTLD_DL_LINKMAP) && module == last)
    return;
  last = module && !*module->l_name ? module : NULL; /* a library's address can be reused */
  if (realpath(module && *module->l_name ? module->l_name : "/proc/self/exe", path))
    ledger_add(book, RECORD_MODULE, path, 0);
}

/* An object may be closed again, and its functions with it, unless the program is static. */
__attribute__((visibility("default"))) void cmic_attach_4(runtime_hooks *hooks,
                                                          const runtime_libc *own) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  int saved = errno;
  if (!libc.at_exit)
    libc = is_static() ? *own : (runtime_libc){RUNTIME_LIBC};
  pthread_once(&once, start);
  if (book)
    record_module(hooks);
  *hooks = started;
  errno = saved;
}

static void print_nest(const nest_total *t) {
  dprintf(STDERR_FILENO, "cmic: %12.6f %12" PRIu64 "  %s%s\n", t->seconds, t->calls, t->name,
          t->sampled ? " (sampled)" : "");
  for (const event_total *e = t->events; e < t->events + t->event_count; e++)
    if (!isnan(totals_scale(t, e)))
      dprintf(STDERR_FILENO, "cmic: %25.0f    %s\n", totals_scale(t, e), e->name);
}

/* Each fork repeats its parent's remarks. */
static bool is_repeated(const record *remark) {
  const record *r = ledger_next(book, NULL);
  while (r->kind != remark->kind || strcmp(r->name, remark->name) != 0)
    r = ledger_next(book, r);
  return r != remark;
}

static void print_remarks(void) {
  for (const record *r = ledger_next(book, NULL); r; r = ledger_next(book, r))
    if ((r->kind == RECORD_NOTE || r->kind == RECORD_WAITING) && !is_repeated(r))
      dprintf(STDERR_FILENO, "cmic: %s%s\n", r->name,
              r->kind == RECORD_WAITING ? " did not fit: count it in another run" : "");
  if (book->used > LEDGER_BYTES)
    dprintf(STDERR_FILENO, "cmic: some calls are missing: too many nests and processes\n");
}

__attribute__((destructor)) static void print_table(void) {
  totals sums = {0};
  if (printer == getpid() && totals_add(&sums, book) && sums.count) {
    dprintf(STDERR_FILENO, "cmic: %12s %12s  nest\n", "seconds", "calls");
    for (const nest_total *t = sums.at; t < sums.at + sums.count; t++)
      print_nest(t);
    print_remarks();
  }
  printer = 0;
  totals_clear(&sums);
}

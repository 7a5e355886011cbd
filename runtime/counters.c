/* PAPI allows a thread one running event set, so it is loaded into a namespace of its own, where a
   program that opens PAPI later does not meet ours. Machines without counters never load it. */
#include "runtime/counters.h"

#include "runtime/events.h"

#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <locale.h>
#include <papi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MESSAGE_BYTES = 400 };

static void *library;
#define FIND(function) ((__typeof__(&function))dlsym(library, #function))

static ledger *book;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static __typeof__(&PAPI_read) read_set;
static const char *names[MOST_COUNTERS];
static int chosen;

static void note(const char *what, const char *why) {
  char text[MESSAGE_BYTES];
  snprintf(text, sizeof text, "%s%s", what, why);
  ledger_add(book, RECORD_NOTE, text, 0);
}

/* NULL if the kernel would count instructions for this process. */
static const char *kernel_objection(void) {
  struct perf_event_attr instructions = {.type = PERF_TYPE_HARDWARE,
                                         .size = sizeof instructions,
                                         .config = PERF_COUNT_HW_INSTRUCTIONS,
                                         .exclude_kernel = 1,
                                         .exclude_hv = 1};
  int file = (int)syscall(SYS_perf_event_open, &instructions, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
  if (file >= 0) {
    close(file);
    return NULL;
  }
  if (errno == EACCES || errno == EPERM)
    return "the kernel refuses them; set kernel.perf_event_paranoid to 2 or less, and give a "
           "container CAP_PERFMON";
  return "the kernel offers none; in a virtual machine, the host must enable its virtual PMU";
}

/* The namespace has a C library of its own, which has not seen this thread start. */
static void introduce_thread(void) { FIND(uselocale)(LC_GLOBAL_LOCALE); }

static const char *load(void) {
  if (dlsym(RTLD_DEFAULT, "PAPI_library_init"))
    return "the program uses PAPI itself, and keeps the counters";
  if (!getauxval(AT_BASE))
    return "a static program cannot load PAPI; link without -static to count";
  library = dlmopen(LM_ID_NEWLM, CMIC_PAPI_LIBRARY, RTLD_NOW);
  if (!library)
    return dlerror();
  introduce_thread();
  read_set = FIND(PAPI_read);
  int status = FIND(PAPI_library_init)(PAPI_VER_CURRENT);
  if (status == PAPI_VER_CURRENT)
    status = FIND(PAPI_thread_init)(pthread_self);
  return status == PAPI_OK ? NULL : FIND(PAPI_strerror)(status) ?: "PAPI does not start";
}

static bool is_chosen(const char *name) {
  for (int i = 0; i < chosen; i++)
    if (strcasecmp(names[i], name) == 0)
      return true;
  return false;
}

static void discard_set(int *set) {
  FIND(PAPI_cleanup_eventset)(*set);
  FIND(PAPI_destroy_eventset)(set);
}

/* PAPI knows events that the kernel will not count, so each is tried. */
static char *first_available(char *alternatives) {
  for (char *name; (name = strsep(&alternatives, "|"));) {
    int set = PAPI_NULL;
    bool works = FIND(PAPI_create_eventset)(&set) == PAPI_OK &&
                 FIND(PAPI_add_named_event)(set, name) == PAPI_OK;
    discard_set(&set);
    if (works)
      return name;
  }
  return NULL;
}

static bool is_usual(const char *item) {
  char between_commas[MESSAGE_BYTES];
  snprintf(between_commas, sizeof between_commas, ",%s,", item);
  return strstr("," EVENTS_USUAL ",", between_commas);
}

/* The usual events may be missing without comment, as long as some event is there. */
static void choose_from(char *list) {
  int set = PAPI_NULL;
  FIND(PAPI_create_eventset)(&set);
  for (char *item; (item = strtok_r(NULL, ", ", &list));) {
    bool usual = is_usual(item);
    const char *name = first_available(item);
    if (!name && !usual)
      note("PAPI does not have this event here (papi_native_avail lists them): ", item);
    if (!name || is_chosen(name))
      continue;
    if (chosen < MOST_COUNTERS && FIND(PAPI_add_named_event)(set, name) == PAPI_OK)
      names[chosen++] = name;
    else
      ledger_add(book, RECORD_WAITING, name, 0);
  }
  discard_set(&set);
}

static void choose_events(void) {
  static char *list; /* the names stay in it */
  const char *asked = secure_getenv(EVENTS_VARIABLE);
  if (asked && strcasecmp(asked, EVENTS_NONE) == 0)
    return;
  const char *refused = kernel_objection();
  const char *failure = refused && !asked ? refused : load();
  if (!failure && (list = strdup(asked ?: EVENTS_USUAL)))
    choose_from(list);
  if (!failure && !chosen)
    failure = "PAPI has none of the events for this processor; a newer PAPI may";
  if (failure || refused)
    note("no hardware counters: ", library || !asked ? refused ?: failure : failure);
}

void counters_open(counters *c, ledger *l) {
  book = l;
  pthread_once(&once, choose_events);
  *c = (counters){.set = PAPI_NULL};
  if (!chosen)
    return;
  introduce_thread();
  int status = FIND(PAPI_create_eventset)(&c->set);
  for (int i = 0; i < chosen && status == PAPI_OK; i++)
    status = FIND(PAPI_add_named_event)(c->set, names[i]);
  if (status == PAPI_OK && (status = FIND(PAPI_start)(c->set)) == PAPI_OK) {
    c->count = chosen;
    return;
  }
  note("a thread has no counters: ", FIND(PAPI_strerror)(status) ?: "");
  discard_set(&c->set);
}

void counters_close(counters *c) {
  if (!c->count)
    return;
  c->count = 0;
  FIND(PAPI_stop)(c->set, c->start);
  discard_set(&c->set);
  FIND(PAPI_unregister_thread)();
}

void counters_forget(void) {
  once = (pthread_once_t)PTHREAD_ONCE_INIT;
  library = NULL;
  chosen = 0;
}

void counters_begin(counters *c) {
  if (read_set(c->set, c->start) != PAPI_OK)
    c->start[0] = -1;
}

void counters_end(counters *c, ledger *l, const record *nest, uint32_t *links,
                  int64_t nanoseconds) {
  long long now[MOST_COUNTERS];
  if (c->start[0] < 0 || read_set(c->set, now) != PAPI_OK)
    return;
  for (int i = 0; i < c->count; i++) {
    record *r = links[i] ? ledger_own(l, links[i]) : ledger_add(l, RECORD_EVENT, names[i], 0);
    if (!r)
      return;
    links[i] = ledger_link(l, r);
    r->link = ledger_link(l, nest);
    r->calls += now[i] - c->start[i];
    r->nanoseconds += nanoseconds;
  }
}

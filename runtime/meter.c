/* A thread's clock stands still for time that it has already charged to a nest. The difference of
   two readings is therefore a call's own time, without the nests inside it. That needs no stack of
   open calls, so recursion, exceptions and longjmp cannot confuse it.

   While a nest's calls are short, one now and then reads the precise clock and stands for those
   since the last.
   The others read the kernel's tick count, which is cheaper and catches a long call among them.
   They pass through the gate instead, and never come here, if their size shows that they are short,
   or if they are so frequent that even the ticks would slow the program. */
#include "runtime/meter.h"

#include "runtime/counters.h"
#include "runtime/wish.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

enum { MOST_SITES = 1 << 16, BATCH = 256, SHORT_CALL_NS = 6000 };

/* Timing a call takes about 120 ns, so samples are this far apart, or at most so many calls. */
enum { SAMPLING_GAP_NS = 40000, LONGEST_PERIOD = 1024 };

/* A short call of a larger size must have been between two large bounds, which say nothing. */
enum { LARGEST_SHORT_SIZE = 4096 };

/* So many calls may read the ticks, and one more for each such stretch of the program's time. */
enum { FREE_TICKS = 50000, TICKS_GAP_NS = 3000 };

/* Reading counters takes microseconds, so a nest must run this long between two counted calls. */
enum { COUNTING_GAP_NS = 400000 };

/* How a call is timed: the low bits of its token. */
enum { EXACT, COUNTED, SAMPLE, TICKS, KINDS };

typedef struct {
  runtime_gate gate;
  record *record;
  examples examples;
  wishes wishes;
  uint32_t events[MOST_COUNTERS];
  int64_t next_count;  /* the record's time from which a call may be counted */
  uint64_t size;       /* of the latest call */
  uint64_t short_size; /* the largest of a call that was short */
  int64_t charged;     /* the thread's, when the latest call began */
  int64_t birth, batch_ns;
  uint32_t batch_calls;
  uint32_t period;        /* the mean number of calls from one sample to the next */
  uint32_t gap, next_gap; /* the calls that the latest sample stands for, and the next */
  bool sampling, lifted, is_bounded;
  bool encloses; /* other nests run inside it, and the counters would include them */
} meter;

typedef struct thread {
  struct thread *next;
  bool in_use;
  int64_t charged;
  uint64_t random;
  const meter *innermost;
  counters counters;
  int64_t arguments[RUNTIME_MOST_VALUES]; /* of the innermost call */
  meter meters[MOST_SITES];
} thread;

static ledger *book;
static runtime_libc libc;
static thread *threads;
static uintptr_t sites;
static pthread_key_t exit_key;
static int64_t clock_cost, two_ticks;
static __thread thread *self __attribute__((tls_model("initial-exec")));

static int64_t read_clock(clockid_t clock) {
  struct timespec t;
  libc.get_time(clock, &t);
  return t.tv_sec * 1000000000 + t.tv_nsec;
}

static int64_t own_clock(const thread *t, int kind) {
  return read_clock(kind == TICKS ? CLOCK_MONOTONIC_COARSE : CLOCK_MONOTONIC) - t->charged;
}

/* The state of a thread that has ended, records included, or else a new one. */
static thread *claim_thread(void) {
  for (thread *t = __atomic_load_n(&threads, __ATOMIC_ACQUIRE); t; t = t->next)
    if (!__atomic_test_and_set(&t->in_use, __ATOMIC_ACQUIRE))
      return t;
  thread *t = mmap(NULL, sizeof *t, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (t == MAP_FAILED)
    return NULL;
  t->in_use = true;
  while (!__atomic_compare_exchange_n(&threads, &t->next, t, false, __ATOMIC_RELEASE,
                                      __ATOMIC_RELAXED))
    ;
  return t;
}

static void release_thread(void *state) {
  self = NULL;
  counters_close(&((thread *)state)->counters);
  __atomic_clear(&((thread *)state)->in_use, __ATOMIC_RELEASE);
}

/* The parent goes on writing to its records, so a child takes new ones. */
static void forget_threads(void) {
  for (uintptr_t i = 1; self && i <= sites && i < MOST_SITES; i++)
    self->meters[i].gate.limit = 0;
  threads = self = NULL;
  libc.set_key(exit_key, NULL);
  counters_forget();
}

static bool number_site(runtime_site *site) {
  uintptr_t index = __atomic_load_n(&site->index, __ATOMIC_RELAXED);
  if (index)
    return true;
  uintptr_t fresh = __atomic_add_fetch(&sites, 1, __ATOMIC_RELAXED);
  if (fresh >= MOST_SITES) {
    __atomic_fetch_add(&book->used, LEDGER_BYTES, __ATOMIC_RELAXED); /* marks it incomplete */
    return false;
  }
  __atomic_compare_exchange_n(&site->index, &index, fresh, false, __ATOMIC_RELAXED,
                              __ATOMIC_RELAXED);
  return true;
}

static void start_meter(meter *m, runtime_site *site) {
  record *r = ledger_add(book, RECORD_NEST, site->name, 0);
  if (!r)
    return;
  examples_start(&m->examples, book, site);
  wishes_start(&m->wishes, site);
  m->lifted = strchr(site->about, '\n')[-1] != SITE_NOT_LIFTED;
  m->is_bounded = site->is_bounded;
  m->birth = read_clock(CLOCK_MONOTONIC_COARSE);
  m->gate.calls = &r->calls;
  m->record = r;
}

/* Runs at a thread's first call of a nest. */
__attribute__((noinline, cold)) static void prepare(runtime_site *site) {
  int saved = errno;
  if (!self && (self = claim_thread())) {
    libc.set_key(exit_key, self);
    counters_open(&self->counters, book);
  }
  if (self && number_site(site) && !self->meters[site->index].record)
    start_meter(&self->meters[site->index], site);
  errno = saved;
}

static meter *find_meter(const runtime_site *site) {
  meter *m = self ? &self->meters[__atomic_load_n(&site->index, __ATOMIC_RELAXED)] : NULL;
  return m && m->record ? m : NULL;
}

static uint32_t draw(thread *t) {
  t->random = t->random * 6364136223846793005U + 1442695040888963407U;
  return (uint32_t)(t->random >> 32);
}

/* Gaps are random, so that samples cannot fall into step with the program. */
static int choose_kind(thread *t, meter *m) {
  if (!m->sampling)
    return t->counters.count && !m->encloses && m->record->nanoseconds >= m->next_count ? COUNTED
                                                                                        : EXACT;
  if (m->size / 2 > m->short_size) {
    m->gate.due++;
    return EXACT;
  }
  if (m->record->calls <= m->gate.due)
    return TICKS;
  m->gap = m->next_gap ?: 1;
  m->next_gap = 1 + draw(t) % (2 * m->period - 1);
  m->gate.due = m->record->calls + m->next_gap - 1;
  return SAMPLE;
}

/* The time that a capture takes is no nest's. */
__attribute__((noinline, cold)) static void offer_to_capture(thread *t, meter *m) {
  int64_t start = read_clock(CLOCK_MONOTONIC);
  wishes_offer(&m->wishes, &m->examples, t->arguments, m->record->calls);
  t->charged += read_clock(CLOCK_MONOTONIC) - start;
}

static int64_t enter(runtime_site *site, runtime_gate **gate, uint64_t size, ...) {
  meter *m = find_meter(site) ?: (prepare(site), find_meter(site));
  if (!m)
    return 0;
  *gate = &m->gate;
  m->record->calls++;
  m->size = size;
  va_list arguments;
  va_start(arguments, size);
  examples_take(&m->examples, arguments, self->arguments);
  va_end(arguments);
  if (m->wishes.open)
    offer_to_capture(self, m);
  m->charged = self->charged;
  self->innermost = m;
  int kind = choose_kind(self, m);
  if (kind == COUNTED)
    counters_begin(&self->counters);
  return own_clock(self, kind) * KINDS + kind;
}

static bool needs_no_ticks(const meter *m) {
  if (m->is_bounded && m->short_size < LARGEST_SHORT_SIZE)
    return true;
  uint64_t age = read_clock(CLOCK_MONOTONIC_COARSE) - m->birth;
  return m->record->calls > FREE_TICKS + age / TICKS_GAP_NS;
}

static void set_gate(meter *m, int64_t ns) {
  if (ns < SHORT_CALL_NS && m->size > m->short_size)
    m->short_size = m->size;
  bool lets_pass = m->sampling && !m->wishes.open && needs_no_ticks(m);
  m->gate.limit = !lets_pass ? 0 : m->short_size > INT64_MAX ? UINT64_MAX : 2 * m->short_size + 1;
}

static void decide_sampling(meter *m, int64_t ns) {
  m->batch_ns += ns;
  bool is_short = m->batch_ns < (int64_t)BATCH * SHORT_CALL_NS;
  if (++m->batch_calls < BATCH && is_short)
    return;
  int64_t period = (int64_t)BATCH * SAMPLING_GAP_NS / (m->batch_ns > 0 ? m->batch_ns : 1);
  m->period = period < LONGEST_PERIOD ? period : LONGEST_PERIOD;
  m->next_gap = is_short ? m->next_gap : 0;
  m->sampling = is_short;
  m->batch_ns = m->batch_calls = 0;
}

/* Returns how many calls this one stands for. Whether a call is short depends on its whole time,
   the nests within included. */
static int64_t charge(thread *t, meter *m, int kind, int64_t ns) {
  int64_t whole = ns + t->charged - m->charged;
  int64_t weight = kind == SAMPLE && whole < two_ticks ? m->gap : 1;
  m->record->nanoseconds += weight * (ns - clock_cost);
  m->record->enclosed += m->lifted ? weight * (whole - ns) : 0;
  m->record->sampled |= kind >= SAMPLE;
  t->charged += weight * (ns - clock_cost) + 2 * clock_cost;
  decide_sampling(m, whole);
  set_gate(m, whole);
  return weight;
}

static void leave(runtime_site *site, int64_t token) {
  meter *m = find_meter(site);
  if (!m || !token)
    return;
  int kind = (int)(token & (KINDS - 1));
  int64_t ns = own_clock(self, kind) - (token - kind) / KINDS;
  bool alone = self->innermost == m;
  m->encloses |= !alone;
  self->innermost = NULL;
  if (kind == TICKS && ns < two_ticks)
    return;
  if (kind == COUNTED && alone) {
    counters_end(&self->counters, book, m->record, m->events, ns - clock_cost);
    m->next_count = m->record->nanoseconds + COUNTING_GAP_NS;
  }
  int64_t weight = charge(self, m, kind, ns);
  if (alone)
    examples_offer(&m->examples, book, site,
                   &(timed_call){self->arguments, m->record->calls, ns, weight}, draw(self));
}

static int64_t measure_clock_cost(void) {
  int64_t least = INT64_MAX;
  for (int batch = 0; batch < 8; batch++) {
    int64_t start = read_clock(CLOCK_MONOTONIC), end = start;
    for (int i = 0; i < 32; i++)
      end = read_clock(CLOCK_MONOTONIC);
    if (end - start < least)
      least = end - start;
  }
  return least / 32;
}

runtime_hooks meter_start(ledger *l, const runtime_libc *functions) {
  struct timespec tick;
  libc = *functions;
  clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
  two_ticks = 2 * tick.tv_nsec - tick.tv_nsec / 8; /* ticks vary a little in length */
  clock_cost = measure_clock_cost();
  book = l;
  libc.create_key(&exit_key, release_thread);
  libc.at_fork(NULL, NULL, forget_threads);
  return (runtime_hooks){enter, leave};
}

/* A thread's clock stands still for time that it has already charged to a nest. The difference of
   two readings is therefore a call's own time, without the nests inside it. That needs no stack of
   open calls, so recursion, exceptions and longjmp cannot confuse it.

   While a nest's calls are short, one in PERIOD reads the precise clock and stands for them all.
   The others read the kernel's tick count, which is cheap and catches a long call among them. */
#include "runtime/meter.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>
#include <time.h>

enum { MOST_SITES = 1 << 16, PERIOD = 64, BATCH = 512, SHORT_CALL_NS = 2000 };

/* How a call is timed: the low bits of its token. */
enum { EXACT, SAMPLE, TICKS, KINDS = 4 };

typedef struct {
  record *record;
  int64_t batch_ns;
  uint32_t batch_calls;
  uint16_t skip; /* calls before the next sample */
  bool sampling;
  bool encloses; /* other nests run inside it, so it is never sampled: errors would multiply */
} meter;

typedef struct thread {
  struct thread *next;
  bool in_use;
  int64_t charged;
  uint64_t random;
  const meter *innermost;
  meter meters[MOST_SITES];
} thread;

static ledger *book;
static thread *threads;
static uintptr_t sites;
static pthread_key_t exit_key;
static int64_t clock_cost, two_ticks;
static __thread thread *self __attribute__((tls_model("initial-exec")));

static int64_t read_clock(clockid_t clock) {
  struct timespec t;
  clock_gettime(clock, &t);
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
  __atomic_clear(&((thread *)state)->in_use, __ATOMIC_RELEASE);
}

/* The parent goes on writing to its records, so a child takes new ones. */
static void forget_threads(void) {
  threads = self = NULL;
  pthread_setspecific(exit_key, NULL);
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

/* Runs at a thread's first call of a nest. */
__attribute__((noinline, cold)) static bool prepare(runtime_site *site) {
  int saved = errno;
  if (!self && (self = claim_thread()))
    pthread_setspecific(exit_key, self);
  errno = saved;
  if (!self || !number_site(site))
    return false;
  meter *m = &self->meters[site->index];
  if (!m->record)
    m->record = ledger_add(book, RECORD_NEST, site->name);
  return m->record != NULL;
}

static meter *find_meter(const runtime_site *site) {
  meter *m = self ? &self->meters[__atomic_load_n(&site->index, __ATOMIC_RELAXED)] : NULL;
  return m && m->record ? m : NULL;
}

/* Gaps are random, so that samples cannot fall into step with the program. */
static int choose_kind(thread *t, meter *m) {
  if (!m->sampling)
    return EXACT;
  if (m->skip) {
    m->skip--;
    return TICKS;
  }
  t->random = t->random * 6364136223846793005U + 1442695040888963407U;
  m->skip = (uint16_t)((t->random >> 33) % (2 * PERIOD - 1));
  return SAMPLE;
}

static int64_t enter(runtime_site *site) {
  meter *m = find_meter(site);
  if (!m && !(prepare(site) && (m = find_meter(site))))
    return 0;
  m->record->calls++;
  self->innermost = m;
  int kind = choose_kind(self, m);
  return own_clock(self, kind) * KINDS + kind;
}

static void decide_sampling(meter *m, int64_t ns) {
  m->batch_ns += ns;
  bool is_short = m->batch_ns < (int64_t)BATCH * SHORT_CALL_NS;
  if (++m->batch_calls < BATCH && is_short && !m->encloses)
    return;
  m->sampling = is_short && !m->encloses;
  m->batch_ns = m->batch_calls = 0;
}

static void charge(thread *t, meter *m, int kind, int64_t ns) {
  int64_t weight = kind == SAMPLE && ns < two_ticks && !m->encloses ? PERIOD : 1;
  m->record->nanoseconds += weight * (ns - clock_cost);
  m->record->sampled |= kind != EXACT;
  t->charged += weight * (ns - clock_cost) + 2 * clock_cost;
  decide_sampling(m, ns);
}

static void leave(runtime_site *site, int64_t token) {
  meter *m = find_meter(site);
  if (!m || !token)
    return;
  int kind = (int)(token & (KINDS - 1));
  int64_t ns = own_clock(self, kind) - (token - kind) / KINDS;
  m->encloses |= self->innermost != m;
  self->innermost = NULL;
  if (kind != TICKS || ns >= two_ticks)
    charge(self, m, kind, ns);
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

runtime_hooks meter_start(ledger *l) {
  struct timespec tick;
  clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
  two_ticks = 2 * tick.tv_nsec - tick.tv_nsec / 8; /* ticks vary a little in length */
  clock_cost = measure_clock_cost();
  book = l;
  pthread_key_create(&exit_key, release_thread);
  pthread_atfork(NULL, NULL, forget_threads);
  return (runtime_hooks){enter, leave};
}

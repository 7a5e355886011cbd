#include "runtime/examples.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

enum { SHORTEST_RANK_NS = 64, WINDOW_BYTES = 512 };

void examples_start(examples *e, ledger *l, runtime_site *site) {
  if (!__atomic_load_n(&site->record, __ATOMIC_RELAXED)) {
    size_t bytes = strlen(site->about) + 1;
    record *r = ledger_add(l, RECORD_SITE, site->name, bytes);
    if (!r)
      return;
    memcpy(record_payload(r), site->about, bytes);
    __atomic_store_n(&site->record, ledger_link(l, r), __ATOMIC_RELAXED);
  }
  if (!site->script)
    return;
  char *rest;
  e->given = (int)strtol(site->script, &rest, 10);
  e->width = (int)strtol(rest, &rest, 10);
  e->program = rest;
}

void examples_take(const examples *e, va_list given, int64_t *arguments) {
  for (int i = 0; i < e->given; i++)
    arguments[i] = va_arg(given, int64_t);
}

/* The latest bytes that were fetched. Sizes and pointers mostly lie side by side. */
typedef struct {
  pid_t process;
  uint64_t address;
  char bytes[WINDOW_BYTES];
} window;

/* A loop that makes no iteration may have been given any pointer, so the kernel does the reading.
   What cannot be read is zero. */
static void fetch(window *w, uint64_t address) {
  w->process = w->process ?: getpid();
  w->address = address - address % (WINDOW_BYTES / 2);
  memset(w->bytes, 0, sizeof w->bytes);
  struct iovec halves[] = {{(void *)w->address, WINDOW_BYTES / 2},
                           {(void *)(w->address + WINDOW_BYTES / 2), WINDOW_BYTES / 2}};
  process_vm_readv(w->process, &(struct iovec){w->bytes, WINDOW_BYTES}, 1, halves, 2, 0);
}

/* Nests are lifted only for little-endian targets. */
static int64_t peek(window *w, uint64_t address, size_t bytes, bool is_signed) {
  uint64_t value = 0;
  if (!w->process || address - w->address > WINDOW_BYTES - bytes)
    fetch(w, address);
  memcpy(&value, w->bytes + (address - w->address), bytes);
  size_t spare = (64 - 8 * bytes) % 64;
  return is_signed ? (int64_t)(value << spare) >> spare : (int64_t)value;
}

void examples_values(const examples *e, const int64_t *arguments, int64_t *values) {
  uint64_t stack[RUNTIME_MOST_VALUES] = {0}, *top = stack;
  int64_t *next = values;
  window memory = {0};
  for (char *word = (char *)e->program; *word;) {
    char kind = word[1];
    word += 2;
    int64_t number = strchr("+-*k", kind) ? 0 : strtoll(word, &word, 10);
    if (kind == 'a' || kind == 'v' || kind == 'c') {
      *++top = kind == 'a' ? arguments[number] : kind == 'v' ? values[number] : number;
    } else if (kind == 'k') {
      *next++ = (int64_t)*top--;
    } else if (kind == 's' || kind == 'u') {
      *next++ = peek(&memory, *top--, number, kind == 's');
    } else {
      top--;
      *top = kind == '+' ? top[0] + top[1] : kind == '-' ? top[0] - top[1] : top[0] * top[1];
    }
  }
}

static record *find_stratum(examples *e, ledger *l, const runtime_site *site, int64_t nanoseconds) {
  int rank = 63 - __builtin_clzll((nanoseconds > 0 ? nanoseconds : 0) / SHORTEST_RANK_NS | 1);
  rank = rank < EXAMPLE_RANKS ? rank : EXAMPLE_RANKS - 1;
  if (e->strata[rank])
    return ledger_own(l, e->strata[rank]);
  record *r = ledger_add(l, RECORD_STRATUM, "",
                         sizeof(stratum) + sizeof(int64_t) * STRATUM_EXAMPLES * e->width);
  if (!r)
    return NULL;
  *(stratum *)record_payload(r) = (stratum){.rank = rank, .width = e->width};
  r->link = (uint32_t)__atomic_load_n(&site->record, __ATOMIC_RELAXED);
  e->strata[rank] = ledger_link(l, r);
  return r;
}

void examples_offer(examples *e, ledger *l, const runtime_site *site, const timed_call *call,
                    uint32_t random) {
  record *r = e->program ? find_stratum(e, l, site, call->nanoseconds) : NULL;
  if (!r)
    return;
  stratum *s = record_payload(r);
  uint64_t slot = s->seen < STRATUM_EXAMPLES ? s->seen : random * (s->seen + 1) >> 32;
  if (slot < STRATUM_EXAMPLES) {
    int saved = errno;
    s->ordinals[slot] = call->ordinal;
    examples_values(e, call->arguments, s->values + slot * e->width);
    errno = saved;
  }
  s->seen++;
  r->calls += call->weight;
  r->nanoseconds += call->weight * call->nanoseconds;
}

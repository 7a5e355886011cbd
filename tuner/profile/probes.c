#include "tuner/profile/probes.h"

#include <glib.h>
#include <math.h>
#include <stdint.h>
#include <sys/mman.h>
#include <time.h>

#ifdef __x86_64__
#define WIDEST(next) __attribute__((target_clones("avx512f", next, "default")))
#else
#define WIDEST(next)
#endif
#define INLINE static inline __attribute__((always_inline))

enum { ROUNDS = 1 << 15, LINES_A_TRY = 1 << 18, MOST_CHAINS = 96, LOADED_WORDS = 2048 };

static const double seconds_a_probe = 0.12;

/* Does some work, and returns how much. */
typedef double probe(void *data);

static double own_seconds(void) {
  struct timespec t;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t);
  return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}

static double best_rate(probe *work, void *data) {
  double best = 0;
  for (double end = own_seconds() + seconds_a_probe, start; (start = own_seconds()) < end;) {
    double amount = work(data), seconds = own_seconds() - start;
    best = seconds > 0 ? fmax(best, amount / seconds) : best;
  }
  return best;
}

/* Each addition waits for the one before, for one cycle. */
static double add_in_turn(G_GNUC_UNUSED void *data) {
  enum { ADDITIONS = 64 };
  unsigned long sum = 1;
  for (int round = 0; round < ROUNDS; round++)
#pragma GCC unroll 64
    for (int i = 0; i < ADDITIONS; i++) {
      __asm__ volatile("" : "+r"(sum));
      sum += sum;
    }
  return (double)ROUNDS * ADDITIONS;
}

double probe_hertz(void) { return best_rate(add_in_turn, NULL); }

INLINE double multiply_add(double *restrict chains, int count) {
  for (int round = 0; round < ROUNDS; round++)
#pragma GCC unroll 96
    for (int i = 0; i < count; i++)
      chains[i] = chains[i] * 0.75 + 0.25;
  return 2.0 * ROUNDS * count;
}

/* Twelve vectors hide the latency and fit into the registers; one of these has twelve. */
WIDEST("fma") static double few_chains(void *data) { return multiply_add(data, MOST_CHAINS / 4); }
WIDEST("fma") static double more_chains(void *data) { return multiply_add(data, MOST_CHAINS / 2); }
WIDEST("fma") static double most_chains(void *data) { return multiply_add(data, MOST_CHAINS); }

double probe_double_peak(void) {
  double chains[MOST_CHAINS] = {0};
  return fmax(best_rate(few_chains, chains),
              fmax(best_rate(more_chains, chains), best_rate(most_chains, chains)));
}

WIDEST("avx2") static double mix_integers(void *data) {
  uint32_t *restrict chains = data;
  for (int round = 0; round < ROUNDS; round++)
#pragma GCC unroll 96
    for (int i = 0; i < MOST_CHAINS; i++)
      chains[i] = (chains[i] + 12345) ^ 54321;
  return 2.0 * ROUNDS * MOST_CHAINS;
}

double probe_integer_peak(void) { return best_rate(mix_integers, (uint32_t[MOST_CHAINS]){0}); }

WIDEST("avx2") static double load_words(void *data) {
  enum { PASSES = 2048, SUMS = 32 };
  uint64_t *words = data, sums[SUMS] = {0};
  for (int pass = 0; pass < PASSES; pass++)
    for (const uint64_t *at = words; at < words + LOADED_WORDS; at += SUMS)
#pragma GCC unroll 32
      for (int i = 0; i < SUMS; i++)
        sums[i] += at[i];
  memcpy(words, sums, sizeof sums);
  return (double)PASSES * LOADED_WORDS * sizeof *words;
}

double probe_load_rate(void) {
  _Alignas(64) uint64_t words[LOADED_WORDS] = {0};
  return best_rate(load_words, words);
}

typedef struct {
  const volatile char *memory; /* all zeros */
  size_t mask, line_bytes, at, step;
} sweep;

static double stream(void *data) {
  sweep s = *(sweep *)data;
#pragma GCC unroll 8
  for (int i = 0; i < LINES_A_TRY; i++, s.at += s.line_bytes)
    (void)s.memory[s.at & s.mask];
  *(sweep *)data = s;
  return LINES_A_TRY;
}

/* With a step that grows each time, the places are the triangular numbers, which visit every line.
   Each load waits for an earlier one, so that as many misses overlap as in ordinary loops. */
static double scatter(void *data) {
  enum { UNDER_WAY = 6, TURNS = 1 << 14, ODD = 40503 };
  sweep s = *(sweep *)data;
  size_t zeros[UNDER_WAY] = {0};
  for (int turn = 0; turn < TURNS; turn++)
#pragma GCC unroll 8
    for (int i = 0; i < UNDER_WAY; i++) {
      zeros[i] = (unsigned char)s.memory[(s.at & s.mask) + zeros[i]];
      s.step += ODD * s.line_bytes;
      s.at += s.step;
    }
  *(sweep *)data = s;
  return TURNS * UNDER_WAY;
}

line_rates probe_lines(size_t lines, size_t line_bytes) {
  enum { HUGE_PAGE = 2 << 20 };
  size_t bytes = lines * line_bytes, room = MAX(bytes, HUGE_PAGE);
  char *memory = g_aligned_alloc(1, room, HUGE_PAGE);
  madvise(memory, room, MADV_HUGEPAGE);
  memset(memory, 0, bytes);
  sweep s = {memory, bytes - 1, .line_bytes = line_bytes};
  line_rates rates = {.streamed = best_rate(stream, &s)};
  rates.scattered = best_rate(scatter, &s);
  g_aligned_free(memory);
  return rates;
}

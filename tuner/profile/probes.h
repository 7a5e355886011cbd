/* Short loops that measure the core that runs them. Each gives its best of many tries, by the
   thread's own clock, so a busy machine disturbs them little. */
#ifndef CMIC_TUNER_PROBES_H
#define CMIC_TUNER_PROBES_H

#include <stddef.h>

double probe_hertz(void);

/* Operations a second, with a fused multiply-add as two. */
double probe_double_peak(void);
double probe_integer_peak(void);

/* Bytes a second from the first cache. */
double probe_load_rate(void);

/* Lines a second, from a block of a power of two of them: in order, or in an order that no
   prefetcher follows. */
typedef struct {
  double streamed, scattered;
} line_rates;

line_rates probe_lines(size_t lines, size_t line_bytes);

#endif

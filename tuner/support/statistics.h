/* Speed-ups with confidence intervals, from noisy times. */
#ifndef CMIC_TUNER_STATISTICS_H
#define CMIC_TUNER_STATISTICS_H

#include <stdbool.h>

/* A ratio and its 95% interval. With under two pairs, the interval is from 0 to infinity. */
typedef struct {
  double ratio, low, high;
  int pairs;
} speedup;

/* How many times faster `after` is than `before`, from times taken in pairs. It is the trimmed
   mean of the logarithms of their ratios, so that a few disturbed runs do not count. */
speedup speedup_of(const double *before, const double *after, int pairs);

/* Whether the whole interval shows a gain, or a loss, of over 1%. */
bool speedup_is_gain(speedup s);
bool speedup_is_loss(speedup s);

/* Sorts the values, of which there is at least one. */
double statistics_median(double *values, int count);

/* The same for the mean of all but the largest tenth. */
double statistics_lower_mean(double *values, int count);

#endif

#include "tuner/support/statistics.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

static const double trimmed_share = 0.2, least_change = 1.01;

/* Student's t for a two-sided 95% interval. Past the table it errs on the wide side. */
static double student(int freedom) {
  static const double quantiles[] = {12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306,
                                     2.262,  2.228, 2.201, 2.179, 2.160, 2.145, 2.131};
  return quantiles[CLAMP(freedom, 1, (int)G_N_ELEMENTS(quantiles)) - 1];
}

static int ascending(const void *left, const void *right) {
  double a = *(const double *)left, b = *(const double *)right;
  return (a > b) - (a < b);
}

static double mean(const double *values, int count) {
  double sum = 0;
  for (int i = 0; i < count; i++)
    sum += values[i];
  return sum / count;
}

/* Yuen's standard error, from sorted values whose `cut` extremes at each end are pulled in. */
static double standard_error(double *values, int count, int cut) {
  int kept = count - 2 * cut;
  for (int i = 0; i < cut; i++) {
    values[i] = values[cut];
    values[count - 1 - i] = values[count - 1 - cut];
  }
  double centre = mean(values, count), squares = 0;
  for (int i = 0; i < count; i++)
    squares += pow(values[i] - centre, 2);
  return sqrt(squares / (kept * (kept - 1)));
}

speedup speedup_of(const double *before, const double *after, int pairs) {
  if (pairs < 2)
    return (speedup){pairs ? before[0] / after[0] : 1, 0, INFINITY, pairs};
  g_autofree double *logs = g_new(double, (gsize)pairs);
  for (int i = 0; i < pairs; i++)
    logs[i] = log(before[i] / after[i]);
  qsort(logs, (size_t)pairs, sizeof *logs, ascending);
  int cut = (int)(trimmed_share * pairs), kept = pairs - 2 * cut;
  double centre = mean(logs + cut, kept);
  double margin = student(kept - 1) * standard_error(logs, pairs, cut);
  return (speedup){exp(centre), exp(centre - margin), exp(centre + margin), pairs};
}

double statistics_median(double *values, int count) {
  qsort(values, (size_t)count, sizeof *values, ascending);
  return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

double statistics_lower_mean(double *values, int count) {
  qsort(values, (size_t)count, sizeof *values, ascending);
  return mean(values, MAX(1, count - (count + 9) / 10));
}

bool speedup_is_gain(speedup s) { return s.low > least_change; }

bool speedup_is_loss(speedup s) { return s.high < 1 / least_change; }

/* Least squares with a pull towards the guess, by descent along one part at a time. Samples that
   stay far off have been disturbed, and count less from sweep to sweep. */
#include "tuner/codelet/fit.h"

#include <glib.h>
#include <math.h>

enum { SWEEPS = 3000 };

/* A part at twice its guess weighs as much as one sample that is off by the first share. */
static const double pull = 0.01, disturbed = 0.02;

double fit_predict(const double *runs, const double *costs, int parts) {
  double sum = 0;
  for (int i = 0; i < parts; i++)
    sum += runs[i] * costs[i];
  return sum;
}

static void improve(const fit_sample *samples, int count, int part, double guess, double *cost,
                    double *errors) {
  double slope = pull * pull * (*cost / guess - 1), curvature = pull * pull;
  for (int i = 0; i < count; i++) {
    double share = samples[i].runs[part] * guess / samples[i].seconds;
    double weight = disturbed / fmax(disturbed, fabs(errors[i]));
    slope += weight * share * errors[i];
    curvature += weight * share * share;
  }
  double change = fmax(-*cost, -guess * slope / curvature);
  *cost += change;
  for (int i = 0; i < count; i++)
    errors[i] += samples[i].runs[part] * change / samples[i].seconds;
}

void fit_costs(const fit_sample *samples, int count, double *costs, int parts) {
  g_autofree double *guesses = g_new(double, parts), *errors = g_new(double, count);
  double logarithms = 0;
  for (int i = 0; i < count; i++)
    logarithms += log(samples[i].seconds / fit_predict(samples[i].runs, costs, parts));
  for (int part = 0; part < parts; part++)
    guesses[part] = costs[part] *= exp(logarithms / count);
  for (int i = 0; i < count; i++)
    errors[i] = fit_predict(samples[i].runs, costs, parts) / samples[i].seconds - 1;
  for (int sweep = 0; sweep < SWEEPS; sweep++)
    for (int part = 0; part < parts; part++)
      if (guesses[part] > 0)
        improve(samples, count, part, guesses[part], &costs[part], errors);
}

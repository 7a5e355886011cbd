/* Finds what each part of a kernel costs from the times of whole calls. */
#ifndef CMIC_TUNER_FIT_H
#define CMIC_TUNER_FIT_H

typedef struct {
  const double *runs; /* of each part */
  double seconds;
} fit_sample;

/* `costs` comes in as a guess up to a common factor, and leaves in seconds for each run. They are
   not negative, and make the relative errors small. Where the samples cannot tell parts apart, the
   guess decides. */
void fit_costs(const fit_sample *samples, int count, double *costs, int parts);

double fit_predict(const double *runs, const double *costs, int parts);

#endif

/* The tuner's clock. Times are in seconds since it started. */
#ifndef CMIC_TUNER_BUDGET_H
#define CMIC_TUNER_BUDGET_H

double budget_now(void);

/* Commands are stopped at the deadline. At first there is none: it is infinite. */
void budget_set_deadline(double time);
double budget_left(void);

#endif

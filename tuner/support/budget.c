#include "tuner/support/budget.h"

#include <glib.h>
#include <math.h>

static double deadline = INFINITY;

double budget_now(void) {
  static gint64 start;
  gint64 now = g_get_monotonic_time();
  if (!start)
    start = now;
  return 1e-6 * (double)(now - start);
}

void budget_set_deadline(double time) { deadline = time; }

double budget_left(void) { return deadline - budget_now(); }

#include "tuner/codelet/filter.h"

/* A spill costs a store and a load, so this share of the instructions is a loss of several percent.
 */
static const double tolerable_spills = 0.05;

static double spill_share(survey s) { return (double)s.spills / s.instructions; }

const char *filter_objection(survey own, survey yardstick) {
  if (!own.instructions || !yardstick.instructions)
    return NULL;
  if (yardstick.vectors && !own.vectors)
    return FILTER_PREFIX "its inner loop has lost its vectors";
  if (own.branches && !yardstick.branches)
    return FILTER_PREFIX "its inner loop branches on data";
  if (spill_share(own) > 1.5 * spill_share(yardstick) + tolerable_spills)
    return FILTER_PREFIX "its inner loop spills registers";
  return NULL;
}

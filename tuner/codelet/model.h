/* The additive model. A call takes the sum, over its kernel's tiles, copies, edges and the code
   between them, of how often each runs times what it costs. The counts follow from the sizes. The
   costs come from timing the real kernel on the captured data, at sizes that mix the parts
   differently. */
#ifndef CMIC_TUNER_MODEL_H
#define CMIC_TUNER_MODEL_H

#include "tuner/codelet/tally.h"
#include "tuner/session.h"

typedef struct {
  tally *tally;         /* NULL if the call has no sizes to vary, or takes too long */
  double *runs, *costs; /* of each block, the former in the captured call */
  int tested;           /* sizes that were timed only to test it */
  double error, noise;  /* the medians there, as shares */
} additive_model;

/* `k` is the kernel that `built` holds for the codelet. It takes about `seconds`. */
bool model_fit(const session *s, const codelet_set *set, const codelet *c, const contender *built,
               const kernel *k, double seconds, additive_model *m, GError **error);

/* Sets the target's `predicted_seconds` from a contender that has been timed. */
bool model_predict(const session *s, target *t, const contender *timed, GError **error);

#endif

/* Chooses the calls that stand for each hot nest, and has a run of the program capture them. */
#ifndef CMIC_TUNER_CAPTURE_H
#define CMIC_TUNER_CAPTURE_H

#include "tuner/session.h"

/* Makes the session's codelet sets from its run with the bare flag. `wishes` becomes the file for
   the next run (runtime/wish.h), or NULL if there is nothing to capture. */
bool capture_prepare(session *s, const char **wishes, GError **error);

/* Takes in what that run has left. A set that misses too many of its calls gets a `failure`. */
void capture_collect(session *s);

#endif

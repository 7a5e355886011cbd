/* The first stage: profiles the program as it is and with the bare flag. */
#ifndef CMIC_TUNER_BASELINE_H
#define CMIC_TUNER_BASELINE_H

#include "tuner/session.h"

/* Builds and runs the untransformed program. Fails if none of its nests ran. */
bool baseline_profile(const options *o, const workspace *w, builder *b, catalog *described,
                      sample *s, GError **error);

/* Fills in the session from `described` to `codelets`. */
bool baseline_measure(session *s, GError **error);

#endif

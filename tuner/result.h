/* What a tuning leaves: the parameter file and a summary. */
#ifndef CMIC_TUNER_RESULT_H
#define CMIC_TUNER_RESULT_H

#include "tuner/session.h"

/* Puts an entry for each target into the parameter file, unless it keeps the one it has. */
bool result_save(const session *s, GError **error);

/* On standard output, as text or JSON. */
void result_print(const session *s);

#endif

/* The middle stage: measures what the searches ask for, and gives each nest time by what it can
   gain. */
#ifndef CMIC_TUNER_EXPLORE_H
#define CMIC_TUNER_EXPLORE_H

#include "tuner/session.h"

/* Goes on until the searches end, or until only the time for confirming is left. */
bool explore(session *s, GError **error);

#endif

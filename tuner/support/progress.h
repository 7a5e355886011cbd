/* Messages on standard error while the tuner works. */
#ifndef CMIC_TUNER_PROGRESS_H
#define CMIC_TUNER_PROGRESS_H

#include <glib.h>

/* A line that stays. */
void progress_note(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* A line that replaces the last one on a terminal. Elsewhere it is printed every few seconds. */
void progress_status(const char *format, ...) G_GNUC_PRINTF(1, 2);

void progress_clear(void);

#endif

/* Compares what a program prints with what it should, as far as that is reproducible. */
#ifndef CMIC_TUNER_TRANSCRIPT_H
#define CMIC_TUNER_TRANSCRIPT_H

#include "tuner/support/error.h"

/* A hash for each line of output. */
typedef GArray transcript;

transcript *transcript_read(const char *path, GError **error);

/* What one command prints. A line counts if it is the same in every run with the default plan.
   Where some lines vary, such as timings, it must be the same in the original's run too. */
typedef struct expectation expectation;

expectation *expectation_new(transcript *original, transcript *with_default);
void expectation_free(expectation *e);

/* Takes in another run with the default plan. Returns whether fewer lines count now. */
bool expectation_learn(expectation *e, const transcript *with_default);

/* Takes in what the program prints when it rounds in another way that its flags allow. Returns
   whether that has a line which would have been a mismatch. */
bool expectation_allow(expectation *e, transcript *other);

/* The number of the first line that counts and is not the original's, the default plan's or an
   allowed one, from 1; or 0. */
guint expectation_first_mismatch(const expectation *e, const transcript *t);

guint expectation_counted_lines(const expectation *e);

/* Whether the default plan reproducibly prints something else than the original. */
bool expectation_differs_from_original(const expectation *e);

/* A hash of the lines that count. */
guint64 expectation_hash(const expectation *e);

#endif

/* Runs the user's program and collects what it recorded and printed. */
#ifndef CMIC_TUNER_PROGRAM_H
#define CMIC_TUNER_PROGRAM_H

#include "runtime/totals.h"
#include "tuner/command.h"
#include "tuner/options.h"
#include "tuner/workspace.h"

/* One pass over all the --run commands. Empty when zeroed. */
typedef struct {
  usage used;
  totals nests;
  GHashTable *modules;    /* the paths of the instrumented programs and libraries that ran */
  GPtrArray *transcripts; /* one for each command */
} sample;

void sample_clear(sample *s);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sample, sample_clear)

/* Adds the ledgers in a folder. */
bool sample_read_ledgers(sample *s, const char *folder, GError **error);

/* The time of a nest; infinite if it did not run. */
double sample_seconds(const sample *s, const char *nest);

/* What shares of time are taken of: all the time that the threads and processes had. */
double sample_whole_seconds(const sample *s);

/* Fills an empty sample. Each command may take `limit` seconds, or any time if that is 0. */
bool program_run(const options *o, const workspace *w, double limit, sample *s, GError **error);

/* Runs the --check command, if there is one. */
bool program_check(const options *o, const workspace *w, double limit, GError **error);

#endif

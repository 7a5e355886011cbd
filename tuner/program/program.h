/* Runs the user's program and collects what it recorded and printed. */
#ifndef CMIC_TUNER_PROGRAM_H
#define CMIC_TUNER_PROGRAM_H

#include "runtime/totals.h"
#include "tuner/options.h"
#include "tuner/program/evidence.h"
#include "tuner/support/command.h"
#include "tuner/workspace.h"

/* One pass over all the --run commands. Empty when zeroed. */
typedef struct {
  usage used;
  totals nests;
  evidence evidence;
  GHashTable *modules;    /* the paths of the instrumented programs and libraries that ran */
  GPtrArray *transcripts; /* one for each command */
} sample;

void sample_clear(sample *s);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sample, sample_clear)

/* Adds the ledgers in a folder. */
bool sample_read_ledgers(sample *s, const char *folder, GError **error);

/* The time that a nest's recipe has a say in, with that of the nests in its callees; infinite if it
 * did not run. */
double sample_seconds(const sample *s, const char *nest);

/* Whether that event was counted for any nest. */
bool sample_has_event(const sample *s, const char *event);

/* What shares of time are taken of: all the time that the threads and processes had. */
double sample_whole_seconds(const sample *s);

/* Fills an empty sample. Each command may take `limit` seconds, or any time if that is 0. */
bool program_run(const options *o, const workspace *w, double limit, sample *s, GError **error);

/* The same with no limit, and with a file of calls to capture (runtime/wish.h). */
bool program_run_capturing(const options *o, const workspace *w, const char *wishes, sample *s,
                           GError **error);

/* The same with no limit, and with the usual events and those of --events. */
bool program_run_counting(const options *o, const workspace *w, sample *s, GError **error);

/* Runs the program again until the events that did not fit are counted too. */
bool program_count_the_rest(const options *o, const workspace *w, sample *s, GError **error);

/* How many passes over the --run commands this tuner has started. */
int program_count_runs(void);

/* Runs the --check command, if there is one. */
bool program_check(const options *o, const workspace *w, double limit, GError **error);

#endif

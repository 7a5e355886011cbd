/* The command line. */
#ifndef CMIC_TUNER_OPTIONS_H
#define CMIC_TUNER_OPTIONS_H

#include "tuner/profile/potram.h"
#include "tuner/search/search.h"

typedef enum {
  ACTION_TUNE,
  ACTION_PROFILE,
  ACTION_CODELETS,
  ACTION_REPORT,
  ACTION_CALIBRATE,
  ACTION_VERSION
} action;

typedef struct {
  action action;
  char *build, *clean, *check; /* shell commands; the last two may be NULL */
  char **runs;
  char *output;   /* NULL for the action's default */
  char *ledgers;  /* a folder to read in place of building and running, or NULL */
  char *machine;  /* a calibration to use in place of this machine's, or NULL */
  char *events;   /* PAPI's names, with commas between them, or NULL */
  char *launcher; /* goes before the command that times codelets, or NULL */
  int jobs;       /* of those commands at a time */
  int points;     /* the most for a nest, or 0 */
  int most_runs;  /* of the program, where all hot nests have codelets */
  double capture_bytes;
  search_method search;
  potram_thresholds thresholds;
  double budget; /* seconds, or 0 if none was given */
  gboolean json;
} options;

/* For --help, it prints the text and exits. */
bool options_parse(options *o, char **argv, GError **error);

/* The parameter file: the one that a tuning writes, and that other actions only read. */
const char *options_parameter_file(const options *o);

void options_clear(options *o);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(options, options_clear)

/* Reads "90", "90s", "1.5m" or "2h". */
bool options_parse_duration(const char *text, double *seconds, GError **error);

#endif

/* Runs the user's shell commands, within the budget and until the user interrupts. */
#ifndef CMIC_TUNER_COMMAND_H
#define CMIC_TUNER_COMMAND_H

#include "base/arena.h"
#include "tuner/support/error.h"

typedef struct {
  const char *role; /* for messages: "build", "run" */
  const char *text;
  char **environment; /* NULL for the tuner's own */
  const char *output; /* the file for standard output */
  const char *errors; /* the file for standard error; NULL to mix it into the output */
  double limit;       /* seconds; 0 for none */
} command;

typedef struct {
  double wall, cpu;
  double bytes; /* of the largest process */
} usage;

/* From now on, Ctrl-C and its like do not end the tuner: each makes one command fail with
   ERROR_INTERRUPT, the running one or else the next. */
void command_catch_interrupts(void);

/* The command reads an empty standard input. If it fails or passes its limit, the error is an
   ERROR_COMMAND with its output. Adds what it took to `used`, unless that is NULL. */
bool command_run(const command *c, usage *used, GError **error);

/* Runs the commands side by side. Each one's ERROR_COMMAND goes into its place in `failures`, for
   the caller to free; any other error stops them all. */
bool command_run_together(const command *all, int count, GError **failures, GError **error);

/* The text as one word for the shell. */
const char *command_quote(arena *a, const char *word);

#endif

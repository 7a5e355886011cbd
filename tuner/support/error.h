/* Errors, by what the tuner does about them. The first line of a message stands on its own; any
   further lines are a command's output. */
#ifndef CMIC_TUNER_ERROR_H
#define CMIC_TUNER_ERROR_H

#include <glib.h>
#include <stdbool.h>

typedef enum {
  ERROR_FATAL,
  ERROR_COMMAND, /* a build, run or check went wrong, which a candidate may have caused */
  ERROR_BUDGET,
  ERROR_INTERRUPT
} error_kind;

/* Sets the error and returns false. */
bool error_set(GError **error, error_kind kind, const char *format, ...) G_GNUC_PRINTF(3, 4);

bool error_is(const GError *error, error_kind kind);

/* Clears the error and returns true if it is of that kind. */
bool error_forgive(GError **error, error_kind kind);

/* The first line of the message; the caller frees it. */
char *error_headline(const GError *error);

#endif

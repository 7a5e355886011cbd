#include "tuner/support/progress.h"

#include "tuner/support/budget.h"

#include <stdbool.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define PREFIX "cmic-tuner: "

enum { SECONDS_BETWEEN_PLAIN_LINES = 5, USUAL_COLUMNS = 80 };

static bool status_shown;

/* The width of the terminal, or 0 if there is none that can redraw a line. */
static int columns(void) {
  struct winsize size;
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 || g_strcmp0(g_getenv("TERM"), "dumb") == 0)
    return 0;
  return size.ws_col ? size.ws_col : USUAL_COLUMNS;
}

void progress_clear(void) {
  if (status_shown)
    fputs("\r\033[K", stderr);
  status_shown = false;
}

void progress_note(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  progress_clear();
  fprintf(stderr, PREFIX "%s\n", text);
}

void progress_status(const char *format, ...) {
  static double next_plain_line;
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  int width = columns();
  if (width) {
    progress_clear();
    fprintf(stderr, "%.*s", width - 1, text);
    status_shown = true;
  } else if (budget_now() >= next_plain_line) {
    fprintf(stderr, PREFIX "%s\n", text);
    next_plain_line = budget_now() + SECONDS_BETWEEN_PLAIN_LINES;
  }
}

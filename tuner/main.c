/* cmic-tuner. docs/tuner.md describes it. */
#include "tuner/profile/hardware.h"
#include "tuner/profile/profile.h"
#include "tuner/report/report.h"
#include "tuner/result.h"
#include "tuner/support/budget.h"
#include "tuner/support/command.h"
#include "tuner/support/progress.h"
#include "tuner/tune.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

enum { EXIT_USAGE = 2, EXIT_INTERRUPTED = 130 };

static bool act(const options *o, GError **error) {
  g_auto(workspace) w = {0};
  if (o->action == ACTION_VERSION) {
    puts("cmic-tuner " CMIC_VERSION ", for GCC " CMIC_GCC_VERSION);
    return true;
  }
  if (o->action == ACTION_CALIBRATE)
    return hardware_calibrate(o, error);
  if (o->action == ACTION_REPORT)
    return report_write(WORKSPACE_FOLDER "/" RESULT_FILE, o->output ?: REPORT_FILE, error);
  if (o->ledgers)
    return profile_read(o, error);
  if (o->budget > 0)
    budget_set_deadline(o->budget);
  command_catch_interrupts();
  return workspace_open(&w, error) &&
         (o->action == ACTION_PROFILE ? profile_build_and_run : tune)(o, &w, error);
}

int main(G_GNUC_UNUSED int argc, char **argv) {
  g_auto(options) o = {0};
  g_autoptr(GError) error = NULL;
  budget_now(); /* starts the clock */
  setlocale(LC_CTYPE, "");
  if (!options_parse(&o, argv, &error)) {
    progress_note("%s\nTry 'cmic-tuner --help'.", error->message);
    return EXIT_USAGE;
  }
  act(&o, &error);
  if (fflush(stdout) != 0 && !error)
    error_set(&error, ERROR_FATAL, "cannot print the result: %s", g_strerror(errno));
  if (!error)
    return EXIT_SUCCESS;
  progress_note("%s", error->message);
  return error_is(error, ERROR_INTERRUPT) ? EXIT_INTERRUPTED : EXIT_FAILURE;
}

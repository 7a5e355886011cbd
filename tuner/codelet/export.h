/* Writes codelets as C programs that compile and run alone. */
#ifndef CMIC_TUNER_EXPORT_H
#define CMIC_TUNER_EXPORT_H

#include "kernel/program.h"
#include "tuner/session.h"

#define EXPORT_FOLDER "cmic-codelets"

/* `cmic-tuner codelets`: every target, with the recipe that the parameter file or else the default
   plan gives it. Prints each file's name, and its tiles, copies and edges with their times. */
bool export_all(session *s, GError **error);

/* One target with its chosen recipe, into EXPORT_FOLDER. Says where on standard error. */
bool export_chosen(const session *s, const target *t, GError **error);

/* export-source.c: writes the program, and the captured memory that it reads from `data`. Only the
   user can read either. */
bool export_write(const program *code, const char *title, const char *snapshot_path,
                  const char *path, const char *data, GError **error);

#endif

/* What a tuning leaves: the parameter file, the whole result as JSON, and a summary. */
#ifndef CMIC_TUNER_RESULT_H
#define CMIC_TUNER_RESULT_H

#include "tuner/session.h"

/* In the workspace's folder. */
#define RESULT_FILE "result.json"

/* Puts an entry for each target into the parameter file, unless it keeps the one it has. */
bool result_save(const session *s, GError **error);

/* Writes RESULT_FILE and the report, and prints the former or the summary on standard output. */
void result_deliver(const session *s);

/* result-json.c. The caller frees it. */
char *result_json(const session *s);

/* What both forms say. */
const char *result_recipe(const session *s, const target *t);
const char *result_verdict(const session *s, const target *t);
const char *result_flags(const session *s);
speedup result_over_original(const session *s);

/* The recipes that failed; `filtered` counts those that were not worth timing. */
failures result_failures(const session *s, const target *t, int *filtered);

/* The time of a nest with its recipe: as measured in the program, and as its codelets predict. */
double result_seconds(const target *t);
double result_prediction(const target *t);

/* The same for the whole program. A figure that is not known is not a number. */
double result_program_seconds(const session *s);
double result_program_prediction(const session *s);

#endif

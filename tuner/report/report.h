/* cmic-report.html: a tuning's result as one page, which needs no script and no other file. */
#ifndef CMIC_TUNER_REPORT_H
#define CMIC_TUNER_REPORT_H

#include "tuner/support/error.h"

#define REPORT_FILE "cmic-report.html"

/* Makes the page from the result's JSON. The page is replaced at once, or not at all. */
bool report_write(const char *json_path, const char *html_path, GError **error);

/* A nest's lines from `first` on, with the brackets that close it after `last`, for the caller to
   free. At most 60 lines are taken. NULL if the file cannot be read. */
char *report_source(const char *path, int first, int last);

#endif

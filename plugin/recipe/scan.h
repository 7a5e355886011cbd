/* Stepping through text in libconfig's syntax, past its comments and strings. */
#ifndef CMIC_RECIPE_SCAN_H
#define CMIC_RECIPE_SCAN_H

/* The first of `signs` outside comments and strings, or the end of the text. */
const char *scan_find(const char *at, const char *signs);

/* Just past the brace that closes the one here. */
const char *scan_skip_group(const char *at);

#endif

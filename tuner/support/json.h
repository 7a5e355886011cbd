/* Jansson, for text in any encoding and numbers of any size. */
#ifndef CMIC_TUNER_JSON_H
#define CMIC_TUNER_JSON_H

#include "tuner/support/error.h"

#include <jansson.h>

/* A string, or null for NULL. Bytes that are not UTF-8 are replaced. */
json_t *json_text(const char *text);

/* A number, or null if it is not finite. */
json_t *json_finite(double number);

/* The points of a search, before and after POTraM has narrowed it. */
json_t *json_space(double before, double after);

/* The document as text that ends in a newline, for the caller to free. Takes the value. */
char *json_document(json_t *value);

/* Writes a file for the tuner's own use. Takes the value. */
bool json_save(json_t *value, const char *path, GError **error);

#endif

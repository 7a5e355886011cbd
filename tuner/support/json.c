#include "tuner/support/json.h"

#include <glib.h>

json_t *json_text(const char *text) {
  g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
  return valid ? json_string(valid) : json_null();
}

json_t *json_finite(double number) { return json_real(number) ?: json_null(); }

json_t *json_space(double before, double after) {
  return json_pack("{s:f, s:f, s:f}", "points", before, "after_potram", after, "cut",
                   1 - after / before);
}

bool json_save(json_t *value, const char *path, GError **error) {
  g_autofree char *text = json_document(value);
  return g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0666, error);
}

char *json_document(json_t *value) {
  char *text = json_dumps(value, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
  char *document = g_strconcat(text, "\n", NULL);
  free(text);
  json_decref(value);
  return document;
}

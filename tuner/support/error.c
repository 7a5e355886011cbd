#include "tuner/support/error.h"

static GQuark domain(void) { return g_quark_from_static_string("cmic-tuner"); }

bool error_set(GError **error, error_kind kind, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_propagate_error(error, g_error_new_valist(domain(), (int)kind, format, arguments));
  va_end(arguments);
  return false;
}

bool error_is(const GError *error, error_kind kind) {
  return g_error_matches(error, domain(), (int)kind);
}

bool error_forgive(GError **error, error_kind kind) {
  if (!error_is(*error, kind))
    return false;
  g_clear_error(error);
  return true;
}

char *error_headline(const GError *error) {
  return g_strndup(error->message, strcspn(error->message, "\n"));
}

#include "recipe/name.h"

#include "recipe/text.h"

#include <ctype.h>
#include <string.h>

enum { KEY_DIGITS = 8 };

const char *name_key(arena *a, const char *name) {
  return arena_printf(a, "n%s", text_hash(a, name, strlen(name)));
}

/* Numbers with dots between them. */
static bool is_position(const char *text) {
  size_t length = strlen(text);
  return isdigit((unsigned char)*text) && strspn(text, "0123456789.") == length &&
         text[length - 1] != '.' && !strstr(text, "..");
}

bool name_is_valid(const char *text) {
  const char *first = text + strcspn(text, ":/"), *last = strrchr(text, ':');
  return first > text && *first == ':' && last > first + 1 && is_position(last + 1);
}

bool name_is_selector(const char *text) {
  const char *dot = strrchr(text, '.');
  if (dot)
    return *text != '.' && is_position(dot + 1);
  return tolower((unsigned char)*text) == 'n' && strlen(text + 1) == KEY_DIGITS &&
         strspn(text + 1, "0123456789abcdefABCDEF") == KEY_DIGITS;
}

bool name_ignores_case(const char *name) {
  const char *dot = memrchr(name, '.', strcspn(name, ":"));
  return dot && tolower((unsigned char)dot[1]) == 'f';
}

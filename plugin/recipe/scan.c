#include "recipe/scan.h"

#include <string.h>

/* The end of the comment or string that starts here, or else of this character. */
static const char *skip_token(const char *at) {
  if (*at == '#' || strncmp(at, "//", 2) == 0)
    return strchrnul(at, '\n');
  if (strncmp(at, "/*", 2) == 0) {
    const char *end = strstr(at + 2, "*/");
    return end ? end + 2 : at + strlen(at);
  }
  if (*at == '"')
    for (at++; *at && *at != '"'; at++)
      at += *at == '\\' && at[1];
  return *at ? at + 1 : at;
}

const char *scan_find(const char *at, const char *signs) {
  while (*at && !strchr(signs, *at))
    at = skip_token(at);
  return at;
}

const char *scan_skip_group(const char *at) {
  int depth = 0;
  do {
    at = scan_find(at, "{}");
    depth += *at == '{' ? 1 : -1;
    at = skip_token(at);
  } while (depth > 0);
  return at;
}

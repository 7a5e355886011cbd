#include "recipe/document.h"

#include "recipe/file.h"
#include "recipe/scan.h"
#include "recipe/text.h"

#include <stdlib.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"

static const char *next_line(const char *at) {
  at = strchrnul(at, '\n');
  return *at ? at + 1 : at;
}

static int line_at(const char *text, const char *at) {
  int line = 1;
  for (; text < at; text++)
    line += *text == '\n';
  return line;
}

/* Refuses what libconfig would accept with harm: it wraps large integers around silently. */
static const char *check_text(arena *a, const char *path, const char *text) {
  const char *at = scan_find(text, "@");
  if (strncmp(at, "@include", strlen("@include")) == 0)
    return arena_printf(a, "%s:%d: @include is not supported: builds would miss changes there",
                        path, line_at(text, at));
  for (const char *rest = text; *(at = scan_find(rest, "0123456789"));) {
    char *end;
    if (strtod(at, &end) > TEXT_MAX_NUMBER)
      return arena_printf(
          a, "%s:%d: a number here is beyond the limit of 10^9; text needs double quotes", path,
          line_at(text, at));
    rest = end;
  }
  return NULL;
}

static const char *syntax_error(arena *a, const char *path, const config_t *config,
                                const char *text) {
  int line = config_error_line(config);
  for (int i = 1; i < line; i++)
    text = next_line(text);
  text += strspn(text, " \t");
  const char *quote = arena_printf(a, "in '%.*s'", (int)strcspn(text, "\r\n"), text);
  if (strstr(quote, NO_BREAK_SPACE))
    quote = "at a no-break space: replace it with an ordinary one";
  return arena_printf(a, "%s:%d: %s %.100s", path, line, config_error_text(config),
                      *text ? quote : "at the end of the file: is a bracket or a quote open?");
}

const char *document_parse(arena *a, const char *path, const char **text, config_t *config) {
  const char *at = *text;
  if (strncmp(at, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
    at += strlen(BYTE_ORDER_MARK);
  /* libconfig recognises a comment only if its line ends. */
  *text = arena_printf(a, "%s%s", at, *at && at[strlen(at) - 1] != '\n' ? "\n" : "");
  const char *error = check_text(a, path, *text);
  return error || config_read_string(config, *text) ? error : syntax_error(a, path, config, *text);
}

const char *document_read(arena *a, const char *path, const char *what, size_t limit, char **text) {
  size_t length;
  const char *failure = file_read(a, path, limit, text, &length);
  if (failure)
    return arena_printf(a, "%s: cannot read the %s: %s", path, what, failure);
  if (strlen(*text) != length)
    return arena_printf(a, "%s:1: the file holds zero bytes, as UTF-16 does; save it as UTF-8",
                        path);
  if (strchr(*text, '\r') && !strchr(*text, '\n'))
    for (char *at = *text; (at = strchr(at, '\r'));)
      *at = '\n';
  return NULL;
}

const config_setting_t *document_member(const config_setting_t *group, const char *name) {
  const config_setting_t *s;
  for (unsigned i = 0; (s = config_setting_get_elem(group, i)); i++)
    if (strcasecmp(config_setting_name(s), name) == 0)
      break;
  return s;
}

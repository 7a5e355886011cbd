#include "nest/words.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

void words_fail(words *w, const char *format, ...) {
  char cause[256];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(cause, sizeof cause, format, arguments);
  va_end(arguments);
  w->mistake = arena_printf(w->arena, "line %d: %s", w->line, cause);
  longjmp(w->escape, 1);
}

void words_unexpected(words *w, const char *wanted) {
  if (*w->word)
    words_fail(w, "expected %s, found '%.40s'", wanted, w->word);
  words_fail(w, "expected %s, found the end of the line", wanted);
}

static const char *take(words *w) {
  const char *taken = w->word;
  w->rest += strspn(w->rest, " \t\r");
  if (*w->rest == '#')
    w->rest += strcspn(w->rest, "\n");
  size_t length = *w->rest == '(' || *w->rest == ')' ? 1 : strcspn(w->rest, " \t\r\n()#");
  w->word = memcpy(arena_alloc(w->arena, length + 1), w->rest, length);
  w->rest += length;
  return taken;
}

bool words_next_line(words *w) {
  static const char byte_order_mark[] = "\xEF\xBB\xBF";
  if (!w->line) {
    if (strncmp(w->rest, byte_order_mark, strlen(byte_order_mark)) == 0)
      w->rest += strlen(byte_order_mark);
    w->line = 1;
    take(w);
  } else if (*w->word) {
    words_unexpected(w, "the end of the line");
  }
  while (!*w->word && *w->rest && *++w->rest) {
    w->line++;
    take(w);
  }
  return *w->word;
}

bool words_accept(words *w, const char *word) { return strcasecmp(w->word, word) == 0 && take(w); }

void words_expect(words *w, const char *word) {
  if (!words_accept(w, word))
    words_unexpected(w, arena_printf(w->arena, "'%s'", word));
}

bool words_at_number(const words *w) {
  return isdigit((unsigned char)w->word[*w->word == '-' || *w->word == '+']);
}

const char *words_name(words *w, const char *what) {
  if (!*w->word || *w->word == '(' || *w->word == ')')
    words_unexpected(w, what);
  return take(w);
}

long words_number(words *w, const char *what, long low, long high) {
  char *end = NULL;
  errno = 0;
  long number = strtol(w->word, &end, 10);
  if (!words_at_number(w) || *end)
    words_unexpected(w, arena_printf(w->arena, "a whole number for the %s", what));
  if (errno || number < low || number > high)
    words_fail(w, "the %s %.40s is not between %ld and %ld", what, w->word, low, high);
  take(w);
  return number;
}

int words_reference(words *w, const char *what, const char *prefix, int count) {
  size_t skip = strlen(prefix);
  if (strncasecmp(w->word, prefix, skip) != 0 || !isdigit((unsigned char)w->word[skip]))
    words_unexpected(w, arena_printf(w->arena, "%s %sN", what, prefix));
  char *end = NULL;
  long number = strtol(w->word + skip, &end, 10);
  if (*end || number >= count)
    words_fail(w, "there is no %s %.40s before this line", what, w->word);
  take(w);
  return (int)number;
}

void words_label(words *w, const char *prefix, int count) {
  words_expect(w, arena_printf(w->arena, "%s%d", prefix, count));
}

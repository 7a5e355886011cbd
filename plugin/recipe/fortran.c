/* Directives in Fortran, where they are comments that the front end drops. */
#include "recipe/pragma.h"

#include "base/number.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

enum { LONGEST_DIRECTIVE = 1 << 14, CONTINUATION_COLUMN = 5 };

typedef struct {
  pragma_unit *unit;
  bool fixed_form;
  int line;
  const char *pending; /* the directive so far */
  int pending_line;
  bool continues;     /* it ends in '&' */
  LIST(int) branches; /* for each open #if: how many pragmas came before its current branch */
} scanner;

static const char *skip_blanks(const char *at) { return at + strspn(at, " \t"); }

/* What follows the word, or NULL if the text does not start with it. */
static const char *after_word(const char *at, const char *word) {
  size_t length = strlen(word);
  return strncasecmp(at, word, length) == 0 && !isalpha((unsigned char)at[length]) &&
                 at[length] != '_'
             ? at + length
             : NULL;
}

/* Where the line's comment starts, if the whole line is one; else NULL. */
static const char *comment_of(const scanner *s, const char *line) {
  if (s->fixed_form && *line && strchr("cC*", *line))
    return line;
  const char *first = skip_blanks(line);
  return *first == '!' ? first : NULL;
}

static void flush(scanner *s) {
  pragma_unit *u = s->unit;
  if (!s->pending)
    return;
  pragma_add(u, s->continues ? "" : s->pending, s->pending_line, s->pending_line);
  if (s->continues)
    u->pragmas.at[u->pragmas.count - 1].error =
        strlen(s->pending) > LONGEST_DIRECTIVE
            ? "the directive has over 16,384 characters"
            : "the directive ends in '&', but the next line does not start with its sentinel";
  s->pending = NULL;
  s->continues = false;
}

static void read_directive(scanner *s, const char *text) {
  bool marked = *skip_blanks(text) == '&' || (s->fixed_form && *text == '+');
  if (!s->continues && !marked)
    flush(s);
  text = skip_blanks(text) + marked;
  size_t length = strcspn(text, "!");
  while (length && isspace((unsigned char)text[length - 1]))
    length--;
  s->continues = length && text[length - 1] == '&';
  s->pending_line = s->pending ? s->pending_line : s->line;
  s->pending = arena_printf(s->unit->arena, "%s%.*s", s->pending ? s->pending : "",
                            (int)length - s->continues, text);
  if (strlen(s->pending) > LONGEST_DIRECTIVE) {
    s->continues = true;
    flush(s);
  }
}

/* The scanner cannot tell which branch is compiled, so a directive only reaches loops in its own.
 */
static void close_branch(scanner *s, int first) {
  for (pragma *p = s->unit->pragmas.at + first; first++ < s->unit->pragmas.count; p++) {
    p->limit = lesser(p->limit, s->line);
    if (p->first_loop == LONG_MAX && p->recipe.stated + p->recipe.facts.count)
      p->warning = "it is ignored: in Fortran, a directive under #if needs its loop there too";
  }
}

static void read_conditional(scanner *s, const char *word) {
  bool ends = after_word(word, "endif");
  bool turns = strncmp(word, "el", 2) == 0;
  if ((ends || turns) && s->branches.count) {
    int first = s->branches.at[--s->branches.count];
    if (first < s->unit->pragmas.count)
      close_branch(s, first);
  }
  if (turns || strncmp(word, "if", 2) == 0)
    PUSH(s->unit->arena, s->branches, s->unit->pragmas.count);
}

static void read_statement(scanner *s, const char *line) {
  if (s->fixed_form && strspn(line, " ") == CONTINUATION_COLUMN && line[CONTINUATION_COLUMN] != '0')
    return;
  const char *at = line + strspn(line, " \t0123456789");
  const char *name_end = skip_blanks(at + strcspn(at, " \t:(="));
  if (*name_end == ':' && name_end[1] != ':')
    at = skip_blanks(name_end + 1);
  if (strchr(at, '=') == skip_blanks(at + strcspn(at, " \t=")) && !strchr(at, ','))
    return;
  if (after_word(at, "do"))
    pragma_see_loop(s->unit, s->line);
  else if (strncasecmp(at, "end", 3) == 0 || strncasecmp(at, "else", 4) == 0)
    pragma_see_block_end(s->unit, s->line);
}

static void read_line(scanner *s, const char *line) {
  const char *comment = comment_of(s, line), *first = skip_blanks(line);
  const char *text = comment ? after_word(comment + 1, "$xlang") : NULL;
  if (comment && !text)
    text = after_word(comment + 1, "$cmic");
  if (text)
    read_directive(s, text);
  if (comment || !*first)
    return;
  flush(s);
  if (*line == '#')
    read_conditional(s, skip_blanks(line + 1));
  else
    read_statement(s, line);
}

void pragma_scan_fortran(pragma_unit *u, const char *text, bool fixed_form) {
  static const char byte_order_mark[] = "\xef\xbb\xbf";
  scanner s = {.unit = u, .fixed_form = fixed_form};
  if (!strcasestr(text, "$xlang") && !strcasestr(text, "$cmic"))
    return;
  text += strncmp(text, byte_order_mark, strlen(byte_order_mark)) ? 0 : strlen(byte_order_mark);
  for (char *rest = arena_printf(u->arena, "%s", text), *line; (line = strsep(&rest, "\n"));) {
    line[strcspn(line, "\r")] = '\0';
    s.line++;
    read_line(&s, line);
  }
  flush(&s);
}

#include "recipe/tokens.h"

#include <ctype.h>
#include <string.h>

enum { MOST_ARGUMENTS = 64, LONGEST_ARGUMENT = 200 };

bool tokens_at_end(tokens *t) {
  while (isspace((unsigned char)*t->at))
    t->at++;
  return !*t->at;
}

bool tokens_at(tokens *t, char sign) { return !tokens_at_end(t) && *t->at == sign; }

bool tokens_take(tokens *t, char sign) {
  bool found = tokens_at(t, sign);
  t->at += found;
  return found;
}

static size_t next_length(tokens *t) {
  if (tokens_at_end(t))
    return 0;
  const char *end = t->at + (*t->at == '-' || *t->at == '+');
  while (isalnum((unsigned char)*end) || *end == '_' || *end == '.' ||
         (*end == '@' && t->has_lines))
    end++;
  return (size_t)(end - t->at);
}

bool tokens_take_word(tokens *t, const char *word) {
  size_t length = next_length(t);
  bool found = length == strlen(word) && strncasecmp(t->at, word, length) == 0;
  t->at += found ? length : 0;
  return found;
}

const char *tokens_take_any(tokens *t) {
  size_t length = next_length(t);
  t->at += length;
  return length ? arena_printf(t->arena, "%.*s", (int)length, t->at - length) : NULL;
}

const char *tokens_take_argument(tokens *t) {
  const char *token = tokens_take_any(t);
  size_t stem = token ? strcspn(token, ".") : 0;
  for (int i = 0; token && t->formals && t->formals[i]; i++)
    if (strlen(t->formals[i]) == stem && strncasecmp(t->formals[i], token, stem) == 0)
      return arena_printf(t->arena, "%s%s", t->actuals[i], token + stem);
  return token;
}

const char *tokens_take_arguments(tokens *t, const char *owner, token_list *list) {
  bool more = tokens_take(t, '(') && !tokens_take(t, ')');
  while (more) {
    const char *token = tokens_take_argument(t);
    if (!token)
      return tokens_expected(t, "a name or a number");
    if (strlen(token) > LONGEST_ARGUMENT && !t->has_lines)
      return arena_printf(t->arena, "'%.20s...' has over %d letters", token, LONGEST_ARGUMENT);
    if (list->count == MOST_ARGUMENTS)
      return arena_printf(t->arena, "%.40s has over %d arguments", owner, MOST_ARGUMENTS);
    PUSH(t->arena, *list, token);
    more = tokens_take(t, ',');
    if (!more && !tokens_take(t, ')'))
      return tokens_expected(t, "',' or ')'");
  }
  PUSH(t->arena, *list, NULL);
  list->count--;
  return NULL;
}

const char *tokens_expected(tokens *t, const char *what) {
  if (tokens_at_end(t))
    return arena_printf(t->arena, "expected %s at the end of the recipe", what);
  return arena_printf(t->arena, "expected %s before '%.20s'", what, t->at);
}

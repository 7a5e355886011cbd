/* The words and signs of a recipe's text, for the parser. */
#ifndef CMIC_RECIPE_TOKENS_H
#define CMIC_RECIPE_TOKENS_H

#include "base/arena.h"

#include <stdbool.h>

/* Ends with NULL, which `count` leaves out. */
typedef LIST(const char *) token_list;

typedef struct {
  arena *arena;
  const char *at;
  bool has_lines;                        /* names may hold '@' */
  const char *const *formals, **actuals; /* in the body of a definition that is being used */
} tokens;

bool tokens_at_end(tokens *t);
bool tokens_at(tokens *t, char sign);

/* These take the next sign, or word in any letter case, if it is the one given. */
bool tokens_take(tokens *t, char sign);
bool tokens_take_word(tokens *t, const char *word);

/* A name or a number, or NULL. In an argument, a formal is replaced by its actual. */
const char *tokens_take_any(tokens *t);
const char *tokens_take_argument(tokens *t);

/* Arguments in parentheses, or none without. Returns NULL, or what is wrong. */
const char *tokens_take_arguments(tokens *t, const char *owner, token_list *list);

/* The message that `what` is missing here. */
const char *tokens_expected(tokens *t, const char *what);

#endif

/* Reads a nest's text line by line and word by word, for parse.c. A mistake ends the reading with a
   jump to `escape`. */
#ifndef CMIC_NEST_WORDS_H
#define CMIC_NEST_WORDS_H

#include "base/arena.h"

#include <setjmp.h>
#include <stdbool.h>

typedef struct {
  arena *arena;
  const char *rest; /* the text after `word` */
  const char *word; /* the next one; empty at the end of a line */
  int line;
  const char *mistake;
  jmp_buf escape;
} words;

/* Moves on from a line that has been read whole to the next that has words, if there is one. */
bool words_next_line(words *w);

void words_fail(words *w, const char *format, ...) __attribute__((noreturn, format(printf, 2, 3)));
void words_unexpected(words *w, const char *wanted) __attribute__((noreturn));

/* Takes the next word if it is this one, in any letter case. */
bool words_accept(words *w, const char *word);
void words_expect(words *w, const char *word);

bool words_at_number(const words *w);

/* These take the next word. `what` names it for messages. */
const char *words_name(words *w, const char *what);
long words_number(words *w, const char *what, long low, long high);

/* The number, after `prefix`, of one of the `count` things that have been defined. */
int words_reference(words *w, const char *what, const char *prefix, int count);

/* The number, after `prefix`, with which the definition of thing number `count` starts. */
void words_label(words *w, const char *prefix, int count);

#endif

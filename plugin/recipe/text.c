#include "recipe/text.h"

#include "base/number.h"

#include <ctype.h>
#include <limits.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* FNV-1a. */
const char *text_hash(arena *a, const char *bytes, size_t length) {
  uint32_t hash = 2166136261U;
  for (size_t i = 0; i < length; i++)
    hash = (hash ^ (unsigned char)bytes[i]) * 16777619U;
  return arena_printf(a, "%08x", hash);
}

enum { COMPARED_LETTERS = 32 };

static bool same_letter(char x, char y) {
  return tolower((unsigned char)x) == tolower((unsigned char)y);
}

/* The number of letters to insert, remove, replace or swap to turn one word into the other. */
static int distance(const char *from, const char *to) {
  int edits[COMPARED_LETTERS + 1][COMPARED_LETTERS + 1];
  int height = (int)strnlen(from, COMPARED_LETTERS), width = (int)strnlen(to, COMPARED_LETTERS);
  for (int i = 0; i <= height; i++)
    for (int j = 0; j <= width; j++) {
      edits[i][j] = i + j;
      if (i && j)
        edits[i][j] = (int)lesser(edits[i - 1][j - 1] + !same_letter(from[i - 1], to[j - 1]),
                                  lesser(edits[i - 1][j], edits[i][j - 1]) + 1);
      if (i > 1 && j > 1 && same_letter(from[i - 1], to[j - 2]) &&
          same_letter(from[i - 2], to[j - 1]))
        edits[i][j] = (int)lesser(edits[i][j], edits[i - 2][j - 2] + 1);
    }
  return edits[height][width];
}

const char *text_nearest(const char *word, const char *const *words) {
  const char *nearest = *words;
  for (int least = INT_MAX; *words; words++) {
    int edits = distance(word, *words);
    nearest = edits < least ? *words : nearest;
    least = (int)lesser(least, edits);
  }
  return nearest;
}

bool text_to_number(const char *text, long *number) {
  char *end;
  *number = strtol(text, &end, 10);
  if (end == text)
    return false;
  if (*end == '.')
    end += 1 + strspn(end + 1, "0");
  return !*end && *number >= -TEXT_MAX_NUMBER && *number <= TEXT_MAX_NUMBER;
}

bool text_is_word(const char *text) {
  if (!isalpha((unsigned char)*text))
    return false;
  while (isalnum((unsigned char)*text) || *text == '_')
    text++;
  return !*text;
}

/* Captures the calls that the tuner wishes for. At such a call the runtime starts the tuner's
   runner, and sends it each piece of the program's memory that it asks for. */
#ifndef CMIC_RUNTIME_WISH_H
#define CMIC_RUNTIME_WISH_H

#include "runtime/examples.h"

#include <limits.h>

/* Names a file of wishes, in which those for one site follow one another. */
#define WISH_VARIABLE "CMIC_WISHES"

/* Whoever creates this file beside a wish's path has taken the wish. It gets the runner's errors.
 */
#define WISH_LOG_SUFFIX ".log"

/* The runner's exit status if a later call may suit it better. */
enum { WISH_AGAIN = 4 };

/* The first call from a thread's `ordinal`th on whose values are all in range. The runner's
   arguments are "capture", the path, the floating-point control word, and the nest's inputs. */
typedef struct {
  uint64_t site, ordinal;
  int64_t low[RUNTIME_MOST_VALUES], high[RUNTIME_MOST_VALUES];
  char runner[PATH_MAX], path[PATH_MAX];
} wish;

/* The runner writes these to its standard input, a socket, and reads the bytes from there. */
typedef struct {
  uint64_t address, bytes;
} wish_piece;

static inline uint64_t wish_site(const char *name, const char *about) {
  uint64_t hash = 0;
  for (const char *text = name; text; text = text == name ? about : NULL)
    for (const char *c = text; *c; c++)
      hash = (hash ^ (unsigned char)*c) * 0x100000001b3U;
  return hash;
}

/* One thread's wishes for one site. */
typedef struct {
  const wish *first;
  uint32_t open, taken; /* a bit for each */
  uint32_t misses, refusals;
} wishes;

void wishes_start(wishes *w, const runtime_site *site);

/* Captures the call that is about to begin, if an open wish is for it. */
void wishes_offer(wishes *w, const examples *e, const int64_t *arguments, uint64_t ordinal);

#endif

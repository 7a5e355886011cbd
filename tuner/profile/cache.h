/* A set-associative cache that evicts the least recently used line. */
#ifndef CMIC_TUNER_CACHE_H
#define CMIC_TUNER_CACHE_H

#include "plan/calibration.h"

#include <stdint.h>

typedef struct {
  unsigned long sets;
  int ways, line_shift;
  uint64_t *lines; /* each set's, latest first; zero for an empty way */
} cache;

/* A miss in a set that still had room might have been a hit, had the simulation begun earlier. */
typedef enum { CACHE_HIT, CACHE_MISS, CACHE_COLD } cache_answer;

cache cache_new(arena *a, const calibrated_cache *shape);
void cache_empty(cache *c);

static inline cache_answer cache_access(cache *c, unsigned long address) {
  uint64_t line = (address >> c->line_shift) + 1, moved = line;
  unsigned long set = c->sets & (c->sets - 1) ? line % c->sets : line & (c->sets - 1);
  uint64_t *way = c->lines + set * c->ways;
  for (const uint64_t *end = way + c->ways; way < end; way++) {
    uint64_t held = *way;
    *way = moved;
    if (held == line)
      return CACHE_HIT;
    moved = held;
  }
  return moved ? CACHE_MISS : CACHE_COLD;
}

#endif

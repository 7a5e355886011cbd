#include "tuner/profile/cache.h"

#include <math.h>
#include <string.h>

cache cache_new(arena *a, const calibrated_cache *shape) {
  cache c = {.sets = (unsigned long)fmax(1, shape->bytes / shape->line_bytes / shape->ways),
             .ways = (int)shape->ways,
             .line_shift = ilogb(shape->line_bytes)};
  c.lines = NEW_ARRAY(a, uint64_t, c.sets * c.ways);
  return c;
}

void cache_empty(cache *c) { memset(c->lines, 0, c->sets * c->ways * sizeof *c->lines); }

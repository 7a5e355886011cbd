/* A captured call: the memory that it touches, before and after the untransformed nest has run.
   The memory goes back to the addresses that it had, so pointers in it and alignment stay as they
   were. */
#ifndef CMIC_TUNER_SNAPSHOT_H
#define CMIC_TUNER_SNAPSHOT_H

#include "runtime/abi.h"
#include "tuner/codelet/call.h"
#include "tuner/support/error.h"

#define SNAPSHOT_SUFFIX ".snapshot"

typedef struct {
  uint64_t address, bytes;
} snapshot_range;

/* `before` and `after` are places in the file. They are equal if the call changes nothing here. */
typedef struct {
  snapshot_range range, changed;
  uint64_t before, after;
} snapshot_piece;

/* The file starts with this. At `tables` come the regions, the dead ranges and the pieces. */
typedef struct {
  uint64_t control; /* of floating-point arithmetic */
  uint64_t inputs[RUNTIME_MOST_VALUES];
  long values[RUNTIME_MOST_VALUES];
  call_place places[RUNTIME_MOST_VALUES];
  int value_count;
  call_size size;
  double shortened;     /* how many times more work the program's call was */
  double seconds;       /* of the untransformed nest */
  bool doubles, floats; /* whether the nest stores any */
  bool reassociates;
  bool has_avx512;
  uint64_t tables;
  int region_count, dead_count, piece_count;
} snapshot_header;

typedef struct {
  GMappedFile *file;
  const snapshot_header *call;
  const snapshot_range *regions; /* the program's mappings that hold the pieces */
  const snapshot_range *dead;    /* variables whose life ends in the nest; zero afterwards */
  const snapshot_piece *pieces;
} snapshot;

bool snapshot_open(snapshot *s, const char *path, GError **error);
void snapshot_close(snapshot *s);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(snapshot, snapshot_close)

/* Maps zeros there. Returns false, with EEXIST if this process has something else in the way. */
bool snapshot_reserve(snapshot_range range, int protection);

/* Reserves the regions and fills them. */
bool snapshot_load(const snapshot *s);

/* Undoes a call: one that did as the untransformed nest does, or with `all` any call. */
void snapshot_restore(const snapshot *s, bool all);

/* Zeroes the part of a piece that is in the dead ranges. */
void snapshot_clear_dead(snapshot_range piece, const snapshot_range *dead, int count);

/* How many words of memory differ from what the untransformed nest leaves. */
size_t snapshot_differences(const snapshot *s);

/* Where a call finds its data: as the same call leaves it, in the last cache, or in none. */
typedef enum { CACHE_WARM, CACHE_OUTER, CACHE_NONE, CACHE_STATES } cache_state;
extern const char *const cache_state_names[CACHE_STATES];

void snapshot_evict(const snapshot *s, cache_state state);

#endif

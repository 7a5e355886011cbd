/* One call of a nest, as the values of nest/capture.h: how much work it is, and how to make less of
   it without changing the nest's code. */
#ifndef CMIC_TUNER_CALL_H
#define CMIC_TUNER_CALL_H

#include "tuner/profile/replay.h"

#include <stdint.h>

/* Both are zero if the values make no sense. */
typedef struct {
  double work; /* operations and accesses */
  double footprint;
} call_size;

call_size call_measure(replay *r, const long *values);

/* Marks the values that bound loops and are not addresses. */
bool *call_bounds(const nest *n, const long *values);

/* Halves bounds of a call that takes long: first those of loops that only repeat, then others for
   as long as the data stays in the same cache. `caches` has the bytes of each level. */
void call_shorten(replay *r, long *values, double seconds_for_work, const double *caches);

/* Where a value is: in memory at `address`, or if that is zero among the inputs. */
typedef struct {
  uint64_t address;
  int input, bytes;
} call_place;

/* Finds the values and their places, given the inputs. `peek` reads memory, and gives zero where
   there is none. Returns false if the values do not follow from that. */
bool call_read(const nest *n, const uint64_t *inputs, uint64_t (*peek)(uint64_t address, int bytes),
               long *values, call_place *places);

/* Changes the inputs and this process's memory from the values `from` to the values `to`. */
void call_write(const call_place *places, const long *from, const long *to, int count,
                uint64_t *inputs);

#endif

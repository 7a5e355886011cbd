/* What the cost model and lowering know of a processor. */
#ifndef CMIC_PLAN_MACHINE_H
#define CMIC_PLAN_MACHINE_H

#include <stdbool.h>

typedef enum { SIMD_SSE2, SIMD_SSE4, SIMD_AVX, SIMD_AVX2, SIMD_AVX512, SIMD_NEON, SIMD_COUNT } isa;

enum { CACHE_LEVELS = 3 };

typedef struct {
  long bytes;
  double fill_rate; /* bytes a cycle that arrive from the next level in a stream */
  double miss_cost; /* cycles for a line that no stream foretold, with several misses under way */
} cache_level;

typedef struct {
  const char *name;
  const char *target; /* GCC's target attribute, if the host function lacks this instruction set */
  unsigned long cpu_flags; /* then, the bits that libgcc sets on a processor that has it */

  int vector_bytes, integer_vector_bytes, registers;
  int masked_bytes; /* the smallest element that masked loads and stores take, or zero */
  bool rounds;      /* it has instructions for floor and its kin */
  bool broadcasts;  /* a load can fill all lanes */

  /* Instructions a cycle. */
  double issue_rate, vector_rate, multiply_rate, load_rate, store_rate, shuffle_rate;

  /* Cycles. */
  double add_latency, multiply_latency, divide_latency, divide_cost, forward_latency;
  double branch_miss, call_cost, masked_store_cost;
  int window; /* instructions in flight */

  int line_bytes;
  cache_level caches[CACHE_LEVELS];
} machine;

/* The elements in a step of `step_bytes`, if lanes that far apart are best picked from whole
   vectors; else zero. */
int machine_spacing(long step_bytes, int element_bytes, int lanes);

/* Whether lanes with that spacing take only a blend of two vectors. */
bool machine_alternates(int spacing, int element_bytes);

/* Cache sizes of zero are replaced by usual ones. A `dispatched` machine is chosen at run time. */
machine machine_describe(isa set, bool dispatched, long l1_bytes, long l2_bytes);

#endif

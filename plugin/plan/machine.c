#include "plan/machine.h"

/* Bits of the feature word in libgcc's __cpu_model. */
enum {
  CPU_AVX2 = 1 << 10,
  CPU_AVX512F = 1 << 15,
  CPU_AVX512VL = 1 << 20,
  CPU_AVX512BW = 1 << 21,
  CPU_AVX512DQ = 1 << 22,
};

static const struct {
  const char *name, *target;
  unsigned long cpu_flags;
  int vector_bytes, integer_vector_bytes, registers, masked_bytes;
  bool rounds, broadcasts;
} sets[SIMD_COUNT] = {
    [SIMD_SSE2] = {"sse2", "sse2", 0, 16, 16, 16, 0, false, false},
    [SIMD_SSE4] = {"sse4", "sse4.2", 0, 16, 16, 16, 0, true, false},
    [SIMD_AVX] = {"avx", "avx", 0, 32, 16, 16, 4, true, true},
    [SIMD_AVX2] = {"avx2", "avx2", CPU_AVX2, 32, 32, 16, 4, true, true},
    [SIMD_AVX512] = {"avx512", "avx512f,avx512vl,avx512bw,avx512dq",
                     CPU_AVX512F | CPU_AVX512VL | CPU_AVX512BW | CPU_AVX512DQ, 64, 64, 32, 1, true,
                     true},
    [SIMD_NEON] = {"neon", "+simd", 0, 16, 16, 32, 0, true, true},
};

/* The rates and latencies are those that the out-of-order cores of the last decade have in common.
 */
static const machine usual = {
    .issue_rate = 4.5,
    .vector_rate = 3,
    .multiply_rate = 2,
    .load_rate = 2,
    .store_rate = 1,
    .shuffle_rate = 1.5,
    .add_latency = 3.5,
    .multiply_latency = 4,
    .divide_latency = 13,
    .divide_cost = 4.5,
    .forward_latency = 7,
    .branch_miss = 15,
    .call_cost = 25,
    .masked_store_cost = 6,
    .window = 200,
    .line_bytes = 64,
    .caches = {{32L << 10, 28, 3}, {512L << 10, 18, 7}, {16L << 20, 7, 25}},
};

machine machine_describe(isa set, bool dispatched, long l1_bytes, long l2_bytes) {
  /* For some processors GCC reports the last level, which all cores share, as the second. */
  const long largest_l2 = 2L << 20;
  machine m = usual;
  m.name = sets[set].name;
  m.target = dispatched ? sets[set].target : 0;
  m.cpu_flags = dispatched ? sets[set].cpu_flags : 0;
  m.vector_bytes = sets[set].vector_bytes;
  m.integer_vector_bytes = sets[set].integer_vector_bytes;
  m.registers = sets[set].registers;
  m.masked_bytes = sets[set].masked_bytes;
  m.rounds = sets[set].rounds;
  m.broadcasts = sets[set].broadcasts;
  if (l1_bytes && l1_bytes <= 2 * usual.caches[0].bytes)
    m.caches[0].bytes = l1_bytes;
  if (l2_bytes > m.caches[0].bytes && l2_bytes <= largest_l2)
    m.caches[1].bytes = l2_bytes;
  return m;
}

int machine_spacing(long step_bytes, int element_bytes, int lanes) {
  enum { WIDEST = 4 };
  long spacing = step_bytes / element_bytes;
  return step_bytes % element_bytes == 0 && spacing >= 2 && spacing <= WIDEST &&
                 lanes >= 2 * spacing
             ? (int)spacing
             : 0;
}

bool machine_alternates(int spacing, int element_bytes) {
  return spacing == 2 && element_bytes >= (int)sizeof(float);
}

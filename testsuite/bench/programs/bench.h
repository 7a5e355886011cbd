/* Every program takes a size and a number of rounds, and reports as the workloads do. */
#ifndef BENCH_H
#define BENCH_H

#include "../../workloads/workload.h"

#include <math.h>
#include <string.h>

/* As if the function were in a file of its own. */
#define KERNEL __attribute__((noinline))

#define SIZE argument(argc, argv, 1, 16)

/* Runs the statement for the number of rounds asked, and gives the seconds taken. */
#define TIMED(...)                                                                                 \
  ({                                                                                               \
    int rounds_ = argument(argc, argv, 2, 1);                                                      \
    double start_ = now();                                                                         \
    while (rounds_-- > 0) {                                                                        \
      __VA_ARGS__;                                                                                 \
    }                                                                                              \
    now() - start_;                                                                                \
  })

static inline float *random_floats(size_t count) {
  float *values = (float *)malloc(count * sizeof *values);
  for (size_t i = 0; i < count; i++)
    values[i] = (float)next_unit();
  return values;
}

static inline uint8_t *random_bytes(size_t count, unsigned below) {
  uint8_t *values = (uint8_t *)malloc(count);
  for (size_t i = 0; i < count; i++)
    values[i] = next_random() % below;
  return values;
}

#ifdef __cplusplus
#include <vector>

template <class T> std::vector<T> random_vector(size_t count, double scale = 1) {
  std::vector<T> values(count);
  for (T &value : values)
    value = T(scale * next_unit());
  return values;
}

template <class T> void report(double seconds, const std::vector<T> &result) {
  report(seconds, result.data(), result.size() * sizeof(T));
}

template <class T> void report(double seconds, const std::vector<std::vector<T>> &rows) {
  std::vector<T> flat;
  for (const auto &row : rows)
    flat.insert(flat.end(), row.begin(), row.end());
  report(seconds, flat);
}
#endif

#endif

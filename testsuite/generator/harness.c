/* Linked with every file of generated programs: makes their arguments and hashes their results. */
#include "harness.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

typedef enum { ORDINARY, TINY, EMPTY, OVERLAPPING, SHORT_ROWS } call_kind;

static const call_kind calls[] = {ORDINARY, ORDINARY,    ORDINARY,    TINY,        TINY,      EMPTY,
                                  EMPTY,    OVERLAPPING, OVERLAPPING, OVERLAPPING, SHORT_ROWS};
static const size_t type_size[TYPES] = {1, 2, 4, 8, 1, 2, 4, 8, 4, 8, 16, 8, 16};
enum { SECONDS_ALLOWED = 20, LONG_DOUBLE_BYTES = 10 };

typedef struct {
  const array_shape *shape;
  size_t extent, cells, bytes;
  char *data;
  char *block; /* null if the data lies in another array's block */
  size_t block_bytes;
  void **tables[2];
} storage;

static storage arrays[MOST_ARRAYS];
static uint64_t state, hash;

static size_t below(size_t count) { return (uint64_t)random_next(&state) * count >> 32; }

static void *allocate(size_t bytes) {
  void *memory = calloc(1, bytes ? bytes : 1);
  if (!memory)
    abort();
  return memory;
}

void array_load(int array, void *to) { memcpy(to, arrays[array].data, arrays[array].bytes); }
void array_store(int array, const void *from) {
  memcpy(arrays[array].data, from, arrays[array].bytes);
}

/* A complex array is filled and hashed as an array of its parts. */
static type part_type(type t) { return t == C32 ? F32 : t == C64 ? F64 : t; }

static double random_real(void) { return random_next(&state) / 2147483659.0 - 1; }

/* Wide signed integers start small: the generator counts on that to rule out overflow. */
static void fill(const storage *array, int largest_size) {
  type t = part_type(array->shape->type);
  for (char *at = array->block; at < array->block + array->block_bytes; at += type_size[t]) {
    uint64_t bits = random_next(&state);
    if (array->shape->is_index)
      bits %= largest_size;
    else if (t == I32 || t == I64)
      bits = bits % 2001 - 1000;
    else if (t == U64)
      bits = bits << 32 | random_next(&state);
    if (t == F32)
      *(float *)at = random_real();
    else if (t == F64)
      *(double *)at = random_real();
    else if (t == F80)
      *(long double *)at = random_real() / 1.1L;
    else
      memcpy(at, &bits, type_size[t]);
  }
}

static bool is_nan(type t, const void *at) {
  return (t == F32 && isnan(*(const float *)at)) || (t == F64 && isnan(*(const double *)at)) ||
         (t == F80 && isnan(*(const long double *)at));
}

/* All NaNs hash alike, since their signs and payloads depend on the order of operands. */
static void hash_elements(type t, const void *data, size_t bytes) {
  for (const char *at = data; at < (const char *)data + bytes; at += type_size[t]) {
    uint64_t words[2] = {0, 0};
    if (is_nan(t, at))
      words[1] = UINT64_MAX;
    else
      memcpy(words, at, t == F80 ? LONG_DOUBLE_BYTES : type_size[t]);
    hash = (hash ^ hash >> 29 ^ words[0]) * 0x9e3779b97f4a7c15u + words[1];
  }
}

static int largest(const call_sizes *sizes) {
  return (int)fmax(fmax(sizes->n, sizes->m), fmax(sizes->p, LEAST_SIZE));
}

static call_sizes choose_sizes(const program_shape *shape, call_kind kind) {
  int size[3];
  for (int i = 0; i < 3; i++)
    size[i] = kind == TINY ? 1 + (int)below(3) : shape->limit - (int)below(shape->limit * 3 / 4);
  if (kind == EMPTY)
    size[below(3)] = shape->negative ? -(int)below(4) : 0;
  call_sizes sizes = {.n = size[0], .m = size[1], .p = size[2], .s = (int)below(3)};
  sizes.e = extent_for(shape, largest(&sizes));
  sizes.ld = kind == SHORT_ROWS ? (int)below(sizes.e) : sizes.e;
  return sizes;
}

static void measure(storage *array, const array_shape *shape, size_t extent) {
  *array = (storage){.shape = shape, .extent = extent, .cells = 1};
  for (int i = 0; i < shape->rank; i++)
    array->cells *= extent;
  array->bytes = array->block_bytes = array->cells * shape->fields * type_size[shape->type];
}

/* Moves `guest` into the block of `host`. C lets arrays of arrays overlap by whole rows only. */
static void overlap(storage *host, storage *guest) {
  bool by_rows = host->shape->layout == SHAPED || host->shape->layout == FIXED;
  size_t steps = by_rows ? host->extent : host->cells;
  size_t choices[] = {0, 1, 2, host->extent % steps, below(steps), steps - 1};
  size_t offset = choices[below(sizeof choices / sizeof *choices)] * (host->bytes / steps);
  host->block_bytes += offset;
  host->data = host->block = allocate(host->block_bytes);
  guest->data = host->data + offset;
}

static void overlap_one_pair(int count) {
  for (int attempt = 0; attempt < 20; attempt++) {
    storage *first = &arrays[attempt < 5 ? 0 : below(count)], *second = &arrays[below(count)];
    if (first == second || !first->shape->may_overlap ||
        memcmp(first->shape, second->shape, sizeof(array_shape)) != 0)
      continue;
    if (below(2))
      overlap(first, second);
    else
      overlap(second, first);
    return;
  }
}

/* Tables of row pointers, in which two rows may be exchanged, or be the same. */
static void *row_tables(storage *array, bool share_a_row) {
  char *level = array->data;
  size_t count = array->cells, stride = array->bytes / array->cells * array->extent;
  for (int i = 0; i < array->shape->rank - 1; i++) {
    count /= array->extent;
    void **table = array->tables[i] = allocate(count * sizeof *table);
    for (size_t row = 0; row < count; row++)
      table[row] = level + row * stride;
    size_t one = below(count), other = below(count);
    table[one] = level + other * stride;
    if (!share_a_row)
      table[other] = level + one * stride;
    level = (char *)table;
    stride = array->extent * sizeof *table;
  }
  return level;
}

static void make_arrays(const program_shape *shape, const call_sizes *sizes, call_kind kind,
                        void **arguments) {
  for (int i = 0; i < shape->array_count; i++) {
    const array_shape *array = &shape->arrays[i];
    bool fixed = array->layout == FIXED || array->layout == STATIC;
    measure(&arrays[i], array, fixed ? extent_for(shape, shape->limit) : sizes->e);
  }
  if (kind == OVERLAPPING)
    overlap_one_pair(shape->array_count);
  for (int i = 0; i < shape->array_count; i++) {
    storage *array = &arrays[i];
    if (!array->data)
      array->data = array->block = allocate(array->bytes);
    if (array->block)
      fill(array, largest(sizes));
    bool share_a_row = kind == SHORT_ROWS && array->shape->may_overlap;
    arguments[i] = array->shape->layout == ROWS ? row_tables(array, share_a_row) : array->data;
  }
}

static void call_once(const program_shape *shape, entry_point *entry, call_kind kind) {
  call_sizes sizes = choose_sizes(shape, kind);
  void *arguments[MOST_ARRAYS];
  double reals[MOST_RESULTS] = {random_real()};
  int64_t wholes[MOST_RESULTS] = {0};
  make_arrays(shape, &sizes, kind, arguments);
  entry(&sizes, arguments, reals, wholes);
  hash = 0;
  hash_elements(F64, reals, sizeof reals);
  hash_elements(I64, wholes, sizeof wholes);
  for (storage *array = arrays; array < arrays + shape->array_count; array++) {
    if (array->block)
      hash_elements(part_type(array->shape->type), array->block, array->block_bytes);
    free(array->block);
    free(array->tables[0]);
    free(array->tables[1]);
  }
}

/* Each program runs in its own process, so that a crash or a hang is laid at the right door. */
void check_program(const program_shape *shape, entry_point *entry) {
  int status = -1;
  if (fork() == 0) {
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value = {SECONDS_ALLOWED}}, NULL);
    state = ~(uint64_t)shape->seed;
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
      call_once(shape, entry, calls[i]);
      printf("%d %zu %016llx\n", shape->seed, i, (unsigned long long)hash);
    }
    fflush(stdout);
    _exit(0);
  }
  wait(&status);
  if (status != 0)
    dprintf(STDOUT_FILENO, "%d died with wait status %d\n", shape->seed, status);
}

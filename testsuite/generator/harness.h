/* What a generated program and the harness that calls it agree on. */
#ifndef CMIC_GENERATOR_HARNESS_H
#define CMIC_GENERATOR_HARNESS_H

#include <stdint.h>

typedef enum { I8, I16, I32, I64, U8, U16, U32, U64, F32, F64, F80, C32, C64, TYPES } type;

typedef enum {
  FLAT,      /* a[i * ld + j] */
  SHAPED,    /* variable-length or explicit-shape */
  FIXED,     /* a pointer to rows of constant length */
  STATIC,    /* a static or module array of constant size */
  ROWS,      /* T ** and T *** */
  VECTOR,    /* std::vector, flat */
  NESTED,    /* std::vector of std::vector */
  GRID,      /* a class with operator() */
  ASSUMED,   /* assumed shape */
  POINTER,   /* a Fortran pointer */
  ALLOCATED, /* allocatable */
} layout;

enum { MOST_ARRAYS = 32, MOST_RESULTS = 64, LEAST_SIZE = 4, MARGIN = 4 };

/* Both descriptions hold only ints, so that any language can write them as an array. */
typedef struct {
  int type, layout, rank;
  int fields;      /* elements per cell: 2 in an array of structs */
  int is_index;    /* holds subscripts */
  int may_overlap; /* with others that are alike */
} array_shape;

typedef struct {
  int seed;
  int limit;    /* of the sizes n, m and p */
  int reach;    /* subscripts stay under reach * (the largest size) + MARGIN */
  int negative; /* sizes may be negative */
  int array_count;
  array_shape arrays[MOST_ARRAYS];
} program_shape;

/* `e` is the extent of every dimension, `ld` that of flat arrays, and `s` an offset up to 2. */
typedef struct {
  int n, m, p, e, ld, s;
} call_sizes;

typedef void entry_point(const call_sizes *sizes, void **arrays, double *reals, int64_t *wholes);

/* Calls the program on ordinary, tiny, empty and overlapping arguments, and prints a line
   "SEED CALL HASH" for each. */
void check_program(const program_shape *shape, entry_point *entry);

/* For arrays that own their storage: copy the current call's array in, and back out. */
void array_load(int array, void *to);
void array_store(int array, const void *from);

static inline int extent_for(const program_shape *shape, int size) {
  return shape->reach * size + MARGIN;
}

static inline uint32_t random_next(uint64_t *state) {
  uint64_t z = *state += 0x9e3779b97f4a7c15u;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9u;
  z = (z ^ z >> 27) * 0x94d049bb133111ebu;
  return (uint32_t)(z >> 32);
}

#endif

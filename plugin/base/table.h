/* A hash table from byte strings to one word each, in an arena. */
#ifndef CMIC_BASE_TABLE_H
#define CMIC_BASE_TABLE_H

#include "base/arena.h"

typedef union {
  long number;
  const void *pointer;
} table_value;

/* Empty when zeroed. */
typedef struct {
  struct table_entry **buckets;
  size_t bucket_count, count;
} table;

/* The value kept under the key, which is zero when the key is new. Its address never changes. */
table_value *table_slot(arena *a, table *t, const void *key, size_t size);

#endif

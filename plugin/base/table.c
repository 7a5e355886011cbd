#include "base/table.h"

#include <stdint.h>
#include <string.h>

enum { FIRST_BUCKETS = 32 };

typedef struct table_entry {
  struct table_entry *next;
  uint64_t hash;
  size_t size;
  table_value value;
  unsigned char key[];
} entry;

static uint64_t hash_bytes(const unsigned char *bytes, size_t size) {
  uint64_t hash = size;
  for (size_t at = 0; at < size; at += sizeof hash) {
    uint64_t word = 0;
    memcpy(&word, bytes + at, size - at < sizeof word ? size - at : sizeof word);
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    hash ^= hash >> 29;
  }
  return hash;
}

static void link_entry(table *t, entry *e) {
  entry **bucket = &t->buckets[e->hash % t->bucket_count];
  e->next = *bucket;
  *bucket = e;
}

static void grow(arena *a, table *t) {
  table old = *t;
  t->bucket_count = old.bucket_count ? 4 * old.bucket_count : FIRST_BUCKETS;
  t->buckets = NEW_ARRAY(a, entry *, t->bucket_count);
  for (size_t i = 0; i < old.bucket_count; i++)
    for (entry *e = old.buckets[i], *next = NULL; e; e = next) {
      next = e->next;
      link_entry(t, e);
    }
}

table_value *table_slot(arena *a, table *t, const void *key, size_t size) {
  if (t->count >= t->bucket_count)
    grow(a, t);
  uint64_t hash = hash_bytes(key, size);
  for (entry *e = t->buckets[hash % t->bucket_count]; e; e = e->next)
    if (e->hash == hash && e->size == size && memcmp(e->key, key, size) == 0)
      return &e->value;
  entry *e = arena_alloc(a, sizeof *e + size);
  e->hash = hash;
  e->size = size;
  memcpy(e->key, key, size);
  link_entry(t, e);
  t->count++;
  return &e->value;
}

/* glibc's obstacks would do, but the compiler exports functions of the same names. */
#include "base/arena.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_BYTES = 64 * 1024, FIRST_ROOM = 4, ALIGNMENT = sizeof(max_align_t) / 2 };

typedef struct chunk {
  struct chunk *previous;
  size_t size;
  max_align_t bytes[];
} chunk;

struct arena {
  chunk *newest;
  char *free;
  size_t left, total;
  chunk *spare; /* zeroed; trials come and go too often to give their memory back each time */
};

static void *zeroed(size_t size) {
  void *memory = calloc(1, size);
  if (!memory) {
    perror("cmic");
    exit(EXIT_FAILURE);
  }
  return memory;
}

arena *arena_new(void) { return zeroed(sizeof(arena)); }

static void free_chunks(chunk *c) {
  for (chunk *previous = NULL; c; c = previous) {
    previous = c->previous;
    free(c);
  }
}

void arena_free(arena *a) {
  if (a) {
    free_chunks(a->newest);
    free_chunks(a->spare);
  }
  free(a);
}

static void retire_newest(arena *a) {
  chunk *c = a->newest;
  a->newest = c->previous;
  if (c->size != CHUNK_BYTES) {
    free(c);
    return;
  }
  bool is_current = (char *)c->bytes + CHUNK_BYTES == a->free + a->left;
  memset(c->bytes, 0, is_current ? CHUNK_BYTES - a->left : CHUNK_BYTES);
  c->previous = a->spare;
  a->spare = c;
}

arena_mark arena_save(const arena *a) {
  return (arena_mark){a->newest, a->free, a->left, a->total};
}

void arena_restore(arena *a, arena_mark mark) {
  bool same_chunk = mark.free + mark.left == a->free + a->left;
  if (mark.left)
    memset(mark.free, 0, same_chunk ? mark.left - a->left : mark.left);
  while (a->newest != mark.newest)
    retire_newest(a);
  *a = (arena){mark.newest, mark.free, mark.left, mark.total, a->spare};
}

size_t arena_size(const arena *a) { return a->total; }

static char *add_chunk(arena *a, size_t size) {
  chunk *c = size == CHUNK_BYTES ? a->spare : NULL;
  if (c)
    a->spare = c->previous;
  else
    c = zeroed(sizeof *c + size);
  c->size = size;
  c->previous = a->newest;
  a->newest = c;
  a->total += size;
  return (char *)c->bytes;
}

void *arena_alloc(arena *a, size_t size) {
#ifdef __SANITIZE_ADDRESS__
  return add_chunk(a, size);
#endif
  size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
  if (size > CHUNK_BYTES / 8)
    return add_chunk(a, size);
  if (size >= a->left) {
    a->free = add_chunk(a, CHUNK_BYTES);
    a->left = CHUNK_BYTES;
  }
  a->left -= size;
  a->free += size;
  return a->free - size;
}

void *arena_copy(arena *a, const void *from, size_t size) {
  return size ? memcpy(arena_alloc(a, size), from, size) : NULL;
}

char *arena_printf(arena *a, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
  va_end(arguments);
  char *text = arena_alloc(a, size);
  va_start(arguments, format);
  vsnprintf(text, size, format, arguments);
  va_end(arguments);
  return text;
}

void *arena_grow(arena *a, void *items, int count, int *room, size_t size) {
  if (count < *room)
    return items;
  *room = count ? 2 * count : FIRST_ROOM;
  void *larger = arena_alloc(a, size * (size_t)*room);
  return count ? memcpy(larger, items, size * (size_t)count) : larger;
}

#include "base/arena.h"

#include <obstack.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define obstack_chunk_alloc malloc
#define obstack_chunk_free free

enum { CHUNK_BYTES = 64 * 1024, FIRST_ROOM = 4 };

struct arena {
  struct obstack stack;
};

arena *arena_new(void) {
  struct obstack stack;
  obstack_begin(&stack, CHUNK_BYTES);
  arena *a = obstack_alloc(&stack, sizeof *a);
  a->stack = stack;
  return a;
}

void arena_free(arena *a) {
  if (!a)
    return;
  struct obstack stack = a->stack;
  obstack_free(&stack, NULL);
}

void *arena_alloc(arena *a, size_t size) {
  return memset(obstack_alloc(&a->stack, (int)size), 0, size);
}

void *arena_copy(arena *a, const void *from, size_t size) {
  return size ? obstack_copy(&a->stack, from, (int)size) : NULL;
}

char *arena_printf(arena *a, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  obstack_vprintf(&a->stack, format, arguments);
  va_end(arguments);
  obstack_1grow(&a->stack, '\0');
  return obstack_finish(&a->stack);
}

void *arena_grow(arena *a, void *items, int count, int *room, size_t size) {
  if (count < *room)
    return items;
  *room = count ? 2 * count : FIRST_ROOM;
  void *larger = arena_alloc(a, size * (size_t)*room);
  return count ? memcpy(larger, items, size * (size_t)count) : larger;
}

/* Region allocation. Everything made for one nest lives in one arena and dies with it. */
#ifndef CMIC_BASE_ARENA_H
#define CMIC_BASE_ARENA_H

#include <stddef.h>

typedef struct arena arena;

arena *arena_new(void);
void arena_free(arena *a);
size_t arena_size(const arena *a);

/* Frees all that was allocated since the mark was taken. */
typedef struct {
  void *newest;
  char *free;
  size_t left, total;
} arena_mark;

arena_mark arena_save(const arena *a);
void arena_restore(arena *a, arena_mark mark);

/* Zeroed memory. Like the compiler around it, the process ends when the system has none left. */
void *arena_alloc(arena *a, size_t size);
void *arena_copy(arena *a, const void *from, size_t size);
char *arena_printf(arena *a, const char *format, ...) __attribute__((format(printf, 2, 3)));

#define NEW(a, type) ((type *)arena_alloc(a, sizeof(type)))
#define NEW_ARRAY(a, type, count) ((type *)arena_alloc(a, sizeof(type) * (size_t)(count)))

/* A growing array in an arena, empty when zeroed. Assignment shares the items: CLONE_LIST gives a
   list its own. */
#define LIST(type)                                                                                 \
  struct {                                                                                         \
    type *at;                                                                                      \
    int count, room;                                                                               \
  }

void *arena_grow(arena *a, void *items, int count, int *room, size_t size);

#define PUSH(a, list, ...)                                                                         \
  do {                                                                                             \
    __typeof__(*(list).at) pushed_ = __VA_ARGS__;                                                  \
    (list).at = (__typeof__((list).at))arena_grow(a, (list).at, (list).count, &(list).room,        \
                                                  sizeof(__typeof__(pushed_)));                    \
    (list).at[(list).count++] = pushed_;                                                           \
  } while (0)

#define CLONE_LIST(a, list)                                                                        \
  ((list).room = (list).count,                                                                     \
   (list).at = (__typeof__((list).at))arena_copy(                                                  \
       a, (list).at, sizeof(__typeof__(*(list).at)) * (size_t)(list).count))

/* Runs its statement with `item` pointing at each element in turn. */
#define EACH(item, list)                                                                           \
  for (__typeof__(*(list).at) *item = (list).at; item && item != (list).at + (list).count; item++)

#endif

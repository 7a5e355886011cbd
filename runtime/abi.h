/* What instrumented code and the runtime agree on. Each instrumented object has a constructor that
   opens RUNTIME_FILE and calls RUNTIME_ATTACH, so programs need no link flag. */
#ifndef CMIC_RUNTIME_ABI_H
#define CMIC_RUNTIME_ABI_H

#include <pthread.h>
#include <stdint.h>
#include <time.h>

#define RUNTIME_FILE "runtime.so"
/* The number changes with the types below, so that old objects are refused and not misread. */
#define RUNTIME_ATTACH "cmic_attach_4"

enum { RUNTIME_MOST_VALUES = 96 };

/* Input N gets the address RUNTIME_INVENTED + N * RUNTIME_INVENTED_BYTES if it stands for a
   variable that the original loops keep in registers, or that only the kernel has. */
#define RUNTIME_INVENTED 0x200000000000
#define RUNTIME_INVENTED_BYTES ((1L << 24) + 17 * 64)

/* A site's `about` is its line, one of these letters, a newline, and then the nest's text or why it
   has none. */
enum { SITE_ORIGINAL = 'o', SITE_TRANSFORMED = 't', SITE_NOT_LIFTED = 'n' };

/* One copy of a nest in the program. The plugin sets all but the last two members.

   `script`, unless it is null, tells how to find the values that fix a call's sizes and addresses.
   It starts with two numbers: the nest's inputs, which `enter` is given, and those values. Words in
   postfix order follow: aN is input N, vN is value N, cN a constant, and + - * are arithmetic. k
   takes the next value, and sN and uN read it, signed or not, from the N bytes at an address. */
typedef struct {
  const char *name, *about, *script;
  uintptr_t is_bounded; /* calls of about the same `size` take about as long */
  uintptr_t index, record;
} runtime_site;

/* Lets one thread's calls of a site pass untimed. While a call's size is under `limit` and *calls
   is under `due`, the program adds one to *calls and uses no hook. */
typedef struct {
  uint64_t limit, due;
  uint64_t *calls;
} runtime_gate;

/* `gate` is the site's thread-local pointer, for `enter` to set. `size` has the bits of all loop
   bounds that are known on entry. The inputs come last, as the bits of an int64_t. `leave` gets
   what `enter` returned. A call that ends by exception or longjmp never leaves. */
typedef struct {
  int64_t (*enter)(runtime_site *site, runtime_gate **gate, uint64_t size, ...);
  void (*leave)(runtime_site *site, int64_t token);
} runtime_hooks;

/* A static program opens the runtime with a second C library, which knows nothing of the program's
   exit, forks and thread keys, and has no fast clock. So each object hands over its own. */
typedef struct {
  int (*at_exit)(void (*)(void));
  int (*at_fork)(void (*)(void), void (*)(void), void (*)(void));
  int (*create_key)(pthread_key_t *, void (*)(void *));
  int (*set_key)(pthread_key_t, const void *);
  int (*get_time)(clockid_t, struct timespec *);
} runtime_libc;

#define RUNTIME_LIBC atexit, pthread_atfork, pthread_key_create, pthread_setspecific, clock_gettime

/* Fills in an object's hooks, or leaves them null if nothing can be recorded. */
void cmic_attach_4(runtime_hooks *hooks, const runtime_libc *own);

#endif

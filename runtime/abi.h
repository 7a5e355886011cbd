/* What instrumented code and the runtime agree on. Each instrumented object has a constructor that
   opens RUNTIME_FILE and calls RUNTIME_ATTACH, so programs need no link flag. */
#ifndef CMIC_RUNTIME_ABI_H
#define CMIC_RUNTIME_ABI_H

#include <stdint.h>

#define RUNTIME_FILE "runtime.so"
/* The number changes with the types below, so that old objects are refused and not misread. */
#define RUNTIME_ATTACH "cmic_attach_1"

/* One copy of a nest in the program. The plugin sets `name`; `index` is the runtime's. */
typedef struct {
  const char *name;
  uintptr_t index;
} runtime_site;

/* `leave` gets what `enter` returned. A call that ends by exception or longjmp never leaves. */
typedef struct {
  int64_t (*enter)(runtime_site *site);
  void (*leave)(runtime_site *site, int64_t token);
} runtime_hooks;

/* Fills in an object's hooks, or leaves them null if nothing can be recorded. */
void cmic_attach_1(runtime_hooks *hooks);

#endif

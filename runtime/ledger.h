/* The ledger: shared memory that a process and its forks count into. Each thread has records of
   its own, and they are always up to date, so a ledger in a file survives _exit, exec and kill. */
#ifndef CMIC_RUNTIME_LEDGER_H
#define CMIC_RUNTIME_LEDGER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Names the folder that gets one ledger file per process. */
#define LEDGER_VARIABLE "CMIC_PROFILE"
#define LEDGER_SUFFIX ".ledger"

enum { LEDGER_VERSION = 1, LEDGER_BYTES = 64 << 20, LEDGER_LINE = 64 };

typedef enum { RECORD_UNFINISHED, RECORD_NEST, RECORD_MODULE } record_kind;

/* One thread's totals for a nest, or the path of an instrumented program or library. */
typedef struct {
  uint32_t size, kind;
  uint64_t calls;
  int64_t nanoseconds; /* without the nests called from this one; an estimate if `sampled` */
  uint32_t sampled;
  char name[];
} record;

/* Records follow this header, each on cache lines of its own. */
typedef struct {
  char magic[8];
  uint64_t version;
  uint64_t used; /* over LEDGER_BYTES if records were lost */
} ledger;

/* A new ledger: a file in `folder`, or memory if that is NULL. NULL with errno on failure. */
ledger *ledger_create(const char *folder);

/* A zeroed record, or NULL if the ledger is full. Safe in threads and signal handlers. */
record *ledger_add(ledger *l, record_kind kind, const char *name);

/* Whether these bytes are a ledger of this version. */
bool ledger_is_valid(const void *bytes, size_t size);

/* The record after `previous`, or the first if that is NULL; NULL at the end. */
const record *ledger_next(const ledger *l, const record *previous);

#endif

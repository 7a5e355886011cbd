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

enum { LEDGER_VERSION = 3, LEDGER_BYTES = 64 << 20, LEDGER_LINE = 64 };

typedef enum {
  RECORD_UNFINISHED,
  RECORD_NEST,    /* one thread's totals for a nest */
  RECORD_MODULE,  /* the path of an instrumented program or library */
  RECORD_SITE,    /* a copy of a nest; its payload is the site's `about` */
  RECORD_STRATUM, /* a thread's calls of the linked site that took about as long: see `stratum` */
  RECORD_EVENT,   /* `calls` of a PAPI event, in the `nanoseconds` counted of the linked nest */
  RECORD_WAITING, /* an event that did not fit beside the others */
  RECORD_NOTE,    /* why counters are missing */
} record_kind;

enum { STRATUM_EXAMPLES = 4 };

/* The values of a few calls, drawn evenly from the `seen` timed calls of a stratum. */
typedef struct {
  uint64_t seen;
  uint32_t rank, width;                /* the logarithm of their time, and the values per call */
  uint64_t ordinals[STRATUM_EXAMPLES]; /* which of the thread's calls they were */
  int64_t values[];
} stratum;

typedef struct {
  uint32_t size, kind;
  uint64_t calls;
  int64_t nanoseconds; /* without the nests called from this one; an estimate if `sampled` */
  int64_t enclosed;    /* of those nests, if this one was lifted with their loops in it */
  uint32_t sampled;
  uint32_t link; /* the offset of another record, or zero */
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

/* A zeroed record with room for a payload, or NULL if the ledger is full. Safe in threads and
   signal handlers. */
record *ledger_add(ledger *l, record_kind kind, const char *name, size_t payload_bytes);

/* What follows the name, and how many bytes there is room for. */
void *record_payload(const record *r);
size_t record_room(const record *r);

/* The `link` that leads to a record, and the record that one leads to if it is of that kind. */
uint32_t ledger_link(const ledger *l, const record *r);
const record *ledger_follow(const ledger *l, uint32_t link, record_kind kind);

/* Follows a link that the caller made. */
static inline record *ledger_own(ledger *l, uint32_t link) { return (record *)((char *)l + link); }

/* Whether these bytes are a ledger of this version. */
bool ledger_is_valid(const void *bytes, size_t size);

/* The record after `previous`, or the first if that is NULL; NULL at the end. */
const record *ledger_next(const ledger *l, const record *previous);

#endif

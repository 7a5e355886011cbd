#include "runtime/ledger.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static const char magic[8] = "cmicprof";

static void *map_file(const char *folder) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/%d-XXXXXX" LEDGER_SUFFIX, folder, getpid());
  mkdir(folder, 0777);
  int file = mkostemps(path, strlen(LEDGER_SUFFIX), O_CLOEXEC);
  if (file < 0)
    return MAP_FAILED;
  void *bytes = MAP_FAILED;
  /* Writing the first page turns a full disk into an error here, not a signal later. */
  if (write(file, magic, sizeof magic) == sizeof magic && ftruncate(file, LEDGER_BYTES) == 0)
    bytes = mmap(NULL, LEDGER_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  close(file);
  if (bytes != MAP_FAILED)
    madvise(bytes, LEDGER_BYTES, MADV_RANDOM); /* or the first touch reads megabytes of holes */
  return bytes;
}

ledger *ledger_create(const char *folder) {
  ledger *l = folder ? map_file(folder)
                     : mmap(NULL, LEDGER_BYTES, PROT_READ | PROT_WRITE,
                            MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (l == MAP_FAILED)
    return NULL;
  *l = (ledger){.version = LEDGER_VERSION, .used = LEDGER_LINE};
  memcpy(l->magic, magic, sizeof magic);
  return l;
}

static size_t payload_offset(const char *name) { return sizeof(record) + (strlen(name) | 7) + 1; }

void *record_payload(const record *r) { return (char *)r + payload_offset(r->name); }
size_t record_room(const record *r) { return r->size - payload_offset(r->name); }

record *ledger_add(ledger *l, record_kind kind, const char *name, size_t payload_bytes) {
  size_t length = strlen(name) + 1;
  size_t size =
      (payload_offset(name) + payload_bytes + LEDGER_LINE - 1) / LEDGER_LINE * LEDGER_LINE;
  uint64_t offset = __atomic_fetch_add(&l->used, size, __ATOMIC_RELAXED);
  if (offset + size > LEDGER_BYTES)
    return NULL;
  record *r = (record *)((char *)l + offset);
  r->size = (uint32_t)size;
  memcpy(r->name, name, length);
  __atomic_store_n(&r->kind, kind, __ATOMIC_RELEASE);
  return r;
}

bool ledger_is_valid(const void *bytes, size_t size) {
  const ledger *l = bytes;
  return size == LEDGER_BYTES && memcmp(l->magic, magic, sizeof magic) == 0 &&
         l->version == LEDGER_VERSION;
}

uint32_t ledger_link(const ledger *l, const record *r) {
  return (uint32_t)((const char *)r - (const char *)l);
}

static const record *first_from(const ledger *l, size_t at) {
  const char *base = (const char *)l;
  size_t end = l->used < LEDGER_BYTES ? l->used : LEDGER_BYTES;
  while (at + LEDGER_LINE <= end) {
    const record *r = (const record *)(base + at);
    bool finished = __atomic_load_n(&r->kind, __ATOMIC_ACQUIRE) != RECORD_UNFINISHED;
    size_t size = r->size ? r->size : LEDGER_LINE; /* its writer was killed before it began */
    if (size % LEDGER_LINE || at + size > end)
      return NULL;
    if (finished && r->size && memchr(r->name, 0, size - offsetof(record, name)))
      return r;
    at += size;
  }
  return NULL;
}

const record *ledger_next(const ledger *l, const record *previous) {
  return first_from(l, previous ? (size_t)ledger_link(l, previous) + previous->size : LEDGER_LINE);
}

const record *ledger_follow(const ledger *l, uint32_t link, record_kind kind) {
  const record *r = link && link % LEDGER_LINE == 0 ? first_from(l, link) : NULL;
  return r && ledger_link(l, r) == link && r->kind == kind ? r : NULL;
}

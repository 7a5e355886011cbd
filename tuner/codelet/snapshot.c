#include "tuner/codelet/snapshot.h"

#include "tuner/profile/hardware.h"

#include <errno.h>
#include <math.h>
#include <sys/mman.h>

enum { LINE_BYTES = 64 };

/* For sums in another order, relative to the values or to the usual size of the results. */
static const double double_tolerance = 1e-8, float_tolerance = 1e-2;

const char *const cache_state_names[CACHE_STATES] = {"warm", "outer", "memory"};

static const char *bytes_at(const snapshot *s, uint64_t place) {
  return g_mapped_file_get_contents(s->file) + place;
}

bool snapshot_open(snapshot *s, const char *path, GError **error) {
  *s = (snapshot){.file = g_mapped_file_new(path, FALSE, error)};
  if (!s->file)
    return false;
  size_t size = g_mapped_file_get_length(s->file);
  const snapshot_header *call = s->call = (const snapshot_header *)bytes_at(s, 0);
  if (size < sizeof *call ||
      size != call->tables + sizeof *s->regions * (call->region_count + call->dead_count) +
                  sizeof *s->pieces * call->piece_count)
    return error_set(error, ERROR_FATAL, "%s is incomplete", path);
  s->regions = (const snapshot_range *)bytes_at(s, call->tables);
  s->dead = s->regions + call->region_count;
  s->pieces = (const snapshot_piece *)(s->dead + call->dead_count);
  return true;
}

void snapshot_close(snapshot *s) { g_clear_pointer(&s->file, g_mapped_file_unref); }

/* Kernels before Linux 4.17 take the address as a hint. */
bool snapshot_reserve(snapshot_range range, int protection) {
  void *got = mmap((void *)range.address, range.bytes, protection,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0);
  if (got != MAP_FAILED)
    errno = EEXIST;
  return got == (void *)range.address;
}

bool snapshot_load(const snapshot *s) {
  for (int i = 0; i < s->call->region_count; i++)
    if (!snapshot_reserve(s->regions[i], PROT_READ | PROT_WRITE))
      return false;
  snapshot_restore(s, true);
  return true;
}

void snapshot_restore(const snapshot *s, bool all) {
  for (const snapshot_piece *p = s->pieces; p < s->pieces + s->call->piece_count; p++) {
    snapshot_range part = all ? p->range : p->changed;
    if (part.bytes)
      memcpy((void *)part.address, bytes_at(s, p->before + part.address - p->range.address),
             part.bytes);
  }
}

void snapshot_clear_dead(snapshot_range piece, const snapshot_range *dead, int count) {
  for (const snapshot_range *d = dead; d < dead + count; d++) {
    uint64_t from = MAX(d->address, piece.address);
    uint64_t to = MIN(d->address + d->bytes, piece.address + piece.bytes);
    if (from < to)
      memset((void *)from, 0, to - from);
  }
}

/* A float or a double; not a number if the bits are more likely an integer's. */
static double number_at(const char *bytes, int size) {
  float narrow = 0;
  double wide = 0;
  memcpy(size == sizeof narrow ? (void *)&narrow : &wide, bytes, size);
  bool is_tiny = fpclassify(narrow) == FP_SUBNORMAL || fpclassify(wide) == FP_SUBNORMAL;
  return is_tiny ? NAN : narrow + wide;
}

/* The geometric mean of the numbers that the call writes in a piece. */
static double usual_size(const snapshot *s, const snapshot_piece *p, int size) {
  const char *before = bytes_at(s, p->before), *after = bytes_at(s, p->after);
  double exponents = 0, count = 0;
  for (uint64_t at = 0; at < p->range.bytes; at += size)
    if (memcmp(before + at, after + at, size) != 0 && isnormal(number_at(after + at, size))) {
      exponents += logb(number_at(after + at, size));
      count++;
    }
  return count ? exp2(exponents / count) : 0;
}

/* The sign of a NaN depends on which operand the compiler puts first. */
static bool are_alike(const snapshot *s, const char *got, const char *wanted, int size,
                      double usual) {
  enum { SIGN = 0x80, EXPONENT = 0x7f };
  double a = number_at(got, size), b = number_at(wanted, size);
  char top = got[size - 1];
  if (memcmp(got, wanted, size - 1) == 0 &&
      (top == wanted[size - 1] ||
       (isnan(a) && (top & EXPONENT) == EXPONENT && (char)(top ^ SIGN) == wanted[size - 1])))
    return true;
  double tolerance = size == sizeof(float) ? float_tolerance : double_tolerance;
  return s->call->reassociates && fabs(a - b) <= tolerance * fmax(fabs(b), usual);
}

static size_t count_differences(const snapshot *s, const snapshot_piece *p) {
  const int wide = sizeof(double), narrow = sizeof(float);
  double usual_wide = usual_size(s, p, wide), usual_narrow = usual_size(s, p, narrow);
  size_t count = 0;
  for (uint64_t at = 0; at < p->range.bytes; at += wide) {
    const char *got = (const char *)p->range.address + at, *wanted = bytes_at(s, p->after + at);
    count += memcmp(got, wanted, wide) != 0 &&
             !(s->call->doubles && are_alike(s, got, wanted, wide, usual_wide)) &&
             !(s->call->floats && are_alike(s, got, wanted, narrow, usual_narrow) &&
               are_alike(s, got + narrow, wanted + narrow, narrow, usual_narrow));
  }
  return count;
}

size_t snapshot_differences(const snapshot *s) {
  size_t count = 0;
  for (const snapshot_piece *p = s->pieces; p < s->pieces + s->call->piece_count; p++) {
    snapshot_clear_dead(p->range, s->dead, s->call->dead_count);
    if (memcmp((void *)p->range.address, bytes_at(s, p->after), p->range.bytes) != 0)
      count += count_differences(s, p);
  }
  return count;
}

/* Reads other data until the caches up to that level hold nothing else. */
static void sweep(int level) {
  static volatile char *others;
  static size_t room;
  size_t bytes = 3 * (size_t)hardware_cache_bytes(level);
  if (bytes > room)
    others = memset(g_realloc((char *)others, room = bytes), 1, bytes);
  for (size_t at = 0; at < bytes; at += LINE_BYTES)
    (void)others[at];
}

static void flush(G_GNUC_UNUSED const snapshot *s) {
#ifdef __SSE2__
  for (const snapshot_piece *p = s->pieces; p < s->pieces + s->call->piece_count; p++)
    for (uint64_t at = 0; at < p->range.bytes; at += LINE_BYTES)
      __builtin_ia32_clflush((const char *)p->range.address + at);
  __builtin_ia32_mfence();
#else
  sweep(2);
#endif
}

void snapshot_evict(const snapshot *s, cache_state state) {
  if (state == CACHE_OUTER)
    sweep(1);
  if (state == CACHE_NONE)
    flush(s);
}

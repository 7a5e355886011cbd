/* The program's mappings are reserved here without access, and the untransformed nest is run. Each
   fault fetches a piece from the program, which waits at the start of the call. What has been
   fetched in the end is the call's footprint, however indirectly it was reached. */
#include "tuner/codelet/runner.h"

#include "nest/capture.h"
#include "nest/statement.h"
#include "nest/text.h"
#include "nest/tree.h"
#include "runtime/wish.h"
#include "tuner/codelet/snapshot.h"
#include "tuner/profile/census.h"
#include "tuner/profile/hardware.h"
#include "tuner/support/files.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PIECE_BYTES = 64 << 10, PAGE_BYTES = 4096, START_OF_STACK_FIELD = 25 };

typedef struct {
  snapshot_range range;
  bool is_invented, is_used;
} region;

/* The fault handler needs all of this, and allocates nothing. */
static struct {
  LIST(region) regions;
  snapshot_piece *pieces;
  snapshot_range environment; /* and the arguments: not the nest's, and perhaps secret */
  snapshot_header call;
  int file;
  uint64_t size, limit;
} taken;

static bool holds(snapshot_range range, uint64_t address) {
  return address - range.address < range.bytes;
}

static region *region_of(uint64_t address) {
  EACH (r, taken.regions)
    if (holds(r->range, address))
      return r;
  return NULL;
}

static void write_at(uint64_t place, const void *bytes, size_t count) {
  errno = ENOSPC;
  if (pwrite(taken.file, bytes, count, (off_t)place) != (ssize_t)count)
    runner_fail("cannot write its memory to disk: %m");
}

static uint64_t append(const void *bytes, size_t count) {
  if (taken.size + count > taken.limit)
    runner_fail("its memory is over the limit; raise --capture");
  write_at(taken.size, bytes, count);
  taken.size += count;
  return taken.size - count;
}

static void receive(snapshot_range range) {
  wish_piece wanted = {range.address, range.bytes};
  if (send(STDIN_FILENO, &wanted, sizeof wanted, MSG_NOSIGNAL) != sizeof wanted)
    runner_fail("the program has ended");
  for (ssize_t got; range.bytes; range = (snapshot_range){range.address + got, range.bytes - got})
    if ((got = recv(STDIN_FILENO, (void *)range.address, range.bytes, MSG_WAITALL)) <= 0)
      runner_fail("its memory cannot be read");
}

static void fetch(G_GNUC_UNUSED int signal, siginfo_t *fault, G_GNUC_UNUSED void *context) {
  int saved = errno;
  region *r = region_of((uint64_t)fault->si_addr);
  if (!r)
    runner_fail("the untransformed nest reaches outside the program's memory");
  uint64_t start = (uint64_t)fault->si_addr / PIECE_BYTES * PIECE_BYTES;
  uint64_t end = MIN(start + PIECE_BYTES, r->range.address + r->range.bytes);
  snapshot_range range = {MAX(start, r->range.address), end - MAX(start, r->range.address)};
  if (mprotect((void *)range.address, range.bytes, PROT_READ | PROT_WRITE) != 0)
    runner_fail("there is no room for its memory: %m");
  if (!r->is_invented)
    receive(range);
  snapshot_clear_dead(range, &taken.environment, 1);
  r->is_used = true;
  uint64_t before = append((void *)range.address, range.bytes);
  taken.pieces[taken.call.piece_count++] = (snapshot_piece){range, {0}, before, before};
  errno = saved;
}

static char *read_about_program(const char *what) {
  g_autofree char *path = g_strdup_printf("/proc/%d/%s", getppid(), what);
  g_autoptr(GError) error = NULL;
  char *text = NULL;
  if (!g_file_get_contents(path, &text, NULL, &error))
    runner_fail("%s", error->message);
  return text;
}

/* They lie above where the stack starts. The fields of `stat` are counted after the name. */
static snapshot_range find_environment(void) {
  g_autofree char *status = read_about_program("stat");
  g_auto(GStrv) fields = g_strsplit(strrchr(status, ')') + 2, " ", -1);
  uint64_t start = g_ascii_strtoull(fields[START_OF_STACK_FIELD], NULL, 10);
  const region *stack = region_of(start);
  return (snapshot_range){start, stack ? stack->range.address + stack->range.bytes - start : 0};
}

static void reserve_regions(arena *a) {
  g_autofree char *maps = read_about_program("maps");
  g_auto(GStrv) lines = g_strsplit(maps, "\n", -1);
  for (char **line = lines, *rest; **line; line++) {
    uint64_t start = g_ascii_strtoull(*line, &rest, 16),
             end = g_ascii_strtoull(rest + 1, &rest, 16);
    if (rest[1] == 'r' && (int64_t)start > 0)
      PUSH(a, taken.regions, (region){.range = {start, end - start}});
  }
  uint64_t invented =
      (RUNTIME_MOST_VALUES * RUNTIME_INVENTED_BYTES / PIECE_BYTES + 1) * PIECE_BYTES;
  PUSH(a, taken.regions, (region){{RUNTIME_INVENTED, invented}, .is_invented = true});
  EACH (r, taken.regions) {
    if (snapshot_reserve(r->range, PROT_NONE))
      continue;
    if (errno == EEXIST)
      runner_move();
    runner_fail("there is no room for its memory: %m");
  }
  taken.environment = find_environment();
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = fetch, .sa_flags = SA_SIGINFO}, NULL);
}

/* Captures take turns, so that together they keep the limit. */
static void open_file(const char *path, double limit) {
  g_autofree char *folder = g_path_get_dirname(path);
  g_autofree char *lock = g_build_filename(folder, "lock", NULL);
  g_autofree char *name = g_strconcat(path, SNAPSHOT_SUFFIX, NULL);
  flock(open(lock, O_RDWR | O_CREAT | O_CLOEXEC, 0600), LOCK_EX);
  g_auto(GStrv) others = files_list(folder, SNAPSHOT_SUFFIX);
  struct stat status;
  for (char **other = others; *other; other++) {
    g_auto(snapshot) complete = {0};
    if (!snapshot_open(&complete, *other, NULL))
      unlink(*other);
    else if (stat(*other, &status) == 0)
      limit -= (double)status.st_size;
  }
  taken.limit = (uint64_t)MAX(limit, 0);
  taken.file = open(name, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  if (taken.file < 0)
    runner_fail("cannot write %s: %m", name);
  taken.size = (sizeof taken.call / PAGE_BYTES + 1) * PAGE_BYTES;
  taken.pieces = g_new(snapshot_piece, taken.limit / PIECE_BYTES + 2 * taken.regions.count);
}

static uint64_t peek(uint64_t address, int bytes) {
  uint64_t bits = 0;
  if (region_of(address) && region_of(address + bytes - 1))
    for (int i = 0; i < bytes; i++)
      bits |= (uint64_t)((const volatile uint8_t *)address)[i] << 8 * i;
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  return bits;
}

/* Nothing has run yet, so memory is still what the file should have. */
static void set_values(replay *r, const long *values, double whole_work) {
  snapshot_header *call = &taken.call;
  call_write(call->places, call->values, values, call->value_count, call->inputs);
  memcpy(call->values, values, sizeof call->values);
  call->size = call_measure(r, values);
  call->shortened = whole_work / call->size.work;
  for (const snapshot_piece *p = taken.pieces; p < taken.pieces + call->piece_count; p++)
    write_at(p->before, (const void *)p->range.address, p->range.bytes);
}

__attribute__((noreturn)) static void refuse_call(const char *why) {
  dprintf(STDERR_FILENO, "%s\n", why);
  _exit(WISH_AGAIN);
}

/* Bounds that are near the wished ones can still be much nearer to each other, as in sparse rows.
 */
static void run_shortened(nest *n, stub_function *untransformed, double usual_work,
                          double seconds_for_work) {
  const double least_share = 0.4;
  snapshot_header *call = &taken.call;
  call->value_count = capture_count(n);
  replay *r = replay_new(n);
  if (!call_read(n, call->inputs, peek, call->values, call->places))
    runner_fail("its sizes do not follow from its inputs");
  long choices[2][RUNTIME_MOST_VALUES];
  memcpy(choices[0], call->values, sizeof call->values);
  memcpy(choices[1], call->values, sizeof call->values);
  double whole_work = call_measure(r, call->values).work;
  if (whole_work < least_share * usual_work)
    refuse_call(whole_work > 0 ? "its calls were smaller in the next run"
                               : "the work of its calls cannot be counted");
  call_shorten(
      r, choices[0], seconds_for_work,
      (double[]){hardware_cache_bytes(0), hardware_cache_bytes(1), hardware_cache_bytes(2)});
  runner_set_control(call->control);
  for (size_t i = 0; i < G_N_ELEMENTS(choices); i++) {
    set_values(r, choices[i], whole_work);
    double start = runner_own_seconds();
    bool ran = runner_call(untransformed, call->inputs);
    call->seconds = runner_own_seconds() - start;
    if (ran)
      return;
  }
  refuse_call("its calls are too small, or their arrays overlap");
}

static void note_stores(nest *n, snapshot_header *call) {
  node_list leaves = tree_statements(n, n->root);
  EACH (leaf, leaves)
    EACH (o, (*leaf)->statement->ops) {
      if (o->code != OP_STORE)
        continue;
      call->doubles |= o->type == T_F64;
      call->floats |= o->type == T_F32;
      call->reassociates |=
          scalar_is_float(o->type) && statement_ref((*leaf)->statement, o)->reduces;
    }
}

static void save_result(snapshot_piece *p) {
  static char before[PIECE_BYTES];
  const char *after = (const char *)p->range.address;
  if (pread(taken.file, before, p->range.bytes, (off_t)p->before) != (ssize_t)p->range.bytes)
    runner_fail("cannot read its memory from disk: %m");
  if (memcmp(before, after, p->range.bytes) == 0)
    return;
  uint64_t first = 0, end = p->range.bytes;
  while (before[first] == after[first])
    first++;
  while (before[end - 1] == after[end - 1])
    end--;
  /* A sum in another order may change more bytes of the same numbers. */
  first -= first % sizeof(double);
  end += -end % sizeof(double);
  p->changed = (snapshot_range){p->range.address + first, end - first};
  p->after = append(after, p->range.bytes);
}

/* The nest does not have the size of every variable. */
static snapshot_range range_of(replay *r, const nest_array *array) {
  const double effort = 20000;
  if (array->facts.object_bytes)
    return (snapshot_range){r->invariants[array->base], array->facts.object_bytes};
  interval reach = census_reach(r, (int)(array - r->nest->arrays.at), effort);
  return (snapshot_range){reach.low, interval_length(reach)};
}

/* Kernels also read what a branch skips, with a mask, and that is slow where there are no pages. */
static void fetch_skipped(replay *r) {
  EACH (array, r->nest->arrays) {
    snapshot_range all = array->kind == ARRAY_MEMORY ? range_of(r, array) : (snapshot_range){0};
    if ((double)all.bytes > 2 * taken.call.size.footprint ||
        taken.size + all.bytes > taken.limit / 2)
      continue;
    for (uint64_t offset = 0; offset < all.bytes; offset += PAGE_BYTES)
      peek(all.address + offset, 1);
  }
}

static void finish_file(nest *n) {
  snapshot_header *call = &taken.call;
  replay *r = replay_new(n);
  replay_bind(r, call->values, call->value_count);
  fetch_skipped(r);
  LIST(snapshot_range) dead = {0};
  EACH (array, n->arrays)
    if (array->dies)
      PUSH(n->arena, dead, range_of(r, array));
  for (snapshot_piece *p = taken.pieces; p < taken.pieces + call->piece_count; p++) {
    snapshot_clear_dead(p->range, dead.at, dead.count);
    save_result(p);
  }
  call->tables = taken.size;
  EACH (own, taken.regions)
    if (own->is_used) {
      append(&own->range, sizeof own->range);
      call->region_count++;
    }
  append(dead.at, sizeof *dead.at * (call->dead_count = dead.count));
  append(taken.pieces, sizeof *taken.pieces * call->piece_count);
  note_stores(n, call);
#ifdef __x86_64__
  call->has_avx512 = __builtin_cpu_supports("avx512vl");
#endif
  write_at(0, call, sizeof *call);
}

void runner_capture(const char *path, char **numbers) {
  arena *a = arena_new();
  reserve_regions(a);
  taken.call.control = g_ascii_strtoull(*numbers++, NULL, 16);
  for (int i = 0; i < RUNTIME_MOST_VALUES && numbers[i]; i++)
    taken.call.inputs[i] = g_ascii_strtoull(numbers[i], NULL, 16);
  const char *text = NULL, *library = NULL;
  double work = 0, seconds_for_work = 0, limit = 0;
  nest *n = NULL;
  if (json_unpack(runner_read_order(arena_printf(a, "%s" RUNNER_ORDER_SUFFIX, path)),
                  "{s:s, s:s, s:F, s:F, s:F}", "text", &text, "library", &library, "work", &work,
                  "seconds_for_work", &seconds_for_work, "limit", &limit) != 0 ||
      nest_parse(a, text, &n))
    runner_fail("the order is from another version of cmic");
  open_file(path, limit);
  run_shortened(n, runner_find(runner_path(a, path, library), 0), work, seconds_for_work);
  finish_file(n);
}

#include "tuner/profile/simulate.h"

#include "nest/reuse.h"
#include "nest/statement.h"

#include <math.h>
#include <string.h>

/* A window takes its share of the effort, half for warming, unless that would be too little to
   fill a second-level cache. */
enum { MOST_WINDOWS = 12, LEAST_WINDOW = 1500000 };
/* Working out an address afresh takes as long as simulating this many accesses. */
enum { ADDRESS_EFFORT = 6 };
enum { STREAM_BYTES = 128 };
enum { SEEK_STRATA = 32, SEEK_EFFORT = 64 };

static const double from_the_start = -1;

typedef struct {
  double accesses;
  miss_counts misses;
  unsigned long address; /* the latest */
} tally;

/* A touch within a straight loop. */
typedef struct {
  int touch;
  interval runs;
  unsigned long address, step;
} cursor;

typedef struct {
  arena *arena;
  simulator *simulator;
  replay *replay;
  tally *tallies; /* of each touch, in use: `measured` or `ignored` */
  tally *measured, *ignored;
  double *between; /* for each touch, the bytes between uses that are too far apart for a window */
  cursor *cursors;
  double left, next; /* the effort left in this half of a window, and that of the second half */
  double phase;
} walk;

simulator simulator_new(arena *a, const calibration *machine) {
  simulator s = {.machine = machine};
  for (int level = 0; level < machine->levels; level++)
    s.caches[level] = cache_new(a, &machine->caches[level]);
  return s;
}

void misses_add(miss_counts *sum, const miss_counts *more, double factor) {
  for (int level = 0; level < CACHE_LEVELS; level++) {
    sum->all[level] += factor * more->all[level];
    sum->streamed[level] += factor * more->streamed[level];
  }
}

static inline void access_memory(const walk *w, int which, unsigned long address) {
  tally *t = &w->tallies[which];
  const calibration *machine = w->simulator->machine;
  unsigned long step = address - t->address;
  t->address = address;
  t->accesses++;
  for (int level = 0; level < machine->levels; level++) {
    cache_answer answer = cache_access(&w->simulator->caches[level], address);
    if (answer == CACHE_HIT ||
        (answer == CACHE_COLD && w->between[which] <= machine->caches[level].bytes))
      return;
    t->misses.all[level]++;
    t->misses.streamed[level] += step + STREAM_BYTES <= 2UL * STREAM_BYTES;
  }
}

/* Returns false once the window is over. */
static inline bool spend(walk *w, int effort) {
  if ((w->left -= effort) > 0)
    return true;
  w->left = w->next;
  w->next = 0;
  w->tallies = w->measured;
  return w->left > 0;
}

static bool run_statement(walk *w, const part *p) {
  replay *r = w->replay;
  int end = replay_holds(r, &p->statement->domain) ? p->end_touch : p->first_touch;
  for (int i = p->first_touch; i < end; i++)
    if (replay_holds(r, &r->touches.at[i].ref->conditions))
      access_memory(w, i, replay_address(r, &r->touches.at[i]));
  return spend(w, ADDRESS_EFFORT * (1 + end - p->first_touch));
}

static cursor cursor_of(replay *r, int counter, int which, interval runs) {
  const touch *t = &r->touches.at[which];
  r->variables[counter] = 0;
  unsigned long origin = replay_address(r, t);
  r->variables[counter] = 1;
  return (cursor){which, replay_narrow(r, &t->ref->conditions, counter, runs), origin,
                  replay_address(r, t) - origin};
}

static bool run_straight(walk *w, const part *loop, interval range) {
  int count = 0;
  EACH (p, loop->body) {
    interval runs = replay_narrow(w->replay, &p->statement->domain, loop->counter, range);
    for (int i = p->first_touch; i < p->end_touch && interval_length(runs); i++)
      w->cursors[count++] = cursor_of(w->replay, loop->counter, i, runs);
  }
  for (long at = range.low; count && at <= range.high; at++) {
    for (const cursor *c = w->cursors; c < w->cursors + count; c++)
      if (at >= c->runs.low && at <= c->runs.high)
        access_memory(w, c->touch, c->address + c->step * at);
    if (!spend(w, count))
      return false;
  }
  return spend(w, 2 * ADDRESS_EFFORT * (1 + count));
}

/* The index at which the running sum of the weights passes that share of their total. */
static int pick(const double *weights, int count, double share) {
  double left = 0;
  for (int i = 0; i < count; i++)
    left += share * weights[i];
  int at = 0;
  while (at < count - 1 && (left -= weights[at]) >= 0)
    at++;
  return at;
}

static double draw(walk *w) { return w->phase = fmod(w->phase + M_SQRT2, 1); }

static int seek_child(const walk *w, const part *p, double share) {
  double *weights = NEW_ARRAY(w->arena, double, p->body.count);
  for (int i = 0; i < p->body.count; i++)
    weights[i] = census_of(w->arena, w->replay, &p->body.at[i], SEEK_EFFORT).accesses;
  return pick(weights, p->body.count, share);
}

static long seek_iteration(walk *w, const part *loop, interval range, double share) {
  double weights[SEEK_STRATA], within = draw(w);
  double width = (double)interval_length(range) / SEEK_STRATA;
  long places[SEEK_STRATA];
  for (int i = 0; i < SEEK_STRATA; i++) {
    w->replay->variables[loop->counter] = places[i] = range.low + (long)((i + within) * width);
    weights[i] =
        loop->uniform ? 1 : census_of_body(w->arena, w->replay, loop, SEEK_EFFORT).accesses;
  }
  return places[pick(weights, SEEK_STRATA, share)];
}

static bool run_loop(walk *w, const part *loop, double share);

/* Both begin after that share of their accesses, or `from_the_start`. */
static bool run_body(walk *w, const part *p, double share) {
  int first = share < 0 || p->body.count < 2 ? 0 : seek_child(w, p, share);
  if (share >= 0 && p->body.count > 1)
    share = draw(w);
  for (const part *child = p->body.at + first; child < p->body.at + p->body.count; child++) {
    if (!(child->statement ? run_statement(w, child) : run_loop(w, child, share)))
      return false;
    share = from_the_start;
  }
  return true;
}

static bool run_loop(walk *w, const part *loop, double share) {
  interval range = replay_range(w->replay, loop, &(bool){0});
  if (share >= 0 && interval_length(range)) {
    range.low = seek_iteration(w, loop, range, share);
    share = draw(w);
  }
  if (loop->straight)
    return run_straight(w, loop, range);
  for (long at = range.low; at <= range.high; at++, share = from_the_start) {
    w->replay->variables[loop->counter] = at;
    if (!run_body(w, loop, share))
      return false;
  }
  return spend(w, ADDRESS_EFFORT);
}

static void start_window(walk *w, double warming, double measuring) {
  for (int level = 0; level < w->simulator->machine->levels; level++)
    cache_empty(&w->simulator->caches[level]);
  w->tallies = w->ignored;
  w->left = warming;
  w->next = measuring;
  spend(w, 0);
}

/* An address that a loop does not move is used again after one iteration of it. A window sees
   that for itself if the iteration is short. */
static void find_distant_reuse(walk *w, const part *p, double window) {
  replay *r = w->replay;
  EACH (loop, p->body) {
    if (loop->statement)
      continue;
    interval range = replay_range(r, loop, &(bool){0});
    r->variables[loop->counter] = range.low + interval_length(range) / 2;
    census iteration = census_of_body(w->arena, r, loop, SEEK_EFFORT);
    if (iteration.accesses < window / 2)
      continue;
    int counter = reuse_counter(r->nest, &(node){.counter = loop->counter});
    for (int i = loop->first_touch; i < loop->end_touch; i++)
      if (interval_length(range) > 1 && !memref_uses(r->nest, r->touches.at[i].ref, counter))
        w->between[i] = iteration.footprint;
    find_distant_reuse(w, loop, window);
  }
}

/* A window that reaches the end of the call goes on into the next one. */
static void run_windows(walk *w, double effort) {
  const part *root = &w->replay->root;
  int windows = (int)fmax(1, fmin(MOST_WINDOWS, effort / (2 * LEAST_WINDOW)));
  double half = effort / windows / 2;
  find_distant_reuse(w, root, half);
  for (int i = 0; i < windows; i++) {
    start_window(w, half, half);
    for (double share = (i + 0.5) / windows; run_body(w, root, share);)
      share = from_the_start;
  }
}

/* Returns false, with nothing measured, if that takes more than the effort. */
static bool run_whole(walk *w, bool roams, double effort) {
  start_window(w, effort / 2, 0);
  if (!run_body(w, &w->replay->root, from_the_start))
    return false;
  w->left = INFINITY;
  if (roams)
    memcpy(w->measured, w->ignored, w->replay->touches.count * sizeof *w->measured);
  w->tallies = w->measured;
  return roams || run_body(w, &w->replay->root, from_the_start);
}

/* Each touch misses at its own rate; one that no window met, at the average rate. */
static miss_counts scale_up(const walk *w, const census *counted) {
  miss_counts met = {0}, all = {0};
  double covered = 0;
  for (int i = 0; i < w->replay->touches.count; i++) {
    const tally *t = &w->measured[i];
    if (t->accesses > 0) {
      misses_add(&met, &t->misses, counted->runs[i] / t->accesses);
      covered += counted->runs[i];
    }
  }
  misses_add(&all, &met, covered > 0 ? counted->accesses / covered : 0);
  return all;
}

miss_counts simulate(simulator *s, replay *r, const census *counted, const double *roaming,
                     double effort) {
  arena *a = arena_new();
  int touches = r->touches.count;
  walk w = {a,
            s,
            r,
            .measured = NEW_ARRAY(a, tally, touches),
            .ignored = NEW_ARRAY(a, tally, touches),
            .between = NEW_ARRAY(a, double, touches),
            .cursors = NEW_ARRAY(a, cursor, touches)};
  bool roams = false;
  for (int i = 0; i < touches; i++) {
    double range = roaming[r->touches.at[i].ref->array];
    w.between[i] = fmax(counted->footprint, range);
    roams |= range > 0;
  }
  if (counted->accesses > 0 && (counted->accesses > effort / 3 || !run_whole(&w, roams, effort)))
    run_windows(&w, effort);
  miss_counts misses = scale_up(&w, counted);
  arena_free(a);
  return misses;
}

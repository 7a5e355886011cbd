#include "tuner/profile/diagnosis.h"

#include "runtime/events.h"

#include <math.h>

static const figure unknown = {.value = NAN};

static figure counted(const nest_total *t, const char *alternatives) {
  g_auto(GStrv) names = g_strsplit(alternatives, "|", -1);
  for (char **name = names; *name; name++)
    for (const event_total *e = t->events; e < t->events + t->event_count; e++)
      if (g_ascii_strcasecmp(e->name, *name) == 0 && !isnan(totals_scale(t, e)))
        return (figure){totals_scale(t, e), SOURCE_COUNTED, e->name};
  return unknown;
}

static figure simulated(const work *w, double value) {
  return w->failure || isnan(value) ? unknown : (figure){value, SOURCE_SIMULATED, NULL};
}

static figure either(figure first, figure second) { return first.source ? first : second; }

/* A counter of instructions misses the lanes of vectors, so the nest's own count goes before it. */
static void find_operations(diagnosis *d, const nest_total *t) {
  const arithmetic *own = &d->work.operations;
  figure by_counter = counted(t, EVENTS_OPERATIONS);
  d->integer = !d->work.failure && own->doubles + own->floats == 0;
  d->operations = simulated(&d->work, d->integer ? own->integers : own->doubles + own->floats);
  if (!d->operations.source || (!d->integer && g_strcmp0(by_counter.event, "PAPI_FP_OPS") == 0))
    d->operations = by_counter;
}

/* A cache is accessed as often as the one before it misses, unless a counter knows better. */
static void find_misses(diagnosis *d, const nest_total *t, int levels) {
  static const char *const misses[] = {EVENTS_L1_MISSES, EVENTS_L2_MISSES, EVENTS_L3_MISSES};
  const work *w = &d->work;
  d->data_accesses = either(counted(t, EVENTS_DATA_ACCESSES), simulated(w, w->accesses));
  d->data_misses = either(counted(t, EVENTS_DATA_MISSES), simulated(w, w->misses.all[0]));
  for (int level = 0; level < CACHE_LEVELS; level++) {
    figure otherwise = level ? simulated(w, w->misses.all[level]) : d->data_misses;
    d->misses[level] = level < levels ? either(counted(t, misses[level]), otherwise) : unknown;
    d->accesses[level] = level ? d->misses[level - 1] : d->data_accesses;
  }
  d->accesses[1] = either(counted(t, EVENTS_L2_ACCESSES), d->accesses[1]);
}

/* A vector holds twice as many floats as doubles. */
static double peak_for(const diagnosis *d, const calibration *c) {
  const arithmetic *own = &d->work.operations;
  if (d->integer || d->work.failure)
    return d->integer ? c->integer_peak : c->double_peak;
  return c->double_peak * (own->doubles + own->floats) / (own->doubles + own->floats / 2);
}

/* What a miss adds to its cost at the level before. Only a simulation can tell which misses come
   in streams, which cost no more than their bandwidth. */
static double miss_cycles(const diagnosis *d, const calibration *c, int level) {
  const calibrated_cache *own = &c->caches[level];
  double streaming = own->line_bytes / own->fill_rate, scattered = own->miss_cost;
  if (level) {
    streaming -= own[-1].line_bytes / own[-1].fill_rate;
    scattered -= own[-1].miss_cost;
  }
  double share = d->work.misses.streamed[level] / d->work.misses.all[level];
  share = isfinite(share) && !d->work.failure ? share : 0;
  return fmax(0, share * streaming + (1 - share) * scattered);
}

static potram_ratios find_ratios(const diagnosis *d, double seconds, const calibration *c) {
  potram_counts counts = {seconds, d->operations.value, d->data_accesses.value,
                          .data_misses = d->data_misses.value};
  potram_machine m = {c->hertz, peak_for(d, c), .levels = c->levels};
  for (int level = 0; level < c->levels; level++) {
    counts.accesses[level] = d->accesses[level].value;
    counts.misses[level] = d->misses[level].value;
    m.miss_cycles[level] = miss_cycles(d, c, level);
  }
  return potram_ratios_of(&counts, &m);
}

static void find_balance(diagnosis *d, const calibration *c) {
  double cycles = c->hertz / peak_for(d, c);
  d->balance[0] = simulated(&d->work, d->work.bytes);
  d->machine_balance[0] = c->load_rate * cycles;
  for (int level = 0; level < CACHE_LEVELS; level++) {
    d->balance[1 + level] = d->misses[level];
    d->balance[1 + level].value *= c->caches[level].line_bytes;
    d->machine_balance[1 + level] = level < c->levels ? c->caches[level].fill_rate * cycles : NAN;
  }
  for (figure *f = d->balance; f <= d->balance + CACHE_LEVELS; f++) {
    f->value /= d->operations.value;
    *f = isfinite(f->value) ? *f : unknown;
  }
}

/* A loop that data ends may have a vast bound. */
static bool is_credible(const work *w, double seconds, const calibration *c) {
  const double most_in_a_cycle = 1000, clock_error = 1e-7;
  return w->iterations <= most_in_a_cycle * c->hertz * (seconds + clock_error);
}

diagnosis diagnose(simulator *caches, const sample *s, const nest_total *timed, bool thorough) {
  diagnosis d = {.work = estimate_work(evidence_copies(&s->evidence, timed->name),
                                       (double)timed->calls, thorough ? caches : NULL)};
  if (!d.work.failure && !is_credible(&d.work, timed->seconds + timed->enclosed, caches->machine))
    d.work.failure = "its loops end long before their bounds";
  find_operations(&d, timed);
  find_misses(&d, timed, caches->machine->levels);
  d.ratios = find_ratios(&d, timed->seconds, caches->machine);
  find_balance(&d, caches->machine);
  return d;
}

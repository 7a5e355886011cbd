#include "tuner/profile/potram.h"

#include <math.h>

const potram_thresholds potram_usual_thresholds = {{0.05, 0.20, 0.30, 0.80}};

/* Packing is what cmic has for array tiling and padding. */
static const struct {
  const char *name, *title, *ratio;
  const char *verbs[3];
} remedies[REMEDIES] = {
    [REMEDY_INTERCHANGE] = {"interchange", "interchange", "L1 miss rate", {"order"}},
    [REMEDY_TILE] = {"tile", "loop tiling", "memory influence", {"tile"}},
    [REMEDY_PAD] = {"pad", "array tiling and padding", "memory influence", {"pack"}},
    [REMEDY_UNROLL] = {"unroll", "unrolling", "pipeline influence", {"jam", "unroll"}},
};

static double rate(double misses, double accesses) {
  return accesses == 0 && misses == 0 ? 0 : misses > accesses ? 1 : misses / accesses;
}

/* Equations 3 to 5, with one more term on a machine that has a third cache and counts for it. */
static double miss_seconds(const potram_counts *c, const potram_machine *m) {
  double cycles = 0;
  for (int level = 0; level < m->levels; level++)
    if (level < 2 || !isnan(c->misses[level]))
      cycles += c->misses[level] * m->miss_cycles[level];
  return cycles / m->hertz;
}

potram_ratios potram_ratios_of(const potram_counts *c, const potram_machine *m) {
  potram_ratios r = {.miss_rates = {rate(c->data_misses, c->data_accesses)}};
  for (int level = 1; level < CACHE_LEVELS; level++)
    r.miss_rates[level] = level < m->levels ? rate(c->misses[level], c->accesses[level]) : NAN;
  double seconds = c->seconds > 0 ? c->seconds : NAN, missing = miss_seconds(c, m);
  r.peak = c->operations / (m->peak * seconds);
  r.memory = missing / seconds;
  r.pipeline = 1 - c->operations / (m->peak * (seconds - missing));
  double room = fmax(0, 1 - fmax(0, r.peak));
  r.overlapped = r.memory >= room;
  if (r.overlapped) {
    r.memory = room;
    r.pipeline = NAN;
  }
  return r;
}

const char *potram_remedy_name(remedy r) { return remedies[r].name; }

static bool parse_threshold(const char *item, potram_thresholds *t) {
  g_auto(GStrv) sides = g_strsplit(item, "=", 2);
  if (g_strv_length(sides) != 2)
    return false;
  char *end;
  double percent = g_ascii_strtod(g_strstrip(sides[1]), &end);
  if (end == sides[1] || (*end && strcmp(end, "%") != 0) || !(percent >= 0 && percent <= 100))
    return false;
  for (int i = 0; i < REMEDIES; i++)
    if (g_ascii_strcasecmp(g_strstrip(sides[0]), remedies[i].name) == 0) {
      t->above[i] = percent / 100;
      return true;
    }
  return false;
}

bool potram_parse_thresholds(const char *text, potram_thresholds *t, GError **error) {
  g_auto(GStrv) items = g_strsplit(text, ",", -1);
  for (char **item = items; *item; item++)
    if (!parse_threshold(*item, t))
      return error_set(error, ERROR_FATAL,
                       "--thresholds takes percentages from 0 to 100, as in "
                       "interchange=5,tile=20,pad=30,unroll=80, not '%s'",
                       *item);
  return true;
}

static double ratio_for(const potram_ratios *r, remedy which) {
  return which == REMEDY_INTERCHANGE ? r->miss_rates[0]
         : which == REMEDY_UNROLL    ? r->pipeline
                                     : r->memory;
}

/* A threshold of zero rules nothing out. */
potram_decision potram_decide(const potram_ratios *r, const potram_thresholds *t) {
  potram_decision d;
  for (int i = 0; i < REMEDIES; i++) {
    d.called_for[i] = ratio_for(r, i) > t->above[i];
    d.ruled_out[i] = ratio_for(r, i) <= t->above[i] && t->above[i] > 0;
  }
  return d;
}

potram_decision potram_reconsider(potram_decision d, const potram_ratios *r, double speedup,
                                  const potram_thresholds *t) {
  for (remedy i = REMEDY_TILE; i <= REMEDY_PAD; i++)
    d.ruled_out[i] &= r->memory * speedup <= t->above[i];
  return d;
}

const char *potram_explain(arena *a, const potram_ratios *r, const potram_thresholds *t) {
  potram_decision d = potram_decide(r, t);
  const char *text = "";
  bool known = false;
  for (int i = 0; i < REMEDIES; i++) {
    known |= !isnan(ratio_for(r, i));
    if (d.called_for[i])
      text = arena_printf(a, "%s%s%s (%s over %g%%)", text, *text ? ", " : "", remedies[i].title,
                          remedies[i].ratio, 100 * t->above[i]);
  }
  return *text ? text : known ? "nothing (no ratio is over its threshold)" : NULL;
}

static bool applies(const recipe_step *step, remedy which) {
  return g_strv_contains(remedies[which].verbs, step->verb);
}

static bool uses(const recipe *r, remedy which) {
  EACH (step, r->steps)
    if (applies(step, which))
      return true;
  return false;
}

static bool is_jammed(const recipe *r, const recipe_argument *loop) {
  EACH (step, r->steps)
    if (strcmp(step->verb, "jam") == 0 && g_strcmp0(step->arguments.at[0].name, loop->name) == 0)
      return true;
  return false;
}

static void fix_sizes(const recipe *r, remedy which, const potram_decision *d) {
  EACH (step, r->steps)
    EACH (argument, step->arguments) {
      recipe_parameter *p = argument->name ? recipe_find_parameter(r, argument->name) : NULL;
      bool follows_copies = which == REMEDY_TILE && !d->ruled_out[REMEDY_UNROLL] &&
                            argument > step->arguments.at && is_jammed(r, argument - 1);
      if (p && applies(step, which) && !follows_copies)
        p->low = p->high = p->value;
    }
}

recipes potram_narrow(arena *a, recipes candidates, const potram_decision *d) {
  recipes kept = {0};
  EACH (candidate, candidates) {
    recipe r = *candidate;
    CLONE_LIST(a, r.parameters);
    bool dropped = false;
    for (int i = 0; i < REMEDIES; i++)
      if (d->ruled_out[i]) {
        dropped |= uses(&r, i) && !uses(candidates.at, i);
        fix_sizes(&r, i, d);
      }
    if (!dropped)
      PUSH(a, kept, r);
  }
  return kept;
}

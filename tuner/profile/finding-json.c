#include "tuner/profile/finding.h"

#include "tuner/support/json.h"

#include <math.h>

enum { JSON_VERSION = 1 };

static json_t *figure_json(figure f) {
  if (!f.source || !isfinite(f.value))
    return json_null();
  return json_pack("{s:f, s:s, s:s*}", "value", f.value, "source", f.source, "event", f.event);
}

static json_t *derived(double value, const char *source) {
  return figure_json((figure){value, source, NULL});
}

json_t *finding_texts_json(texts list) {
  json_t *array = json_array();
  EACH (text, list)
    json_array_append_new(array, json_text(*text));
  return array;
}

static json_t *balance_json(const diagnosis *d, int into) {
  const char *source = finding_source(d->balance[into].source, d->operations.source);
  return json_pack("{s:o, s:o}", "program", derived(d->balance[into].value, source), "machine",
                   json_finite(d->machine_balance[into]));
}

static json_t *caches_json(const diagnosis *d, int levels) {
  json_t *caches = json_array();
  for (int level = 0; level < levels; level++) {
    figure misses = level ? d->misses[level] : d->data_misses;
    const char *source = finding_source(misses.source, d->accesses[level].source);
    json_array_append_new(caches,
                          json_pack("{s:o, s:o, s:o, s:o}", "accesses",
                                    figure_json(d->accesses[level]), "misses", figure_json(misses),
                                    "miss_rate", derived(d->ratios.miss_rates[level], source),
                                    "balance", balance_json(d, level + 1)));
  }
  return caches;
}

static json_t *events_json(const nest_total *t) {
  json_t *events = json_object();
  for (const event_total *e = t->events; e < t->events + t->event_count; e++)
    json_object_set_new(events, e->name, json_finite(totals_scale(t, e)));
  return events;
}

static json_t *figures_json(const finding *f, int levels) {
  const diagnosis *d = &f->diagnosis;
  const char *of_operations = d->operations.source, *of_misses = finding_miss_source(f);
  return json_pack("{s:o, s:o, s:b, s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "iterations",
                   derived(d->work.iterations, d->work.failure ? NULL : SOURCE_SIMULATED),
                   "operations", figure_json(d->operations), "integer", d->integer, "gflops",
                   derived(d->operations.value / f->timed->seconds / 1e9, of_operations),
                   "share_of_peak", derived(d->ratios.peak, of_operations), "memory_influence",
                   derived(d->ratios.memory, of_misses), "pipeline_influence",
                   derived(d->ratios.pipeline, finding_source(of_misses, of_operations)),
                   "register_balance", balance_json(d, 0), "caches", caches_json(d, levels),
                   "events", events_json(f->timed));
}

static json_t *decision_json(const finding *f) {
  json_t *remedies = json_array();
  for (int i = 0; i < REMEDIES; i++)
    if (f->decision.called_for[i])
      json_array_append_new(remedies, json_string(potram_remedy_name(i)));
  return json_pack("{s:o, s:o, s:o, s:o, s:i, s:o}", "calls_for", remedies, "explanation",
                   json_text(f->explanation), "plan", json_text(f->plan), "reason",
                   json_text(f->reason), "candidates", f->candidates, "space",
                   f->candidates ? json_space(f->space.before, f->space.after) : json_null());
}

json_t *finding_json(arena *a, const finding *f, int levels) {
  json_t *nest =
      json_pack("{s:o, s:o, s:i, s:I, s:f, s:f, s:b}", "nest", json_text(f->timed->name), "file",
                json_text(f->file), "line", f->line, "calls", (json_int_t)f->timed->calls,
                "seconds", f->timed->seconds, "share", f->share, "sampled", f->timed->sampled);
  json_object_update_new(nest, figures_json(f, levels));
  json_object_update_new(nest, decision_json(f));
  json_object_set_new(nest, "notes", finding_texts_json(finding_caveats(a, f)));
  return nest;
}

json_t *finding_machine_json(const calibration *c) {
  json_t *caches = json_array();
  for (const calibrated_cache *l = c->caches; l < c->caches + c->levels; l++)
    json_array_append_new(
        caches, json_pack("{s:I, s:i, s:i, s:f, s:f}", "bytes", (json_int_t)l->bytes, "ways",
                          (int)l->ways, "line_bytes", (int)l->line_bytes, "fill_bytes_per_cycle",
                          l->fill_rate, "miss_cycles", l->miss_cost));
  return json_pack("{s:f, s:f, s:f, s:f, s:o}", "gigahertz", c->hertz / 1e9, "peak_gflops",
                   c->double_peak / 1e9, "peak_integer_gops", c->integer_peak / 1e9,
                   "load_bytes_per_cycle", c->load_rate, "caches", caches);
}

char *findings_json(const findings *all) {
  json_t *nests = json_array(), *thresholds = json_object();
  EACH (f, all->nests)
    json_array_append_new(nests, finding_json(all->arena, f, all->machine->levels));
  for (int i = 0; i < REMEDIES; i++)
    json_object_set_new(thresholds, potram_remedy_name(i), json_real(all->thresholds->above[i]));
  return json_document(json_pack("{s:i, s:f, s:o, s:o, s:o, s:o, s:o}", "version", JSON_VERSION,
                                 "seconds", all->seconds, "seconds_outside",
                                 json_finite(all->seconds_outside), "machine",
                                 finding_machine_json(all->machine), "thresholds", thresholds,
                                 "notes", finding_texts_json(all->notes), "nests", nests));
}

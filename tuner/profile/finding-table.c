/* A row for each nest, then a paragraph for each hot one. */
#include "tuner/profile/finding.h"

#include <inttypes.h>
#include <math.h>

typedef struct {
  GString *text;
  const findings *all;
  arena *arena;
} page;

/* The letter after a figure tells its source. */
static const char *marked(const page *p, double value, int decimals, const char *unit,
                          const char *source) {
  if (!isfinite(value) || !source)
    return "- ";
  return arena_printf(p->arena, "%.*f%s%c", decimals, value, unit, *source);
}

static const char *percent(const page *p, double ratio, const char *source) {
  return marked(p, 100 * ratio, 1, "%", source);
}

static const char *miss_rate(const page *p, const diagnosis *d, int level) {
  const figure *misses = level ? &d->misses[level] : &d->data_misses;
  return percent(p, d->ratios.miss_rates[level],
                 finding_source(misses->source, d->accesses[level].source));
}

static void add_row(const page *p, const finding *f) {
  const diagnosis *d = &f->diagnosis;
  g_string_append_printf(p->text, "%5.1f%% %11.6f %11" PRIu64 " %9s %7s", 100 * f->share,
                         f->timed->seconds, f->timed->calls,
                         marked(p, d->operations.value / f->timed->seconds / 1e9, 2,
                                d->integer ? "i" : "", d->operations.source),
                         percent(p, d->ratios.peak, d->operations.source));
  for (int level = 0; level < CACHE_LEVELS; level++)
    g_string_append_printf(p->text, " %7s", miss_rate(p, d, level));
  g_string_append_printf(p->text, "  %s, line %d%s\n", f->timed->name, f->line,
                         f->timed->sampled ? " (sampled)" : "");
}

static void add_rows(const page *p) {
  enum { ALWAYS_SHOWN = 20 };
  const double least_share = 0.001;
  int shown = 0;
  EACH (f, p->all->nests)
    if (shown < ALWAYS_SHOWN || f->share >= least_share || f->hot) {
      add_row(p, f);
      shown++;
    }
  if (shown < p->all->nests.count)
    g_string_append_printf(p->text, "%72s  %d more under 0.1%%, which --json lists\n", "",
                           p->all->nests.count - shown);
}

G_GNUC_PRINTF(3, 4)
static void add_line(const page *p, const char *title, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_string_append_printf(p->text, "  %-12s", title);
  g_string_append_vprintf(p->text, format, arguments);
  g_string_append_c(p->text, '\n');
  va_end(arguments);
}

static void add_balance(const page *p, const diagnosis *d) {
  static const char *const into[] = {"registers", "L1", "L2", "L3"};
  const char *text = "";
  for (int i = 0; i <= CACHE_LEVELS; i++)
    if (d->balance[i].source)
      text = arena_printf(p->arena, "%s%s%s %s (%.2f)", text, *text ? ", " : "", into[i],
                          marked(p, d->balance[i].value, 2, "",
                                 finding_source(d->balance[i].source, d->operations.source)),
                          d->machine_balance[i]);
  if (*text)
    add_line(p, "balance", "bytes per operation (the machine's) into %s", text);
}

static void add_figures(const page *p, const finding *f) {
  const diagnosis *d = &f->diagnosis;
  if (!d->work.failure)
    add_line(p, "each call", "%.6g innermost iterations, %.6g accesses",
             d->work.iterations / (double)f->timed->calls,
             d->work.accesses / (double)f->timed->calls);
  for (const event_total *e = f->timed->events; e < f->timed->events + f->timed->event_count; e++)
    if (!isnan(totals_scale(f->timed, e)))
      add_line(p, "counted", "%.0f %s", totals_scale(f->timed, e), e->name);
  add_balance(p, d);
  const char *of_misses = finding_miss_source(f), *of_operations = d->operations.source;
  if (of_misses)
    add_line(p, "influence", "memory %s, pipeline %s, share of peak %s",
             percent(p, d->ratios.memory, of_misses),
             percent(p, d->ratios.pipeline, finding_source(of_misses, of_operations)),
             percent(p, d->ratios.peak, of_operations));
}

static void add_paragraph(const page *p, const finding *f) {
  g_string_append_printf(p->text, "\n%s\n", f->timed->name);
  add_figures(p, f);
  if (f->explanation)
    add_line(p, "calls for", "%s", f->explanation);
  if (f->reason)
    add_line(p, "left alone", "%s", f->reason);
  if (f->plan)
    add_line(p, "cmic does", "%s", f->plan);
  if (f->candidates)
    add_line(p, "to tune", "%.0f of %.0f points; POTraM cuts %.1f%%", f->space.after,
             f->space.before, 100 * (1 - f->space.after / f->space.before));
  texts caveats = finding_caveats(p->arena, f);
  EACH (caveat, caveats)
    add_line(p, "note", "%s", *caveat);
}

static void add_footer(const page *p) {
  const calibration *c = p->all->machine;
  g_string_append_printf(p->text,
                         "\nc: counted, s: simulated, m: mixed; i: operations on integers\n"
                         "one core: %.2f GHz, peak %.1f GFLOP/s in double precision",
                         c->hertz / 1e9, c->double_peak / 1e9);
  for (int level = 0; level < c->levels; level++)
    g_string_append_printf(p->text, ", L%d %.0f KiB", level + 1, c->caches[level].bytes / 1024);
  g_string_append_c(p->text, '\n');
  EACH (note, p->all->notes)
    g_string_append_printf(p->text, "%s\n", *note);
}

char *findings_table(const findings *all) {
  page p = {g_string_new(" share     seconds       calls   GFLOP/s of peak L1 miss L2 miss L3 miss"
                         "  nest\n"),
            all, all->arena};
  add_rows(&p);
  if (isfinite(all->seconds_outside))
    g_string_append_printf(p.text, "%5.1f%% %11.6f %53s  outside all nests\n",
                           100 * all->seconds_outside / all->seconds, all->seconds_outside, "");
  EACH (f, all->nests)
    if (f->hot)
      add_paragraph(&p, f);
  add_footer(&p);
  return g_string_free(p.text, FALSE);
}

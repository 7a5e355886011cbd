#include "tuner/profile.h"

#include "tuner/baseline.h"
#include "tuner/json.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { JSON_VERSION = 1 };

typedef struct {
  const sample *sample;
  const catalog *described;
} profile;

/* Unknown, and so not a number, for runs that the tuner did not see. */
static double seconds_outside(const sample *s) {
  double seconds = s->used.wall > 0 ? sample_whole_seconds(s) : NAN;
  for (size_t i = 0; i < s->nests.count; i++)
    seconds -= s->nests.at[i].seconds;
  return seconds < 0 ? 0 : seconds;
}

/* Why a nest has no candidates. Lifted ones would only say that the profile turned them off. */
static const char *reason_of(const description *d) {
  if (d->candidates.count)
    return NULL;
  return d->lifted ? "no transformation suits it" : d->reason;
}

static void add_row(GString *table, const profile *p, const nest_total *t) {
  const description *d = catalog_find(p->described, t->name);
  g_string_append_printf(table, "%5.1f%% %11.6f %11" PRIu64 "  %s",
                         100 * t->seconds / sample_whole_seconds(p->sample), t->seconds, t->calls,
                         t->name);
  if (d)
    g_string_append_printf(table, ", line %d", d->line);
  if (t->sampled)
    g_string_append(table, " (sampled)");
  if (d && d->candidates.count)
    g_string_append(table, ": can be tuned");
  else if (d && reason_of(d))
    g_string_append_printf(table, ": left alone: %s", reason_of(d));
  g_string_append_c(table, '\n');
}

static char *as_table(const profile *p) {
  GString *table = g_string_new(" share     seconds       calls  nest\n");
  for (size_t i = 0; i < p->sample->nests.count; i++)
    add_row(table, p, &p->sample->nests.at[i]);
  double outside = seconds_outside(p->sample);
  if (isfinite(outside))
    g_string_append_printf(table, "%5.1f%% %11.6f %11s  outside all nests\n",
                           100 * outside / sample_whole_seconds(p->sample), outside, "");
  return g_string_free(table, FALSE);
}

static json_t *nest_json(const profile *p, const nest_total *t) {
  const description *d = catalog_find(p->described, t->name);
  json_t *nest = json_pack("{s:o, s:I, s:f, s:f, s:b}", "nest", json_text(t->name), "calls",
                           (json_int_t)t->calls, "seconds", t->seconds, "share",
                           t->seconds / sample_whole_seconds(p->sample), "sampled", t->sampled);
  if (d)
    json_object_update_new(nest, json_pack("{s:o, s:i, s:i, s:o}", "file", json_text(d->file),
                                           "line", d->line, "candidates", d->candidates.count,
                                           "reason", json_text(reason_of(d))));
  return nest;
}

static char *as_json(const profile *p) {
  json_t *nests = json_array();
  for (size_t i = 0; i < p->sample->nests.count; i++)
    json_array_append_new(nests, nest_json(p, &p->sample->nests.at[i]));
  return json_document(json_pack("{s:i, s:f, s:o, s:o}", "version", JSON_VERSION, "seconds",
                                 sample_whole_seconds(p->sample), "seconds_outside",
                                 json_finite(seconds_outside(p->sample)), "nests", nests));
}

/* If the file cannot be written, the profile is printed, so that the run was not in vain. */
static bool deliver(const options *o, const profile *p, GError **error) {
  g_autofree char *text = o->json ? as_json(p) : as_table(p);
  if (!o->output ||
      !g_file_set_contents_full(o->output, text, -1, G_FILE_SET_CONTENTS_NONE, 0666, error))
    fputs(text, stdout);
  return !*error;
}

bool profile_build_and_run(const options *o, const workspace *w, GError **error) {
  g_auto(catalog) described = {0};
  g_auto(sample) s = {0};
  builder *b = builder_new(o, w, error);
  if (!b)
    return false;
  bool ran = baseline_profile(o, w, b, &described, &s, error) && program_check(o, w, 0, error);
  builder_finish(b);
  return ran && deliver(o, &(profile){&s, &described}, error);
}

bool profile_read(const options *o, GError **error) {
  g_auto(sample) s = {0};
  if (!sample_read_ledgers(&s, o->ledgers, error))
    return false;
  if (g_hash_table_size(s.modules) == 0)
    return error_set(error, ERROR_FATAL,
                     "%s holds no profile: build with -fplugin-arg-cmic-profile, and run with "
                     "this folder in " LEDGER_VARIABLE,
                     o->ledgers);
  return deliver(o, &(profile){&s, &(catalog){0}}, error);
}

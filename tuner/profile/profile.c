#include "tuner/profile/profile.h"

#include "tuner/baseline.h"
#include "tuner/profile/finding.h"
#include "tuner/profile/hardware.h"
#include "tuner/search/replan.h"
#include "tuner/support/files.h"
#include "tuner/targets.h"

#include <math.h>

typedef struct {
  const options *options;
  arena *arena;
  calibration machine;
  sample sample;
  catalog described; /* by the build that ran */
  catalog planned;   /* by a build of the hot nests with the bare flag */
} profile;

static void profile_clear(profile *p) {
  sample_clear(&p->sample);
  catalog_clear(&p->described);
  catalog_clear(&p->planned);
  arena_free(p->arena);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(profile, profile_clear)

/* Unknown, and so not a number, for runs that the tuner did not see. */
static double seconds_outside(const sample *s) {
  double seconds = s->used.wall > 0 ? sample_whole_seconds(s) : NAN;
  for (size_t i = 0; i < s->nests.count; i++)
    seconds -= s->nests.at[i].seconds;
  return seconds < 0 ? 0 : seconds;
}

/* For a nest that the default plan passes over in favour of those within. */
static const char *plans_within(const profile *p, const char *outer) {
  const char *prefix = arena_printf(p->arena, "%s.", outer), *text = NULL;
  g_autoptr(GList) names =
      g_list_sort(g_hash_table_get_keys(p->planned.by_name), (GCompareFunc)strcmp);
  for (const GList *name = names; name; name = name->next) {
    const description *d = catalog_find(&p->planned, name->data);
    if (d->applied && g_str_has_prefix(d->name, prefix))
      text = arena_printf(p->arena, "%s%sat line %d, %s", text ?: "", text ? " and " : "", d->line,
                          d->applied);
  }
  return text;
}

static void add_plan(const profile *p, finding *f) {
  const description *described = catalog_find(&p->described, f->timed->name);
  const description *planned = catalog_find(&p->planned, f->timed->name);
  f->file = described ? described->file : NULL;
  if (!planned)
    return;
  f->plan = planned->applied ?: plans_within(p, planned->name);
  f->reason = planned->applied ? NULL : planned->reason;
  if (!targets_is_hot(&p->sample, planned->name))
    return;
  planning subject = replan_subject(planned, NULL, &p->machine);
  recipes all = replan_candidates(p->arena, planned, &subject);
  f->candidates = all.count;
  f->space =
      targets_narrowing(all, planned->steered ? all : potram_narrow(p->arena, all, &f->decision));
}

static finding examine(const profile *p, simulator *caches, const nest_total *t) {
  finding f = finding_examine(p->arena, caches, &p->options->thresholds, &p->sample, t,
                              targets_is_hot(&p->sample, t->name));
  add_plan(p, &f);
  return f;
}

static bool deliver(const profile *p, GError **error) {
  const sample *s = &p->sample;
  findings all = {p->arena,
                  &p->machine,
                  &p->options->thresholds,
                  sample_whole_seconds(s),
                  seconds_outside(s),
                  .notes = s->evidence.notes};
  EACH (event, s->evidence.waiting)
    if (!sample_has_event(s, *event))
      PUSH(p->arena, all.notes,
           arena_printf(p->arena, "%s did not fit beside the other events", *event));
  simulator caches = simulator_new(p->arena, &p->machine);
  for (size_t i = 0; i < s->nests.count; i++)
    PUSH(p->arena, all.nests, examine(p, &caches, &s->nests.at[i]));
  g_autofree char *text = (p->options->json ? findings_json : findings_table)(&all);
  return files_deliver(p->options->output, text, error);
}

static bool find_plans(profile *p, builder *b, GError **error) {
  variant bare = {.plugin = NESTS_ON};
  for (size_t i = 0; i < p->sample.nests.count; i++) {
    const description *d = catalog_find(&p->described, p->sample.nests.at[i].name);
    if (d && d->text && targets_is_hot(&p->sample, d->name))
      PUSH(p->arena, bare.choices, (choice){.nest = d});
  }
  return !bare.choices.count || builder_build_choices(b, &bare, &p->planned, error);
}

bool profile_build_and_run(const options *o, const workspace *w, GError **error) {
  g_auto(profile) p = {o, .arena = arena_new()};
  builder *b =
      hardware_calibration(o, p.arena, &p.machine, error) ? builder_new(o, w, error) : NULL;
  if (!b)
    return false;
  bool ran = baseline_profile(o, w, b, &p.described, &p.sample, error) &&
             program_check(o, w, 0, error) && program_count_the_rest(o, w, &p.sample, error) &&
             find_plans(&p, b, error);
  builder_finish(b);
  return ran && deliver(&p, error);
}

bool profile_read(const options *o, GError **error) {
  g_auto(profile) p = {o, .arena = arena_new()};
  if (!sample_read_ledgers(&p.sample, o->ledgers, error))
    return false;
  if (g_hash_table_size(p.sample.modules) == 0)
    return error_set(error, ERROR_FATAL,
                     "%s holds no profile: build with -fplugin-arg-cmic-profile, and run with "
                     "this folder in " LEDGER_VARIABLE,
                     o->ledgers);
  return hardware_calibration(o, p.arena, &p.machine, error) && deliver(&p, error);
}

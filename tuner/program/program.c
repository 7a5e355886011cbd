#include "tuner/program/program.h"

#include "runtime/events.h"
#include "runtime/wish.h"
#include "tuner/program/transcript.h"
#include "tuner/support/files.h"
#include "tuner/support/progress.h"

#include <math.h>

static int runs;

int program_count_runs(void) { return runs; }

void sample_clear(sample *s) {
  totals_clear(&s->nests);
  evidence_clear(&s->evidence);
  g_clear_pointer(&s->modules, g_hash_table_unref);
  g_clear_pointer(&s->transcripts, g_ptr_array_unref);
  s->used = (usage){0};
}

static bool read_ledger(sample *s, const char *path, GError **error) {
  g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);
  if (!file)
    return false;
  const ledger *l = (const ledger *)g_mapped_file_get_contents(file);
  if (!ledger_is_valid(l, g_mapped_file_get_length(file)))
    return error_set(error, ERROR_FATAL, "%s is damaged, or from another version of cmic", path);
  if (l->used > LEDGER_BYTES)
    progress_note("some calls are missing from the profile: too many nests and processes");
  for (const record *r = ledger_next(l, NULL); r; r = ledger_next(l, r))
    if (r->kind == RECORD_MODULE)
      g_hash_table_add(s->modules, g_strdup(r->name));
  evidence_add(&s->evidence, l);
  return totals_add(&s->nests, l) || error_set(error, ERROR_FATAL, "out of memory");
}

bool sample_read_ledgers(sample *s, const char *folder, GError **error) {
  g_auto(GStrv) paths = files_list(folder, LEDGER_SUFFIX);
  if (!s->modules)
    s->modules = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (char **path = paths; *path; path++)
    if (!read_ledger(s, *path, error))
      return false;
  return true;
}

double sample_seconds(const sample *s, const char *nest) {
  const nest_total *total = totals_find(&s->nests, nest);
  return total ? fmax(total->seconds + total->enclosed, 1e-9) : INFINITY;
}

bool sample_has_event(const sample *s, const char *event) {
  for (const nest_total *t = s->nests.at; t < s->nests.at + s->nests.count; t++)
    for (size_t i = 0; i < t->event_count; i++)
      if (strcmp(t->events[i].name, event) == 0)
        return true;
  return false;
}

double sample_whole_seconds(const sample *s) {
  double in_nests = 1e-9;
  for (size_t i = 0; i < s->nests.count; i++)
    in_nests += s->nests.at[i].seconds;
  return fmax(in_nests, fmax(s->used.wall, s->used.cpu));
}

/* With no `events`, the runtime chooses. */
static char **environment_for(const char *ledgers, const char *events) {
  char **environment = g_environ_setenv(g_get_environ(), LEDGER_VARIABLE, ledgers, TRUE);
  return events ? g_environ_setenv(environment, EVENTS_VARIABLE, events, TRUE) : environment;
}

static bool run_with(const options *o, const workspace *w, double limit, const char *events,
                     const char *wishes, sample *s, GError **error) {
  g_autofree char *ledgers = g_build_filename(w->scratch, "ledgers", NULL);
  g_autofree char *output = g_build_filename(w->scratch, "stdout", NULL);
  g_autofree char *errors = g_build_filename(w->scratch, "stderr", NULL);
  g_auto(GStrv) environment = environment_for(ledgers, events);
  if (wishes)
    environment = g_environ_setenv(environment, WISH_VARIABLE, wishes, TRUE);
  runs++;
  s->transcripts = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
  if (!files_reset_folder(ledgers, error))
    return false;
  for (char **run = o->runs; *run; run++) {
    if (!command_run(&(command){"run", *run, environment, output, errors, limit}, &s->used, error))
      return false;
    transcript *printed = transcript_read(output, error);
    if (!printed)
      return false;
    g_ptr_array_add(s->transcripts, printed);
  }
  return sample_read_ledgers(s, ledgers, error);
}

bool program_run(const options *o, const workspace *w, double limit, sample *s, GError **error) {
  return run_with(o, w, limit, EVENTS_NONE, NULL, s, error);
}

bool program_run_capturing(const options *o, const workspace *w, const char *wishes, sample *s,
                           GError **error) {
  return run_with(o, w, 0, EVENTS_NONE, wishes, s, error);
}

bool program_run_counting(const options *o, const workspace *w, sample *s, GError **error) {
  g_autofree char *events = o->events ? g_strconcat(EVENTS_USUAL ",", o->events, NULL) : NULL;
  return run_with(o, w, 0, events, NULL, s, error);
}

/* Each count is for the whole of its own run, whose time may differ. */
static bool take_events(sample *s, const sample *later) {
  for (nest_total *t = s->nests.at; t < s->nests.at + s->nests.count; t++) {
    const nest_total *again = totals_find(&later->nests, t->name);
    for (size_t i = 0; again && i < again->event_count; i++)
      if (!totals_count(t, again->events[i].name, totals_scale(again, &again->events[i]),
                        t->seconds))
        return false;
  }
  return true;
}

static char *join(texts names) {
  GString *list = g_string_new(NULL);
  EACH (name, names)
    g_string_append_printf(list, "%s%s", list->len ? "," : "", *name);
  return g_string_free(list, FALSE);
}

static bool count_in_turn(const options *o, const workspace *w, texts waiting, sample *s,
                          GError **error) {
  g_autofree char *events = join(waiting);
  g_auto(sample) later = {0};
  progress_note("running it again, to count %s", events);
  if (!run_with(o, w, 0, events, NULL, &later, error))
    return false;
  if (!take_events(s, &later))
    return error_set(error, ERROR_FATAL, "out of memory");
  texts rest = later.evidence.waiting;
  return !rest.count || rest.count >= waiting.count || count_in_turn(o, w, rest, s, error);
}

bool program_count_the_rest(const options *o, const workspace *w, sample *s, GError **error) {
  return !s->evidence.waiting.count || count_in_turn(o, w, s->evidence.waiting, s, error);
}

bool program_check(const options *o, const workspace *w, double limit, GError **error) {
  if (!o->check)
    return true;
  g_autofree char *ledgers = g_build_filename(w->scratch, "ledgers", NULL);
  g_autofree char *output = g_build_filename(w->scratch, "check.log", NULL);
  g_auto(GStrv) environment = environment_for(ledgers, EVENTS_NONE);
  return command_run(&(command){"check", o->check, environment, output, NULL, limit}, NULL, error);
}

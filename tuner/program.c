#include "tuner/program.h"

#include "tuner/files.h"
#include "tuner/progress.h"
#include "tuner/transcript.h"

#include <math.h>

void sample_clear(sample *s) {
  totals_clear(&s->nests);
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
  return total ? fmax(total->seconds, 1e-9) : INFINITY;
}

double sample_whole_seconds(const sample *s) {
  double in_nests = 1e-9;
  for (size_t i = 0; i < s->nests.count; i++)
    in_nests += s->nests.at[i].seconds;
  return fmax(in_nests, fmax(s->used.wall, s->used.cpu));
}

bool program_run(const options *o, const workspace *w, double limit, sample *s, GError **error) {
  g_autofree char *ledgers = g_build_filename(w->scratch, "ledgers", NULL);
  g_autofree char *output = g_build_filename(w->scratch, "stdout", NULL);
  g_autofree char *errors = g_build_filename(w->scratch, "stderr", NULL);
  g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), LEDGER_VARIABLE, ledgers, TRUE);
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

bool program_check(const options *o, const workspace *w, double limit, GError **error) {
  if (!o->check)
    return true;
  g_autofree char *ledgers = g_build_filename(w->scratch, "ledgers", NULL);
  g_autofree char *output = g_build_filename(w->scratch, "check.log", NULL);
  g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), LEDGER_VARIABLE, ledgers, TRUE);
  return command_run(&(command){"check", o->check, environment, output, NULL, limit}, NULL, error);
}

#include "tuner/tune.h"

#include "tuner/baseline.h"
#include "tuner/codelet/export.h"
#include "tuner/confirm.h"
#include "tuner/explore.h"
#include "tuner/profile/hardware.h"
#include "tuner/result.h"
#include "tuner/support/progress.h"
#include "tuner/targets.h"

#include <errno.h>
#include <math.h>
#include <unistd.h>

/* With no --budget: at least this many seconds. */
enum { USUAL_BUDGET = 60 };

/* The search itself then gets some seconds, more for each nest, or the time of some runs. If a nest
   has no codelets, it is that of some rebuilds and runs. */
enum { LEAST_SEARCH = 25, SEARCH_FOR_A_NEST = 12, SEARCH_RUNS = 2, SEARCH_TRIALS = 30 };

/* Whatever would keep the result from being saved must show before the work, not after. */
static bool read_output(session *s, GError **error) {
  g_autofree char *folder = g_path_get_dirname(s->output);
  if (s->options->action == ACTION_TUNE && access(folder, W_OK) != 0)
    return error_set(error, ERROR_FATAL, "cannot write %s: %s", s->output, g_strerror(errno));
  const char *wrong = g_file_test(s->output, G_FILE_TEST_EXISTS)
                          ? params_read(s->workspace->arena, s->output, &s->existing)
                          : NULL;
  return !wrong || error_set(error, ERROR_FATAL, "%s", wrong);
}

static void set_usual_budget(session *s) {
  double build = builder_seconds_for_all(s->builder);
  double search = fmax(LEAST_SEARCH + SEARCH_FOR_A_NEST * s->targets.count,
                       targets_are_captured(s) ? SEARCH_RUNS * s->bare.used.wall
                                               : SEARCH_TRIALS * (build + s->bare.used.wall));
  s->end = fmax(USUAL_BUDGET, budget_now() + search + confirm_seconds_wanted(s) + build);
  budget_set_deadline(s->end - build);
  progress_note("taking up to %.0f s; --budget changes that", s->end);
}

static bool choose_recipes(session *s, GError **error) {
  if (s->options->budget == 0)
    set_usual_budget(s);
  if (!s->targets.count)
    return true;
  if (explore(s, error))
    return confirm_choices(s, error);
  confirm_nothing(s);
  return false;
}

/* Returns whether there is a result, which an interrupted tuning has beside its error. */
static bool find_result(session *s, GError **error) {
  if (!targets_start(s, error))
    return false;
  s->interrupted = !choose_recipes(s, error) && error_is(*error, ERROR_INTERRUPT);
  if (*error && !s->interrupted)
    return false;
  g_autoptr(GError) unsaved = NULL;
  if (result_save(s, &unsaved))
    return true;
  g_clear_error(error);
  g_propagate_error(error, g_steal_pointer(&unsaved));
  return false;
}

/* The tuning's result stands without them. */
static void export_where_pragmas_ask(const session *s) {
  EACH (t, s->targets) {
    g_autoptr(GError) error = NULL;
    if (t->nest->decompose && (!target_is_captured(t) || !export_chosen(s, t, &error)))
      progress_note("%s has no codelet: %s", t->nest->name,
                    error ? error->message : target_why_not_captured(t));
  }
}

static void session_clear(session *s) {
  EACH (t, s->targets)
    g_clear_pointer(&t->search, search_free);
  g_clear_pointer(&s->store, store_close);
  g_clear_pointer(&s->expectations, g_ptr_array_unref);
  catalog_clear(&s->described);
  sample_clear(&s->original);
  sample_clear(&s->bare);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(session, session_clear)

bool tune(const options *o, const workspace *w, GError **error) {
  bool tunes = o->action == ACTION_TUNE;
  g_auto(session)
      s = {o, w, options_parameter_file(o), .end = o->budget > 0 ? o->budget : INFINITY};
  s.over_original = s.over_bare = speedup_of(NULL, NULL, 0);
  if (!read_output(&s, error) || !hardware_calibration(o, w->arena, &s.machine, error) ||
      !(s.store = store_open(arena_printf(w->arena, "%s/store.sqlite", w->folder), error)) ||
      !(s.builder = builder_new(o, w, error)))
    return false;
  bool measured = baseline_measure(&s, error);
  if (measured)
    targets_choose(&s);
  bool found = measured && tunes && find_result(&s, error);
  if (measured && !tunes)
    export_all(&s, error);
  if (found)
    export_where_pragmas_ask(&s);
  builder_finish(s.builder);
  if (found)
    result_deliver(&s);
  return !*error;
}

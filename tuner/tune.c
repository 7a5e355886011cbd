#include "tuner/tune.h"

#include "tuner/baseline.h"
#include "tuner/budget.h"
#include "tuner/confirm.h"
#include "tuner/hardware.h"
#include "tuner/progress.h"
#include "tuner/result.h"
#include "tuner/targets.h"
#include "tuner/trial.h"

#include <errno.h>
#include <math.h>
#include <unistd.h>

/* With no --budget: this many seconds, or this many rebuilds and runs if they take longer. */
enum { USUAL_BUDGET = 60, USUAL_CYCLES = 40 };

static const double most_for_confirming = 0.6; /* of what the baseline leaves */

/* Whatever would keep the result from being saved must show before the work, not after. */
static bool read_output(session *s, GError **error) {
  g_autofree char *folder = g_path_get_dirname(s->output);
  if (access(folder, W_OK) != 0)
    return error_set(error, ERROR_FATAL, "cannot write %s: %s", s->output, g_strerror(errno));
  const char *wrong = g_file_test(s->output, G_FILE_TEST_EXISTS)
                          ? params_read(s->workspace->arena, s->output, &s->existing)
                          : NULL;
  return !wrong || error_set(error, ERROR_FATAL, "%s", wrong);
}

static void set_usual_budget(session *s) {
  double build = builder_seconds_for_all(s->builder);
  s->end =
      fmax(USUAL_BUDGET, 4 * s->original.used.wall + USUAL_CYCLES * (build + s->bare.used.wall));
  s->end = fmax(s->end, 2 * budget_now());
  budget_set_deadline(s->end - build);
  progress_note("taking up to %.0f s; --budget changes that", s->end);
}

static void show_progress(const session *s) {
  double saved = 0;
  EACH (t, s->targets)
    saved += t->default_seconds - target_best_seconds(t);
  double over_bare = 1 / (1 - saved / sample_whole_seconds(&s->bare));
  progress_status("%d measured; best so far %.2fx the original, %.2fx the bare flag; %.0f s left",
                  s->measured, over_bare * s->original.used.wall / s->bare.used.wall, over_bare,
                  fmax(0, s->end - budget_now()));
}

static const point *next_point(target *t) {
  if (!search_next(t->search) && !t->widened && t->space.after < t->space.before) {
    search_widen(t->search, t->nest->candidates);
    t->widened = true;
  }
  return search_next(t->search);
}

/* Returns false if no search has a point left. */
static bool next_points(const session *s, choices wanted) {
  bool any = false;
  for (int i = 0; i < s->targets.count; i++) {
    const point *p = next_point(&s->targets.at[i]);
    wanted.at[i].recipe = p ? &p->recipe : NULL;
    any |= p != NULL;
  }
  return any;
}

static bool explore(session *s, GError **error) {
  choices wanted = targets_defaults(s, s->workspace->arena);
  double most_reserved = most_for_confirming * budget_left();
  while (next_points(s, wanted) && budget_left() > fmin(confirm_seconds_wanted(s), most_reserved)) {
    show_progress(s);
    if (!trial_measure(s, wanted, error)) {
      next_points(s, wanted); /* takes in what was measured before the error */
      return error_forgive(error, ERROR_BUDGET);
    }
  }
  return true;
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
  if (!baseline_measure(s, error) || !targets_choose(s, error))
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
  g_auto(session) s = {o, w, o->output ?: "cmic.cfg", .end = o->budget > 0 ? o->budget : INFINITY};
  s.over_original = s.over_bare = speedup_of(NULL, NULL, 0);
  if (!read_output(&s, error) || !hardware_calibration(o, w->arena, &s.machine, error) ||
      !(s.store = store_open(arena_printf(w->arena, "%s/store.sqlite", w->folder), error)) ||
      !(s.builder = builder_new(o, w, error)))
    return false;
  bool found = find_result(&s, error);
  builder_finish(s.builder);
  if (found)
    result_print(&s);
  return !*error;
}

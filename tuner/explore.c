#include "tuner/explore.h"

#include "tuner/codelet/bench.h"
#include "tuner/confirm.h"
#include "tuner/support/progress.h"
#include "tuner/targets.h"
#include "tuner/trial.h"

#include <math.h>

static const double most_for_confirming = 0.6;   /* of what the baseline leaves */
static const double least_for_confirming = 0.85; /* of its time, after a turn that runs over */

/* Even a nest at the processor's peak gets some time, since the peak is an estimate. */
static const double least_headroom = 0.1;

static double seconds_for_trial(const session *s) {
  return builder_seconds_for_choices(s->builder) + s->bare.used.wall;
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

static points next_points(const session *s, target *t) {
  if (t->fault)
    return (points){0};
  points wanted = search_next(t->search);
  wanted.count = MIN(wanted.count, target_width(s, t));
  if (s->options->points)
    wanted.count = CLAMP(s->options->points - search_count(t->search), 0, wanted.count);
  return wanted;
}

/* The seconds that a nest might still save, for the effort so far. Effort since its last gain
   counts three times. */
static double promise(const session *s, const target *t) {
  const double quickest_turn = 0.1;
  double turn = target_is_captured(t) ? quickest_turn : seconds_for_trial(s);
  double best = target_best_seconds(t);
  if (t->races_default) /* no recipe saves what only the program has, such as page faults */
    best *= fmin(1, codelet_set_prediction(t->codelets) / t->default_seconds);
  return fmax(best - t->peak_seconds, least_headroom * best) / (turn + t->spent + 2 * t->idle);
}

/* The nest with codelets whose turn it is. It is NULL if the turn goes to the others, which share
   their runs and get their points in `wanted`. Returns false if no search has a point that there is
   time for. */
static bool choose_turn(const session *s, double seconds_left, choices wanted, target **chosen) {
  double together = 0;
  *chosen = NULL;
  EACH (t, s->targets) {
    points own = next_points(s, t);
    bool in_program = own.count && !target_is_captured(t) && seconds_for_trial(s) < seconds_left;
    wanted.at[t - s->targets.at].recipe = in_program ? &own.at[0].recipe : NULL;
    if (in_program)
      together += promise(s, t);
    else if (own.count && target_is_captured(t) &&
             (!*chosen || promise(s, t) > promise(s, *chosen)))
      *chosen = t;
  }
  if (*chosen && promise(s, *chosen) < together)
    *chosen = NULL;
  return *chosen || together > 0;
}

static void charge(const session *s, target *t, double seconds) {
  const double worth_noting = 0.99;
  double before = target_best_seconds(t);
  next_points(s, t); /* takes in what was measured */
  t->spent += seconds;
  t->idle = target_best_seconds(t) < worth_noting * before ? 0 : t->idle + seconds;
}

static bool take_turn(session *s, target *chosen, choices wanted, GError **error) {
  double start = budget_now();
  points own = chosen ? next_points(s, chosen) : (points){0};
  bool measured =
      chosen ? bench_measure(s, chosen, own.at, own.count, error) : trial_measure(s, wanted, error);
  EACH (t, s->targets)
    if (chosen ? t == chosen : wanted.at[t - s->targets.at].recipe != NULL)
      charge(s, t, budget_now() - start);
  return measured;
}

static bool take_turns(session *s, GError **error) {
  choices wanted = targets_defaults(s, s->workspace->arena);
  double end = budget_now() + budget_left();
  double most_reserved =
      (s->options->budget > 0 || !targets_are_captured(s) ? most_for_confirming : 1) *
      budget_left();
  for (;;) {
    double reserved = fmin(confirm_seconds_wanted(s), most_reserved);
    double left = end - reserved - budget_now();
    target *chosen;
    if (left <= 0 || !choose_turn(s, left, wanted, &chosen))
      return true;
    budget_set_deadline(end - least_for_confirming * reserved);
    show_progress(s);
    if (!take_turn(s, chosen, wanted, error))
      return error_forgive(error, ERROR_BUDGET);
  }
}

bool explore(session *s, GError **error) {
  double end = budget_now() + budget_left();
  bool explored = take_turns(s, error);
  budget_set_deadline(end);
  return explored;
}

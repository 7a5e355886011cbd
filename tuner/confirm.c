#include "tuner/confirm.h"

#include "tuner/budget.h"
#include "tuner/progress.h"
#include "tuner/race.h"
#include "tuner/targets.h"

#include <math.h>

enum { FINALISTS = 3, SLOTS = FINALISTS + 1 /* for the incumbent */, HEATS = SLOTS + 1 };
enum { ORIGINAL, BARE, TUNED, PROGRAMS };

/* Finalists took at most this share of the default plan's time; unconfirmed choices, the second. */
static const double finalist_share = 1.05, trusted_share = 0.97;

static const recipe off = {.off = true};

double confirm_seconds_wanted(const session *s) {
  double builds = HEATS * builder_seconds_for_choices(s->builder) +
                  PROGRAMS * builder_seconds_for_all(s->builder);
  return builds + RACE_MOST_ROUNDS * (FINALISTS + 1 + PROGRAMS) * s->bare.used.wall +
         RACE_MOST_SLOW_ROUNDS * s->original.used.wall;
}

static const char *text_of(const session *s, const recipe *r) {
  return recipe_text(s->workspace->arena, r, true);
}

/* The time that the search went by, which is an earlier tuning's if this one resumes it. */
static double stored_seconds(const target *t, const char *text) {
  double seconds = 0;
  store_get(t->store, t->nest->name, text, &seconds);
  return seconds;
}

/* What the file already says stands until it fails or something is shown to be better. */
static const recipe *standing_choice(const session *s, const target *t) {
  return t->incumbent && isfinite(stored_seconds(t, text_of(s, t->incumbent))) ? t->incumbent
                                                                               : NULL;
}

void confirm_nothing(session *s) {
  EACH (t, s->targets) {
    const point *best = t->search ? search_ranked(t->search, 0) : NULL;
    t->chosen = standing_choice(s, t);
    double to_beat = stored_seconds(t, t->chosen ? text_of(s, t->chosen) : t->default_text);
    if (best && best->seconds < trusted_share * to_beat)
      t->chosen = &best->recipe;
  }
}

/* Gives the target's finalists to the heats from 1 on, and returns how many heats that makes. */
static int seed(const session *s, int index, entrant *heats) {
  const target *t = &s->targets.at[index];
  const recipe *standing = standing_choice(s, t);
  double slowest = finalist_share * stored_seconds(t, t->default_text);
  int count = 1;
  const point *p;
  for (int rank = 0; count <= FINALISTS && (p = search_ranked(t->search, rank)); rank++)
    if (p->seconds <= slowest && strcmp(p->text, t->default_text) != 0 &&
        (!standing || strcmp(p->text, text_of(s, standing)) != 0))
      heats[count++].variant.choices.at[index].recipe = &p->recipe;
  if (standing)
    heats[count++].variant.choices.at[index].recipe = standing;
  return count;
}

static void drop(const session *s, target *t, const recipe *r, const char *why) {
  PUSH(s->workspace->arena, t->dropped, (failure){text_of(s, r), why});
  progress_note("dropped %s for %s: %s", text_of(s, r), t->nest->name, why);
}

static void judge(const session *s, int index, const entrant *heats, int count) {
  target *t = &s->targets.at[index];
  t->chosen = standing_choice(s, t);
  for (const entrant *e = heats + count - 1; e > heats; e--) { /* the incumbent first */
    const recipe *r = e->variant.choices.at[index].recipe;
    speedup gain = race_speedup(heats, e, t->nest->name);
    if (r && e->failure)
      drop(s, t, r, e->failure);
    if (r && r == t->chosen && (e->failure || speedup_is_loss(gain))) {
      t->chosen = NULL;
    } else if (r && !e->failure &&
               (r == t->chosen || (speedup_is_gain(gain) && gain.ratio > t->gain.ratio))) {
      t->chosen = r;
      t->gain = gain;
    }
  }
}

static bool enter_and_run(const session *s, entrant *entrants, int count, bool build_all,
                          double end, GError **error) {
  for (int i = 0; i < count; i++)
    if (!race_enter(s, &entrants[i], build_all, error))
      return error_forgive(error, ERROR_BUDGET);
  return race_run(s, entrants, count, end, error);
}

/* The finalists get the larger part of the time that builds leave, unless the original is slow. */
static double end_of_heats(const session *s, int count) {
  double builds = count * builder_seconds_for_choices(s->builder);
  double runs = budget_left() - builds - PROGRAMS * builder_seconds_for_all(s->builder);
  double for_final = CLAMP(3 * s->original.used.wall, 0.35 * runs, 0.6 * runs);
  return budget_now() + builds + fmax(runs - for_final, 0.4 * (budget_left() - builds));
}

static bool race_finalists(session *s, GError **error) {
  entrant heats[HEATS] = {0};
  int count = 1;
  for (int i = 0; i < HEATS; i++)
    heats[i].variant = (variant){NESTS_ON, true, targets_defaults(s, s->workspace->arena)};
  for (int i = 0; i < s->targets.count; i++) {
    int needed = seed(s, i, heats);
    count = MAX(count, needed);
  }
  if (count > 1)
    progress_note("timing the finalists again, in turns with the default plans");
  bool ran = count == 1 || enter_and_run(s, heats, count, false, end_of_heats(s, count), error);
  if (ran && count > 1 && heats[0].rounds < 4)
    progress_note("the budget left little time to confirm them: raise --budget");
  for (int i = 0; ran && i < s->targets.count; i++)
    judge(s, i, heats, count);
  race_clear(heats, HEATS);
  return ran;
}

static void choose_for_all(session *s, const recipe *r, const char *why) {
  EACH (t, s->targets) {
    if (t->chosen && !t->chosen->off)
      drop(s, t, t->chosen, why);
    t->chosen = r;
    t->gain = speedup_of(NULL, NULL, 0);
  }
}

static void conclude(session *s, const entrant *programs, int result) {
  const entrant *tuned = &programs[TUNED];
  if (result == TUNED &&
      (tuned->failure || speedup_is_loss(race_speedup(&programs[BARE], tuned, NULL)))) {
    choose_for_all(s, NULL,
                   tuned->failure ?: "the whole program was slower than with the bare flag");
    result = BARE;
  }
  s->over_original = race_speedup(&programs[ORIGINAL], &programs[result], NULL);
  if (result == TUNED)
    s->over_bare = race_speedup(&programs[BARE], tuned, NULL);
  if (speedup_is_loss(s->over_original)) {
    choose_for_all(s, &off, "the whole program was slower than the original");
    s->over_original = speedup_of(NULL, NULL, 0);
    s->over_bare = race_speedup(&programs[BARE], &programs[ORIGINAL], NULL);
  }
}

static bool race_programs(session *s, GError **error) {
  entrant programs[PROGRAMS] = {[ORIGINAL].variant = {.plugin = WITHOUT_PLUGIN},
                                [BARE].variant = {.plugin = NESTS_ON},
                                [TUNED].variant = {.plugin = NESTS_ON}};
  EACH (t, s->targets)
    if (t->chosen)
      PUSH(s->workspace->arena, programs[TUNED].variant.choices, (choice){t->nest, t->chosen});
  int result = programs[TUNED].variant.choices.count ? TUNED : BARE;
  progress_note("timing the result, in turns with the original and the bare flag");
  bool ran = enter_and_run(s, programs, result + 1, true, budget_now() + budget_left(), error);
  if (ran)
    conclude(s, programs, result);
  race_clear(programs, PROGRAMS);
  return ran;
}

bool confirm_choices(session *s, GError **error) {
  if (race_finalists(s, error))
    return race_programs(s, error);
  confirm_nothing(s);
  return false;
}

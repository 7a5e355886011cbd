#include "tuner/confirm.h"

#include "tuner/codelet/bench.h"
#include "tuner/race.h"
#include "tuner/support/progress.h"
#include "tuner/targets.h"

#include <math.h>

enum { FINALISTS = 3, SLOTS = FINALISTS + 1 /* for the incumbent */, HEATS = SLOTS + 1 };
enum { FEWEST_ROUNDS = 4 };
enum { ORIGINAL, BARE, TUNED, PROGRAMS };

/* An unconfirmed choice took at most this share of the default plan's time. */
static const double trusted_share = 0.97;

/* The original loops are chosen if their one run took at most this share of the best plan's time.
 */
static const double original_share = 0.9;

static const recipe off = {.off = true};

/* Two runs show as much as more would of an original that is far slower and takes this long. */
static const double long_run = 2;

/* Only a tuning on codelets limits its runs. What does not divide goes to the bare flag and the
   result. */
static int rounds_left(const session *s, int program, int programs) {
  if (!targets_are_captured(s))
    return program == ORIGINAL && race_original_is_far_slower(s) ? RACE_MOST_SLOW_ROUNDS
                                                                 : RACE_MOST_ROUNDS;
  int runs = s->options->most_runs - program_count_runs(), original = runs / programs;
  if (race_original_is_far_slower(s) && s->original.used.wall > long_run)
    original = MIN(original, 2);
  return CLAMP(program == ORIGINAL ? original : (runs - original) / (programs - 1), 1,
               RACE_MOST_ROUNDS);
}

/* What a point costs that is timed in the program, with the fewest runs that say anything. */
static double seconds_for_heat(const session *s) {
  return builder_seconds_for_choices(s->builder) + FEWEST_ROUNDS * s->bare.used.wall;
}

static double seconds_for_last_race(const session *s) {
  return builder_seconds_for_choices(s->builder) +
         2 * rounds_left(s, BARE, PROGRAMS) * s->bare.used.wall +
         rounds_left(s, ORIGINAL, PROGRAMS) * s->original.used.wall;
}

static int count_finalists(const session *s, const target *t) {
  int count = 0;
  for (int rank = 0; count < FINALISTS && target_finalist(s, t, &rank);)
    count++;
  return count + (target_standing_choice(s, t) != NULL);
}

double confirm_seconds_wanted(const session *s) {
  const double margin = 1.2;
  double seconds = seconds_for_last_race(s);
  int heats = 0;
  EACH (t, s->targets)
    if (target_is_captured(t))
      seconds += bench_seconds_wanted(s, t);
    else
      heats = MAX(heats, count_finalists(s, t));
  if (heats)
    seconds += heats * builder_seconds_for_choices(s->builder) +
               (heats + 1) * RACE_MOST_ROUNDS * s->bare.used.wall;
  return margin * seconds;
}

/* The fastest point, if it is clearly so. */
static void choose_on_trust(const session *s, target *t) {
  const point *best = t->search ? search_ranked(t->search, 0) : NULL;
  t->chosen = t->fault ? &off : target_standing_choice(s, t);
  double to_beat = target_stored_seconds(
      t, t->chosen ? recipe_text(s->workspace->arena, t->chosen, true) : t->default_text);
  if (best && !t->fault && best->seconds < trusted_share * to_beat)
    t->chosen = &best->recipe;
}

void confirm_nothing(session *s) {
  EACH (t, s->targets)
    choose_on_trust(s, t);
}

/* Gives the target's finalists to the heats from 1 on, and returns how many heats that makes. */
static int seed(const session *s, int index, entrant *heats, int most) {
  const target *t = &s->targets.at[index];
  const recipe *standing = target_standing_choice(s, t);
  int count = 1;
  const point *p;
  if (target_is_captured(t))
    return count;
  for (int rank = 0; count <= most && (p = target_finalist(s, t, &rank));)
    heats[count++].variant.choices.at[index].recipe = &p->recipe;
  if (standing)
    heats[count++].variant.choices.at[index].recipe = standing;
  return count;
}

static void judge(const session *s, int index, const entrant *heats, int count) {
  target *t = &s->targets.at[index];
  for (const entrant *e = heats + count - 1; e > heats; e--) { /* the incumbent first */
    const recipe *r = e->variant.choices.at[index].recipe;
    speedup gain = race_speedup(heats, e, t->nest->name);
    if (r && e->failure)
      target_drop(s, t, r, e->failure);
    if (r && r == t->chosen && (e->failure || speedup_is_loss(gain))) {
      t->chosen = NULL;
    } else if (r && !e->failure &&
               (r == t->chosen || (speedup_is_gain(gain) && gain.ratio > t->gain.ratio))) {
      t->chosen = r;
      t->gain = gain;
      t->has_won = speedup_is_gain(gain);
    }
  }
}

static bool enter_and_run(const session *s, entrant *entrants, int count, bool build_all,
                          double end, GError **error) {
  for (int i = 0; i < count; i++)
    if (!entrants[i].build.folder && !race_enter(s, &entrants[i], build_all, error))
      return error_forgive(error, ERROR_BUDGET);
  return race_run(s, entrants, count, end, error);
}

/* The finalists get the larger part of the time that the last build leaves. */
static double seconds_for_heats(const session *s) {
  double left = budget_left() - builder_seconds_for_choices(s->builder);
  return fmax(budget_left() - seconds_for_last_race(s),
              CLAMP(left - 3 * s->original.used.wall, 0.4 * left, 0.65 * left));
}

/* Without the time for a heat, the last race alone judges. */
static bool race_finalists(session *s, GError **error) {
  entrant heats[HEATS] = {0};
  double seconds = seconds_for_heats(s), end = budget_now() + seconds;
  int count = 1, most = (int)fmin(FINALISTS, seconds / seconds_for_heat(s));
  for (int i = 0; i < HEATS; i++)
    heats[i].variant =
        (variant){NESTS_ON, true, .choices = targets_defaults(s, s->workspace->arena)};
  heats[0].build = s->kept_bare;
  for (int i = 0; most > 0 && i < s->targets.count; i++) {
    int needed = seed(s, i, heats, most);
    count = MAX(count, needed);
  }
  if (count > 1)
    progress_note("timing the finalists again, in turns with the default plans");
  bool ran = count == 1 || enter_and_run(s, heats, count, false, end, error);
  for (int i = 0; ran && i < s->targets.count; i++)
    if (!target_is_captured(&s->targets.at[i]) && heats[0].rounds < 2)
      choose_on_trust(s, &s->targets.at[i]);
    else
      judge(s, i, heats, count);
  race_clear(heats, HEATS);
  return ran;
}

static void choose_for_all(session *s, const recipe *r, const char *why) {
  EACH (t, s->targets) {
    if (t->chosen && !t->chosen->off)
      target_drop(s, t, t->chosen, why);
    t->chosen = t->fault ? &off : r;
    t->measured_seconds = 0;
    t->gain = speedup_of(NULL, NULL, 0);
  }
}

/* A few runs cannot show a small gain. One that was shown before therefore stands,
   unless the program disagrees. */
static void judge_in_program(const session *s, target *t, const entrant *programs, int result) {
  const char *name = t->nest->name;
  const entrant *own = &programs[t->chosen ? result : BARE];
  speedup gain = race_speedup(&programs[BARE], own, name);
  bool stands = t->chosen == t->incumbent
                    ? !speedup_is_loss(gain)
                    : speedup_is_gain(gain) || (t->has_won && gain.ratio >= 1);
  if (t->chosen && !stands && !t->fault) {
    const recipe *standing = target_standing_choice(s, t);
    t->chosen = t->chosen == standing ? NULL : standing;
    own = t->chosen ? NULL : &programs[BARE];
  } else if (t->chosen) {
    t->gain = gain;
  }
  if (own && (t->nest->applied || t->chosen) && (!t->chosen || !t->chosen->off) &&
      speedup_is_gain(race_speedup(own, &programs[ORIGINAL], name))) {
    own = &programs[ORIGINAL];
    t->chosen = &off;
    t->gain = race_speedup(&programs[BARE], own, name);
  }
  t->measured_seconds = own ? race_seconds(own, name) : 0;
}

static bool any_is_chosen(const session *s) {
  EACH (t, s->targets)
    if (t->chosen)
      return true;
  return false;
}

static bool any_is_faulty(const session *s) {
  EACH (t, s->targets)
    if (t->fault)
      return true;
  return false;
}

static void conclude(session *s, const entrant *programs, int result) {
  const entrant *tuned = &programs[TUNED];
  bool loses = speedup_is_loss(race_speedup(&programs[BARE], tuned, NULL)) && !any_is_faulty(s);
  if (result == TUNED && (tuned->failure || loses)) {
    choose_for_all(s, NULL,
                   tuned->failure ?: "the whole program was slower than with the bare flag");
    result = BARE;
  }
  for (int i = 0; i < s->targets.count; i++)
    judge_in_program(s, &s->targets.at[i], programs, result);
  result = any_is_chosen(s) ? result : BARE;
  s->over_original = race_speedup(&programs[ORIGINAL], &programs[result], NULL);
  if (result == TUNED)
    s->over_bare = race_speedup(&programs[BARE], tuned, NULL);
  if (speedup_is_loss(s->over_original)) {
    choose_for_all(s, &off, "the whole program was slower than the original");
    s->over_original = speedup_of(NULL, NULL, 0);
    s->over_bare = race_speedup(&programs[BARE], &programs[result = ORIGINAL], NULL);
  }
  s->measured_seconds = race_seconds(&programs[result], NULL);
}

static choices list_choices(const session *s) {
  choices all = targets_defaults(s, s->workspace->arena);
  EACH (t, s->targets)
    if (t->chosen)
      all.at[t - s->targets.at] = (choice){t->nest, .recipe = t->chosen};
  return all;
}

static bool race_programs(session *s, GError **error) {
  entrant programs[PROGRAMS] = {
      [ORIGINAL].variant = {NESTS_OFF, .profile = true},
      [BARE].variant = {NESTS_ON, .profile = true},
      [TUNED] = {.variant = {NESTS_ON, true, .choices = list_choices(s)}, .is_result = true}};
  int result = any_is_chosen(s) ? TUNED : BARE;
  for (int i = 0; targets_are_captured(s) && i <= result; i++)
    programs[i].most_rounds = rounds_left(s, i, result + 1);
  bool reuses = stash_same_modules(&s->kept_original, &s->kept_bare);
  if (reuses) {
    programs[ORIGINAL].build = s->kept_original;
    programs[BARE].build = s->kept_bare;
  }
  progress_note("timing the result, in turns with the original and the bare flag");
  bool ran = enter_and_run(s, programs, result + 1, !reuses, budget_now() + budget_left(), error);
  if (ran && programs[result].rounds < 2 && !programs[result].failure &&
      s->options->most_runs > program_count_runs())
    progress_note("the budget left little time to confirm it: raise --budget");
  if (ran)
    conclude(s, programs, result);
  race_clear(programs, PROGRAMS);
  return ran;
}

static bool race_codelets(session *s, GError **error) {
  double end = budget_now() + budget_left();
  bool going = true;
  progress_status("timing the finalists again, on the codelets");
  budget_set_deadline(end - fmin(seconds_for_last_race(s), 0.6 * budget_left()));
  EACH (t, s->targets)
    going = going && (!target_is_captured(t) || t->fault || bench_choose(s, t, error));
  budget_set_deadline(end);
  return going || error_forgive(error, ERROR_BUDGET);
}

/* Codelets cannot time the original loops. Choosing those now lets the last race time the result.
 */
static void prefer_original(target *t) {
  if (!t->nest->applied || !target_is_captured(t) ||
      (t->chosen && (t->chosen->off || t->chosen == t->incumbent)))
    return;
  double seconds = !t->chosen || t->chosen != t->predicted_recipe ? t->default_seconds
                   : t->races_default ? t->predicted_ratio * t->default_seconds
                                      : t->predicted_seconds;
  if (t->original_seconds < original_share * seconds) {
    t->chosen = &off;
    t->has_won = true;
  }
}

bool confirm_choices(session *s, GError **error) {
  EACH (t, s->targets)
    t->chosen = t->fault ? &off : target_standing_choice(s, t);
  if (!race_codelets(s, error) || !race_finalists(s, error)) {
    confirm_nothing(s);
    return false;
  }
  EACH (t, s->targets)
    prefer_original(t);
  return race_programs(s, error);
}

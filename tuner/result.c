#include "tuner/result.h"

#include "tuner/codelet/filter.h"
#include "tuner/report/report.h"
#include "tuner/support/progress.h"
#include "tuner/targets.h"

#include <math.h>
#include <stdio.h>

enum { MOST_FAILURES_SHOWN = 5, ALWAYS_SHOWN = 3 };

static const char *speedup_text(arena *a, speedup gain) {
  if (gain.pairs < 2)
    return arena_printf(a, "%.2fx (from one run)", gain.ratio);
  return arena_printf(a, "%.2fx (95%%: %.2f to %.2f)", gain.ratio, gain.low, gain.high);
}

const char *result_verdict(const session *s, const target *t) {
  arena *a = s->workspace->arena;
  if (t->fault)
    return arena_printf(a, "left alone, because the default plan is faulty: %s", t->fault);
  if (t->chosen && t->chosen == t->incumbent && !speedup_is_gain(t->gain))
    return "kept from the parameter file; nothing was shown to be faster";
  if (t->chosen && t->gain.pairs)
    return arena_printf(a, "%s as fast as the default plan%s", speedup_text(a, t->gain),
                        t->has_won && !t->chosen->off && !speedup_is_gain(t->gain)
                            ? "; beyond noise only among the finalists"
                            : "");
  if (s->interrupted)
    return "the best so far when the tuner was interrupted; not confirmed";
  if (t->chosen && !t->chosen->off)
    return "faster among the finalists; the budget left no time to confirm it in the program";
  return t->chosen ? "the original was faster" : "the default plan; nothing beat it beyond noise";
}

bool result_save(const session *s, GError **error) {
  arena *a = s->workspace->arena;
  params changes = {0};
  EACH (t, s->targets)
    if (!t->chosen || t->chosen != t->incumbent)
      PUSH(a, changes.entries,
           (params_entry){t->nest->name, t->nest->fingerprint, t->chosen != NULL,
                          t->chosen ? *t->chosen : (recipe){0}, .note = result_verdict(s, t)});
  const char *wrong = params_update(a, s->output, &changes);
  return !wrong || error_set(error, ERROR_FATAL, "%s", wrong);
}

const char *result_recipe(const session *s, const target *t) {
  return t->chosen ? recipe_text(s->workspace->arena, t->chosen, true) : t->default_text;
}

failures result_failures(const session *s, const target *t, int *filtered) {
  failures stored = store_failures(s->store, s->workspace->arena, t->nest->name), all = {0};
  EACH (f, stored)
    if (g_str_has_prefix(f->why, FILTER_PREFIX))
      ++*filtered;
    else
      PUSH(s->workspace->arena, all, *f);
  EACH (late, t->dropped)
    PUSH(s->workspace->arena, all, *late);
  return all;
}

double result_seconds(const target *t) {
  if (t->measured_seconds > 0)
    return t->measured_seconds;
  if (t->chosen && !t->gain.pairs)
    return t->chosen->off && isfinite(t->original_seconds) ? t->original_seconds : NAN;
  return t->default_seconds / t->gain.ratio;
}

/* Where the finalist was taken back, what is left is the default plan's from the first timing. */
double result_prediction(const target *t) {
  if (t->predicted_seconds > 0 && t->predicted_recipe == t->chosen)
    return t->predicted_seconds;
  return t->chosen || !t->races_default ? NAN : codelet_set_prediction(t->codelets);
}

double result_program_seconds(const session *s) {
  return s->measured_seconds > 0 ? s->measured_seconds : NAN;
}

/* A machine's speed drifts, so only times from the same race are compared. What the codelets do not
   show of a nest keeps its time. */
static double predicted_change(const target *t) {
  if (isnan(result_prediction(t)))
    return result_seconds(t) - t->default_seconds;
  if (!t->races_default)
    return result_prediction(t) - t->default_seconds;
  double shown = fmin(codelet_set_prediction(t->codelets), t->default_seconds);
  return t->chosen ? shown * (t->predicted_ratio - 1) : 0;
}

/* Threads share the change as they share the time. */
double result_program_prediction(const session *s) {
  double change = 0;
  bool any = false;
  EACH (t, s->targets) {
    any |= !isnan(result_prediction(t));
    change += predicted_change(t);
  }
  return any ? s->bare.used.wall * (1 + change / sample_whole_seconds(&s->bare)) : NAN;
}

/* Where the original could not be raced, its one profiled run gives an estimate. */
speedup result_over_original(const session *s) {
  bool transforms = false;
  EACH (t, s->targets)
    transforms |= strcmp(result_recipe(s, t), "off") != 0;
  if (s->over_original.pairs || !transforms)
    return s->over_original;
  double tuned = s->bare.used.wall / s->over_bare.ratio;
  return speedup_of(&s->original.used.wall, &tuned, 1);
}

/* With an absolute path, since compilers may run in other folders. */
const char *result_flags(const session *s) {
  arena *a = s->workspace->arena;
  g_autofree char *output = g_canonicalize_filename(s->output, NULL);
  return arena_printf(a, "-fplugin=%s -fplugin-arg-cmic-params=%s",
                      command_quote(a, s->workspace->plugin), command_quote(a, output));
}

static void print_prediction(const char *indent, double predicted, double measured, double before) {
  if (isnan(predicted))
    return;
  printf("%s predicted %.3g s (%.2fx the original)", indent, predicted, before / predicted);
  printf(isnan(measured) ? "\n" : "; measured %.3g s (%.2fx)\n", measured, before / measured);
}

static void print_target(const session *s, const target *t) {
  int filtered = 0;
  failures dropped = result_failures(s, t, &filtered);
  printf("%s: %s\n  %s\n", t->nest->name, result_recipe(s, t), result_verdict(s, t));
  print_prediction("  its codelets", result_prediction(t), result_seconds(t),
                   isfinite(t->original_seconds) ? t->original_seconds : t->default_seconds);
  if (t->diagnosis)
    printf("  POTraM called for %s, and cut %.1f%% of %.0f points\n", t->diagnosis,
           100 * (1 - t->space.after / t->space.before), t->space.before);
  printf("  %d points timed %s", target_count_points(t),
         target_is_captured(t) ? "on codelets" : "in the program");
  if (filtered)
    printf(", %d filtered out by their machine code", filtered);
  printf(dropped.count ? ", %d dropped:\n" : "\n", dropped.count);
  for (int i = 0; i < MIN(dropped.count, MOST_FAILURES_SHOWN); i++)
    printf("    %s: %s\n", dropped.at[i].recipe, dropped.at[i].why);
  if (dropped.count > MOST_FAILURES_SHOWN)
    printf("    and %d more, which --json lists\n", dropped.count - MOST_FAILURES_SHOWN);
}

static void print_speedup(const session *s, const char *over, speedup gain) {
  if (gain.pairs)
    printf("Speed-up over %s: %s%s\n", over, speedup_text(s->workspace->arena, gain),
           gain.pairs < 2 || speedup_is_gain(gain) ? "" : ", no gain (under 1% or within noise)");
}

static void print_text(const session *s) {
  const double worth_more_runs = 1.03;
  int unchanged = 0;
  EACH (t, s->targets)
    if (t - s->targets.at < ALWAYS_SHOWN || t->chosen || result_failures(s, t, &(int){0}).count)
      print_target(s, t);
    else
      unchanged++;
  if (unchanged)
    printf("%d more %s the default plan: see " REPORT_FILE "\n", unchanged,
           unchanged > 1 ? "nests keep" : "nest keeps");
  print_prediction("The whole program:", result_program_prediction(s), result_program_seconds(s),
                   s->original.used.wall);
  if (!result_over_original(s).pairs)
    printf("No gain: %s\n", s->targets.count ? "the hot nests stay as they are"
                                             : "there is no hot nest that cmic can transform");
  print_speedup(s, "the original", result_over_original(s));
  print_speedup(s, "the bare flag", s->over_bare);
  if (s->over_bare.ratio > worth_more_runs && !speedup_is_gain(s->over_bare))
    printf("A larger --most-runs and --budget would narrow the intervals.\n");
  printf("Wrote %s. Add these flags when compiling (and when linking, with -flto):\n  %s\n",
         s->output, result_flags(s));
}

void result_deliver(const session *s) {
  g_autofree char *document = result_json(s);
  g_autofree char *path = g_build_filename(s->workspace->folder, RESULT_FILE, NULL);
  g_autoptr(GError) error = NULL;
  if (g_file_set_contents(path, document, -1, &error) && report_write(path, REPORT_FILE, &error))
    progress_note("wrote " REPORT_FILE);
  else
    progress_note("%s", error->message);
  if (s->options->json)
    fputs(document, stdout);
  else
    print_text(s);
}

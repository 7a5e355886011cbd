#include "tuner/result.h"

#include "tuner/json.h"
#include "tuner/targets.h"

#include <math.h>
#include <stdio.h>

enum { JSON_VERSION = 1, MOST_FAILURES_SHOWN = 5 };

static const char *speedup_text(arena *a, speedup gain) {
  if (gain.pairs < 2)
    return arena_printf(a, "%.2fx (from one run)", gain.ratio);
  return arena_printf(a, "%.2fx (95%%: %.2f to %.2f)", gain.ratio, gain.low, gain.high);
}

static const char *verdict(const session *s, const target *t) {
  arena *a = s->workspace->arena;
  if (t->chosen && t->chosen == t->incumbent && !speedup_is_gain(t->gain))
    return "kept from the parameter file; nothing was shown to be faster";
  if (t->chosen && t->gain.pairs)
    return arena_printf(a, "%s as fast as the default plan", speedup_text(a, t->gain));
  if (s->interrupted)
    return "the best so far when the tuner was interrupted; not confirmed";
  return t->chosen ? "the original was faster" : "the default plan; nothing beat it beyond noise";
}

bool result_save(const session *s, GError **error) {
  arena *a = s->workspace->arena;
  params changes = {0};
  EACH (t, s->targets)
    if (!t->chosen || t->chosen != t->incumbent)
      PUSH(a, changes.entries,
           (params_entry){t->nest->name, t->nest->fingerprint, t->chosen != NULL,
                          t->chosen ? *t->chosen : (recipe){0}, .note = verdict(s, t)});
  const char *wrong = params_update(a, s->output, &changes);
  return !wrong || error_set(error, ERROR_FATAL, "%s", wrong);
}

static const char *chosen_text(const session *s, const target *t) {
  return t->chosen ? recipe_text(s->workspace->arena, t->chosen, true) : t->default_text;
}

static failures all_failures(const session *s, const target *t) {
  failures all = store_failures(s->store, s->workspace->arena, t->nest->name);
  EACH (late, t->dropped)
    PUSH(s->workspace->arena, all, *late);
  return all;
}

/* Where the original could not be raced, its one profiled run gives an estimate. */
static speedup over_original(const session *s) {
  bool transforms = false;
  EACH (t, s->targets)
    transforms |= strcmp(chosen_text(s, t), "off") != 0;
  if (s->over_original.pairs || !transforms)
    return s->over_original;
  double tuned = s->bare.used.wall / s->over_bare.ratio;
  return speedup_of(&s->original.used.wall, &tuned, 1);
}

static const char *shell_word(arena *a, const char *word) {
  g_autofree char *quoted = g_shell_quote(word);
  return arena_printf(
      a, "%s", g_regex_match_simple("^[A-Za-z0-9_./+=-]*$", word, G_REGEX_RAW, 0) ? word : quoted);
}

/* With an absolute path, since compilers may run in other folders. */
static const char *flags(const session *s) {
  arena *a = s->workspace->arena;
  g_autofree char *output = g_canonicalize_filename(s->output, NULL);
  return arena_printf(a, "-fplugin=%s -fplugin-arg-cmic-params=%s",
                      shell_word(a, s->workspace->plugin), shell_word(a, output));
}

static void print_target(const session *s, const target *t) {
  failures dropped = all_failures(s, t);
  printf("%s: %s\n  %s\n", t->nest->name, chosen_text(s, t), verdict(s, t));
  if (t->diagnosis)
    printf("  POTraM called for %s, and cut %.1f%% of %.0f points\n", t->diagnosis,
           100 * (1 - t->space.after / t->space.before), t->space.before);
  printf("  %d points timed", target_count_points(t));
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
  EACH (t, s->targets)
    print_target(s, t);
  if (!over_original(s).pairs)
    printf("No gain: %s\n", s->targets.count ? "the hot nests stay as they are"
                                             : "there is no hot nest that cmic can transform");
  print_speedup(s, "the original", over_original(s));
  print_speedup(s, "the bare flag", s->over_bare);
  printf("Wrote %s. Add these flags when compiling (and when linking, with -flto):\n  %s\n",
         s->output, flags(s));
}

static json_t *speedup_json(speedup gain) {
  if (!gain.pairs)
    return json_null();
  return json_pack("{s:f, s:o, s:o, s:i, s:b}", "ratio", gain.ratio, "low",
                   json_finite(gain.pairs < 2 ? NAN : gain.low), "high", json_finite(gain.high),
                   "runs", gain.pairs, "gain", speedup_is_gain(gain));
}

static json_t *target_json(const session *s, const target *t) {
  json_t *dropped = json_array();
  failures all = all_failures(s, t);
  EACH (f, all)
    json_array_append_new(
        dropped, json_pack("{s:o, s:o}", "recipe", json_text(f->recipe), "why", json_text(f->why)));
  return json_pack(
      "{s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:i, s:o, s:o, s:o}", "nest", json_text(t->nest->name),
      "recipe", json_text(chosen_text(s, t)), "default_recipe", json_text(t->default_text),
      "verdict", json_text(verdict(s, t)), "original_seconds", json_finite(t->original_seconds),
      "default_seconds", json_finite(t->default_seconds), "over_default", speedup_json(t->gain),
      "points", target_count_points(t), "dropped", dropped, "potram", json_text(t->diagnosis),
      "space", json_space(t->space.before, t->space.after));
}

static void print_json(const session *s) {
  json_t *nests = json_array();
  EACH (t, s->targets)
    json_array_append_new(nests, target_json(s, t));
  g_autofree char *document = json_document(
      json_pack("{s:i, s:o, s:o, s:b, s:i, s:o, s:o, s:o}", "version", JSON_VERSION, "output",
                json_text(s->output), "flags", json_text(flags(s)), "interrupted", s->interrupted,
                "measured", s->measured, "over_original", speedup_json(over_original(s)),
                "over_bare_flag", speedup_json(s->over_bare), "nests", nests));
  fputs(document, stdout);
}

void result_print(const session *s) { (s->options->json ? print_json : print_text)(s); }

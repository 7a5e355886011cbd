/* The report's outline, and its parts about the whole program. */
#include "tuner/report/report.h"

#include "tuner/report/report-page.h"

#include <math.h>
#include <stdlib.h>

enum { RESULT_VERSION = 1 };

static const char *interval_text(page *p, const json_t *speedup) {
  if (!member(speedup, "low") || !member(speedup, "high"))
    return "from one run, so with no interval";
  return arena_printf(p->arena, "95%% interval %s to %s, from %.0f pairs of runs",
                      show_number(p, member_number(speedup, "low"), "×"),
                      show_number(p, member_number(speedup, "high"), "×"),
                      member_number(speedup, "runs"));
}

static bool is_noise(const json_t *speedup) {
  return member(speedup, "low") && !json_is_true(member(speedup, "gain"));
}

static void add_speedups(page *p) {
  const json_t *whole = member(p->result, "over_original");
  const json_t *tuning = member(p->result, "over_bare_flag");
  const char *ratio = show_number(p, member_number(whole, "ratio"), "×");
  if (!whole)
    page_add(p, "<p class='result'>No gain</p>\n<p>%s</p>\n",
             member(p->result, "nests.0") ? "The hot nests stay as they are."
                                          : "There is no hot nest that cmic can transform.");
  else if (is_noise(whole))
    page_add(p, "<p class='result'>No gain beyond noise</p>\n<p>%s the original's speed: %s.</p>\n",
             ratio, interval_text(p, whole));
  else
    page_add(p, "<p class='result'>%s as fast</p>\n<p>Over the original: %s.</p>\n", ratio,
             interval_text(p, whole));
  if (tuning)
    page_add(p, "<p>Over the bare flag: %s (%s)%s.</p>\n",
             show_number(p, member_number(tuning, "ratio"), "×"), interval_text(p, tuning),
             is_noise(tuning) ? ", which is no gain beyond noise" : "");
}

static void add_summary(page *p) {
  page_add(p, "<h1>cmic report</h1>\n");
  add_speedups(p);
  if (json_is_true(member(p->result, "interrupted")))
    page_add(p, "<p class='note'>The tuning was interrupted: its recipes are not confirmed.</p>\n");
  page_add(p,
           "<p>Add these flags when compiling, and with <code>-flto</code> when linking:</p>\n"
           "<pre class='flags'>%s</pre>\n",
           member_text(p->result, "flags"));
  if (member(p->result, "seconds"))
    page_add(
        p,
        "<p class='soft'>The tuning took %s, for %.0f points and %.0f runs of the program.</p>\n",
        show_seconds(p, member_number(p->result, "seconds")),
        fmax(0, member_number(p->result, "measured")), fmax(0, member_number(p->result, "runs")));
  item_list notes = member_items(p, p->result, "notes");
  EACH (note, notes)
    page_add(p, "<p class='note'>%s</p>\n", json_string_value(note->json) ?: "");
}

static void add_prediction(page *p, const char *name, const json_t *of) {
  double original = member_number(of, "original_seconds");
  double predicted = member_number(of, "predicted_seconds");
  double measured = member_number(of, "tuned_seconds"), error = predicted / measured - 1;
  const char *cells[] = {show_seconds(p, predicted), show_seconds(p, measured),
                         isfinite(error) ? arena_printf(p->arena, "%+.1f%%", 100 * error) : "–",
                         show_number(p, original / predicted, "×"),
                         show_number(p, original / measured, "×")};
  page_add(p, "<tr><td>%s</td>", name);
  for (size_t i = 0; i < G_N_ELEMENTS(cells); i++)
    page_add(p, "<td class='number'>%s</td>", cells[i]);
  page_add(p, "</tr>\n");
}

static void add_predictions(page *p) {
  page_add(p,
           "<h2>Prediction against measurement</h2>\n<p class='soft'>A prediction adds up the "
           "times of codelets, run outside the program. A nest without codelets has none.</p>\n");
  page_begin_table(p, "|>predicted|>measured|>error|>predicted speed-up|>measured speed-up");
  add_prediction(p, "whole program", member(p->result, "program"));
  item_list nests = member_items(p, p->result, "nests");
  EACH (nest, nests)
    add_prediction(p, member_text(nest->json, "nest"), nest->json);
  page_end_table(p);
}

static int by_time(const void *left, const void *right) {
  double a = member_number(((const item *)left)->json, "seconds");
  double b = member_number(((const item *)right)->json, "seconds");
  return (a < b) - (a > b);
}

static void add_untuned(page *p, const json_t *nest) {
  page_add(p, "<tr><td>%s</td><td class='number'>%s</td><td class='number'>%s</td><td>%s",
           member_text(nest, "nest"), show_seconds(p, member_number(nest, "seconds")),
           show_percent(p, member_number(nest, "share")), member_text(nest, "reason"));
  if (member(nest, "recipe"))
    page_add(p, ": <code>%s</code>", member_text(nest, "recipe"));
  if (member(nest, "source")) {
    page_add(p, "<details><summary class='soft'>source</summary>");
    report_listing(p, nest);
    page_add(p, "</details>");
  }
  page_add(p, "</td></tr>\n");
}

static void add_left_alone(page *p) {
  item_list nests = member_items(p, p->result, "left_alone");
  if (!nests.count)
    return;
  qsort(nests.at, nests.count, sizeof *nests.at, by_time);
  page_add(p, "<h2>Nests left alone</h2>\n");
  page_begin_table(p, "nest|>time|>share|why");
  EACH (nest, nests)
    add_untuned(p, nest->json);
  page_end_table(p);
}

static void add_all(page *p) {
  page_begin(p);
  add_summary(p);
  chart_times(p);
  chart_roofline(p);
  if (member(p->result, "nests.0")) {
    add_predictions(p);
    page_add(p, "<h2>Tuned nests</h2>\n");
  }
  item_list nests = member_items(p, p->result, "nests");
  EACH (nest, nests)
    report_nest(p, nest->json, nest->number);
  add_left_alone(p);
  page_add(p, "</html>\n");
}

static json_t *read_result(const char *path, GError **error) {
  json_error_t problem;
  json_t *result = json_load_file(path, 0, &problem);
  if (!g_file_test(path, G_FILE_TEST_EXISTS))
    error_set(error, ERROR_FATAL, "there is no result in %s: run a tuning in this folder first",
              path);
  else if (!result)
    error_set(error, ERROR_FATAL, "%s:%d: %s; tune again", path, problem.line, problem.text);
  else if (member_number(result, "version") != RESULT_VERSION || !member(result, "nests"))
    error_set(error, ERROR_FATAL, "%s is not a tuning's result of format version %d; tune again",
              path, RESULT_VERSION);
  else
    return result;
  json_decref(result);
  return NULL;
}

bool report_write(const char *json_path, const char *html_path, GError **error) {
  json_t *result = read_result(json_path, error);
  if (!result)
    return false;
  g_autoptr(GString) html = g_string_new(NULL);
  g_autoptr(GError) failure = NULL;
  page p = {html, arena_new(), result};
  add_all(&p);
  arena_free(p.arena);
  json_decref(result);
  return g_file_set_contents(html_path, html->str, (gssize)html->len, &failure) ||
         error_set(error, ERROR_FATAL, "cannot write %s: %s", html_path, failure->message);
}

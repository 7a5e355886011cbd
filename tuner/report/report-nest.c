/* The report's section on one nest, and the nest's source. */
#include "tuner/report/report-page.h"
#include "tuner/report/report.h"

#include <math.h>
#include <string.h>

enum { MOST_LINES = 60, LONGEST_LINE = 300 };

static bool only_closes(const char *line) {
  line += strspn(line, " \t0123456789");
  return *line == '}' || g_ascii_strncasecmp(line, "enddo", 5) == 0 ||
         g_ascii_strncasecmp(line, "end do", 6) == 0;
}

static size_t indentation(const char *line) { return strspn(line, " \t"); }

char *report_source(const char *path, int first, int last) {
  g_autofree char *text = NULL;
  if (!path || first < 1 || !g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
      !g_file_get_contents(path, &text, NULL, NULL))
    return NULL;
  g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
  int count = (int)g_strv_length(lines);
  if (first > count)
    return NULL;
  size_t margin = indentation(lines[first - 1]);
  GString *listing = g_string_new(NULL);
  for (int i = first - 1; i < MIN(count, first - 1 + MOST_LINES); i++) {
    const char *line = g_strchomp(lines[i]);
    if (i >= MAX(first, last) && (!only_closes(line) || indentation(line) < margin))
      break;
    g_string_append_printf(listing, "%.*s\n", LONGEST_LINE, line + MIN(margin, indentation(line)));
  }
  return g_string_free(listing, FALSE);
}

void report_listing(page *p, const json_t *nest) {
  g_auto(GStrv) lines = g_strsplit(member_text(nest, "source"), "\n", 0);
  double number = fmax(1, member_number(nest, "line"));
  if (!*lines)
    return;
  page_add(p, "<pre>");
  for (char **line = lines; *line && (**line || line[1]); line++)
    page_add(p, "<i>%.0f</i>%s\n", number++, *line);
  page_add(p, "</pre>\n");
}

static void add_fact(page *p, const char *term, const char *text, bool is_code) {
  if (*text)
    page_add(p, is_code ? "<dt>%s</dt><dd><code>%s</code></dd>\n" : "<dt>%s</dt><dd>%s</dd>\n",
             term, text);
}

static const char *search_summary(page *p, const json_t *nest) {
  double points = member_number(nest, "points"), all = member_number(nest, "space.points"),
         filtered = member_number(nest, "filtered"), cut = member_number(nest, "space.cut");
  if (!(points >= 0))
    return "";
  return arena_printf(
      p->arena, "%.0f points timed%s%s%s", points,
      all > 0 ? arena_printf(p->arena, ", in a space of %.15g", all) : "",
      cut > 0 ? arena_printf(p->arena, ", of which POTraM cut %s", show_percent(p, cut)) : "",
      filtered > 0 ? arena_printf(p->arena, "; %.0f more ruled out by their machine code", filtered)
                   : "");
}

static void add_facts(page *p, const json_t *nest) {
  page_add(p, "<dl>\n");
  add_fact(p, "recipe", member_text(nest, "recipe"), true);
  add_fact(p, "reason", member_text(nest, "verdict"), false);
  if (strcmp(member_text(nest, "recipe"), member_text(nest, "default_recipe")) != 0)
    add_fact(p, "default plan", member_text(nest, "default_recipe"), true);
  add_fact(p, "POTraM calls for", member_text(nest, "potram"), false);
  add_fact(p, "search", search_summary(p, nest), false);
  add_fact(p, "no codelet", member_text(nest, "not_captured"), false);
  page_add(p, "</dl>\n");
}

/* Speeds rest on measured time, so only the other figures say where they come from. */
static void add_figure(page *p, const json_t *nest, const char *name, const char *path,
                       bool is_share) {
  page_add(p, "<tr><td>%s</td>", name);
  for (int after = 0; after <= 1; after++) {
    const json_t *figure = member(member(nest, after ? "after" : "before"), path);
    double value = member_number(figure, "value");
    page_add(p, "<td class='number'>%s</td><td class='soft'>%s</td>",
             is_share ? show_percent(p, value) : show_number(p, value, ""),
             strstr(path, "miss") || strstr(path, "influence") ? member_text(figure, "source")
                                                               : "");
  }
  page_add(p, "</tr>\n");
}

static void add_figures(page *p, const json_t *nest) {
  if (!member(nest, "before") && !member(nest, "after"))
    return;
  page_begin_table(p, "|>before||>after|");
  page_add(p, "<tr><td>time</td><td class='number'>%s</td><td></td>",
           show_seconds(p, member_number(nest, "original_seconds")));
  page_add(p, "<td class='number'>%s</td><td></td></tr>\n",
           show_seconds(p, member_number(nest, "tuned_seconds")));
  add_figure(p, nest,
             json_is_true(member(nest, "after.integer")) ? "G integer operations a second"
                                                         : "GFLOP/s",
             "gflops", false);
  add_figure(p, nest, "share of peak", "share_of_peak", true);
  for (size_t level = 0; level < json_array_size(member(p->result, "machine.caches")); level++)
    add_figure(p, nest, arena_printf(p->arena, "L%zu miss rate", level + 1),
               arena_printf(p->arena, "caches.%zu.miss_rate", level), true);
  add_figure(p, nest, "memory influence", "memory_influence", true);
  add_figure(p, nest, "pipeline influence", "pipeline_influence", true);
  page_end_table(p);
}

static void add_codelets(page *p, const json_t *nest) {
  if (!member(nest, "codelets.0"))
    return;
  page_add(p, "<h4>Codelets, with the default plan</h4>\n");
  page_begin_table(p, ">share of the nest|>data|caches|>shortened|>predicted|>measured");
  item_list codelets = member_items(p, nest, "codelets");
  EACH (c, codelets)
    page_add(
        p,
        "<tr><td class='number'>%s</td><td class='number'>%s</td><td>%s</td>"
        "<td class='number'>%s</td><td class='number'>%s</td><td class='number'>%s</td></tr>\n",
        show_percent(p, member_number(c->json, "share")),
        show_number(p, member_number(c->json, "bytes") / 1024, " KiB"),
        member_text(c->json, "cache"), show_number(p, member_number(c->json, "shortened"), "×"),
        show_seconds(p, member_number(c->json, "predicted_seconds")),
        show_seconds(p, member_number(c->json, "measured_seconds")));
  page_end_table(p);
}

static void add_dropped(page *p, const json_t *nest) {
  size_t count = json_array_size(member(nest, "dropped"));
  if (!count)
    return;
  page_add(p, "<details><summary>Dropped candidates: %zu</summary>\n", count);
  page_begin_table(p, "recipe|why");
  item_list dropped = member_items(p, nest, "dropped");
  EACH (d, dropped)
    page_add(p, "<tr><td><code>%s</code></td><td>%s</td></tr>\n", member_text(d->json, "recipe"),
             member_text(d->json, "why"));
  page_end_table(p);
  page_add(p, "</details>\n");
}

void report_nest(page *p, const json_t *nest, size_t number) {
  page_add(p, "<h3 id='nest-%zu'>%zu. %s</h3>\n", number, number, member_text(nest, "nest"));
  report_listing(p, nest);
  add_facts(p, nest);
  add_figures(p, nest);
  chart_progress(p, nest);
  add_codelets(p, nest);
  add_dropped(p, nest);
}

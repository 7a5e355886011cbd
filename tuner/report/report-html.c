/* The page's frame and style, and its figures as text. */
#include "tuner/report/report-page.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char style[] =
    ":root{color-scheme:light dark;--ink:#1c2430;--soft:#5a6575;--rule:#d9dee5;--paper:#fff;"
    "--panel:#f4f6f9;--original:#7c8696;--bare:#d98a1f;--tuned:#1f6fc9}\n"
    "@media(prefers-color-scheme:dark){:root{--ink:#e4e8ee;--soft:#9ca7b6;--rule:#353d49;"
    "--paper:#151a21;--panel:#1f2630;--original:#8590a0;--bare:#e8a648;--tuned:#62a8f5}}\n"
    "body{font:15px/1.5 system-ui,sans-serif;color:var(--ink);background:var(--paper);"
    "max-width:58rem;margin:2rem auto;padding:0 1rem;overflow-wrap:anywhere}\n"
    "h1{font-size:1rem;color:var(--soft);margin:0}h4{margin:1.2rem 0 .3rem}\n"
    "h2{font-size:1.25rem;margin:2.4rem 0 .6rem;border-bottom:1px solid var(--rule)}\n"
    "h3{margin:2rem 0 .5rem}a{color:inherit}p{margin:.5rem 0}small,.soft{color:var(--soft)}\n"
    ".result{font-size:2.4rem;font-weight:650;line-height:1.2;margin:.3rem 0 0}\n"
    ".note{border-left:3px solid var(--bare);padding-left:.7rem}\n"
    "pre,code{font:13px/1.45 ui-monospace,monospace}\n"
    "pre{background:var(--panel);padding:.7rem;border-radius:5px;overflow-x:auto;tab-size:4}\n"
    "pre.flags{white-space:pre-wrap;user-select:all}\n"
    "pre i{display:inline-block;min-width:3.2em;font-style:normal;color:var(--soft);"
    "user-select:none}\n"
    "dl{display:grid;grid-template-columns:max-content 1fr;gap:.25rem 1rem}\n"
    "dt{color:var(--soft)}dd{margin:0}summary{cursor:pointer}.wide{overflow-x:auto}\n"
    "table{border-collapse:collapse;width:100%;font-variant-numeric:tabular-nums;"
    "overflow-wrap:break-word}\n"
    "th,td{text-align:left;vertical-align:top;padding:.3rem .6rem .3rem 0;"
    "border-bottom:1px solid var(--rule)}\n"
    "th{font-weight:500;color:var(--soft)}.number{text-align:right;white-space:nowrap}\n"
    ".number+:not(.number){padding-left:1rem}\n"
    ".bars{display:grid;grid-template-columns:minmax(6rem,1fr) 3fr;gap:.7rem 1rem;"
    "align-items:center}\n"
    ".bar{display:flex;align-items:center;gap:.4rem;font-size:12px;line-height:16px;"
    "white-space:nowrap}\n"
    ".bar b,.key b{display:inline-block;height:11px;min-width:2px;background:currentColor}\n"
    ".key b{width:11px;margin-right:.35rem}.key span{margin-right:1.2rem}\n"
    ".original{color:var(--original)}.bare{color:var(--bare)}.tuned{color:var(--tuned)}\n"
    "svg{width:100%;min-width:34rem;font-size:13px}svg text{fill:var(--soft)}\n"
    "svg "
    ".label{fill:var(--ink);paint-order:stroke;stroke:var(--paper);stroke-width:7px;stroke-"
    "linejoin:round}\n"
    "svg path{fill:none;stroke:currentColor;stroke-width:1.6}circle{fill:currentColor}\n"
    "svg .grid{stroke:var(--rule);stroke-width:1}svg .dashed{stroke-dasharray:5 4}\n";

void page_add(page *p, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *markup = g_markup_vprintf_escaped(format, arguments);
  va_end(arguments);
  g_string_append(p->html, markup);
}

void page_begin(page *p) {
  g_string_append_printf(p->html,
                         "<!DOCTYPE html>\n<html lang='en'>\n<meta charset='utf-8'>\n"
                         "<meta name='viewport' content='width=device-width,initial-scale=1'>\n"
                         "<meta http-equiv='Content-Security-Policy' "
                         "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
                         "<title>cmic report</title>\n<style>\n%s</style>\n",
                         style);
}

void page_begin_table(page *p, const char *headings) {
  g_auto(GStrv) all = g_strsplit(headings, "|", 0);
  page_add(p, "<div class='wide'><table>\n<tr>");
  for (char **heading = all; *heading; heading++)
    page_add(p, "<th class='%s'>%s</th>", **heading == '>' ? "number" : "text",
             *heading + (**heading == '>'));
  page_add(p, "</tr>\n");
}

void page_end_table(page *p) { page_add(p, "</table></div>\n"); }

const json_t *member(const json_t *from, const char *path) {
  g_auto(GStrv) keys = g_strsplit(path, ".", 0);
  for (char **key = keys; *key; key++)
    from = json_is_array(from) ? json_array_get(from, strtoul(*key, NULL, 10))
                               : json_object_get(from, *key);
  return json_is_null(from) ? NULL : from;
}

double member_number(const json_t *from, const char *path) {
  const json_t *found = member(from, path);
  found = json_is_object(found) ? json_object_get(found, "value") : found;
  return json_is_number(found) ? json_number_value(found) : NAN;
}

const char *member_text(const json_t *from, const char *path) {
  return json_string_value(member(from, path)) ?: "";
}

item_list member_items(page *p, const json_t *from, const char *path) {
  const json_t *array = member(from, path);
  item_list items = {0};
  for (size_t i = 0; i < json_array_size(array); i++)
    PUSH(p->arena, items, (item){json_array_get(array, i), i + 1});
  return items;
}

const char *show_number(page *p, double value, const char *unit) {
  if (!isfinite(value))
    return "–";
  int decimals = value != 0 ? 2 - (int)floor(log10(fabs(value) * 1.0005)) : 0;
  return arena_printf(p->arena, "%.*f%s", CLAMP(decimals, 0, 5), value, unit);
}

const char *show_seconds(page *p, double seconds) {
  if (seconds > 0 && seconds < 0.9995e-3)
    return show_number(p, seconds * 1e6, " µs");
  return seconds < 0.9995 ? show_number(p, seconds * 1e3, " ms") : show_number(p, seconds, " s");
}

const char *show_percent(page *p, double share) {
  return isfinite(share) ? arena_printf(p->arena, "%.1f%%", 100 * share) : "–";
}

double scale_at(const scale *s, double value) {
  double share = log(fmin(fmax(value, s->low), s->high) / s->low) / log(s->high / s->low);
  return s->from + share * (s->to - s->from);
}

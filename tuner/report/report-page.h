/* What the parts of the report share. Any member of the result may be null or missing: it then
   reads as NAN or as an empty text, and shows as a dash or not at all. */
#ifndef CMIC_TUNER_REPORT_PAGE_H
#define CMIC_TUNER_REPORT_PAGE_H

#include "base/arena.h"

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

typedef struct {
  GString *html;
  arena *arena;
  const json_t *result;
} page;

/* report-html.c. Adds markup, with all arguments escaped. */
void page_add(page *p, const char *format, ...) G_GNUC_PRINTF(2, 3);
void page_begin(page *p);

/* A table whose headings are parted by '|'. Those that start with '>' are over numbers. */
void page_begin_table(page *p, const char *headings);
void page_end_table(page *p);

/* The member at a path such as "before.caches.0.miss_rate". A figure's number is its value. */
const json_t *member(const json_t *from, const char *path);
double member_number(const json_t *from, const char *path);
const char *member_text(const json_t *from, const char *path);

/* The elements of the array at a path, numbered from 1. */
typedef struct {
  const json_t *json;
  size_t number;
} item;

typedef LIST(item) item_list;
item_list member_items(page *p, const json_t *from, const char *path);

/* With three significant digits and a unit, or a dash. */
const char *show_number(page *p, double value, const char *unit);
const char *show_seconds(page *p, double seconds);
const char *show_percent(page *p, double share);

/* A logarithmic axis, and where a value lies on it. */
typedef struct {
  double low, high, from, to;
} scale;

double scale_at(const scale *s, double value);

/* report-charts.c. The frame of a plot, with its grid; the caller closes the `svg` element. */
void chart_begin_plot(page *p, const char *title, const scale *x, const scale *y,
                      const char *x_title, const char *y_title);
void chart_times(page *p);
void chart_progress(page *p, const json_t *nest);

/* report-roofline.c */
void chart_roofline(page *p);

/* report-nest.c. `number` counts from 1. */
void report_nest(page *p, const json_t *nest, size_t number);
void report_listing(page *p, const json_t *nest);

#endif

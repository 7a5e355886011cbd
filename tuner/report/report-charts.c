/* The bars of time per nest, the frame of a plot, and the plot of a search. */
#include "tuner/report/report-page.h"

#include <math.h>

enum { WIDTH = 900, BELOW_AXIS = 46 };

static const struct {
  const char *style, *name, *of_program, *of_nest;
} builds[] = {{"original", "original", "original_seconds", "original_seconds"},
              {"bare", "bare flag", "bare_seconds", "default_seconds"},
              {"tuned", "tuned", "tuned_seconds", "tuned_seconds"}};

static double build_seconds(const json_t *of, size_t build) {
  return member_number(of, member(of, "nest") ? builds[build].of_nest : builds[build].of_program);
}

static double longest_build(const json_t *of) {
  double longest = 0;
  for (size_t i = 0; i < G_N_ELEMENTS(builds); i++)
    longest = fmax(longest, build_seconds(of, i));
  return longest;
}

static void add_bars(page *p, const json_t *of, double longest) {
  const double widest_percent = 72;
  page_add(p, "<div>\n");
  for (size_t i = 0; i < G_N_ELEMENTS(builds); i++) {
    double seconds = build_seconds(of, i), ratio = build_seconds(of, 0) / seconds;
    page_add(p, "<div class='bar' title='%s'><b class='%s' style='width:%.2f%%'></b>%s",
             builds[i].name, builds[i].style, fmax(0, widest_percent * seconds / longest),
             show_seconds(p, seconds));
    page_add(p, " <small>%s</small></div>\n",
             i && isfinite(ratio) ? show_number(p, ratio, "×") : "");
  }
  page_add(p, "</div>\n");
}

void chart_times(page *p) {
  const json_t *program = member(p->result, "program");
  double longest = fmax(1e-9, longest_build(program));
  item_list nests = member_items(p, p->result, "nests");
  EACH (nest, nests)
    longest = fmax(longest, longest_build(nest->json));
  page_add(p, "<h2>Time before and after</h2>\n<p class='key'>");
  for (size_t i = 0; i < G_N_ELEMENTS(builds); i++)
    page_add(p, "<span><b class='%s'></b>%s</span>", builds[i].style, builds[i].name);
  page_add(p, "</p>\n<div class='bars'>\n<div>whole program</div>");
  add_bars(p, program, longest);
  EACH (nest, nests) {
    page_add(p, "<a href='#nest-%zu'>%s</a>", nest->number, member_text(nest->json, "nest"));
    add_bars(p, nest->json, longest);
  }
  page_add(p,
           "</div>\n<p class='soft'>These times are from single runs with timers in them, so they "
           "are noisier than the speed-up above.</p>\n");
}

/* Powers of ten, with more marks between them the fewer there are. Ends with 0. */
static const double *tick_factors(const scale *s) {
  static const double sparse[] = {1, 0}, usual[] = {1, 2, 5, 0},
                      dense[] = {1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 0};
  static const double fine[] = {1,   1.1, 1.2, 1.3, 1.4, 1.6, 1.8, 2, 2.2, 2.5, 2.8,
                                3.2, 3.6, 4,   4.5, 5,   5.5, 6,   7, 8,   9,   0};
  double decades = log10(s->high / s->low);
  return decades > 3.5 ? sparse : decades > 0.8 ? usual : decades > 0.35 ? dense : fine;
}

static void add_ticks(page *p, const scale *along, const scale *across, bool is_x) {
  for (int power = (int)floor(log10(along->low)); pow(10, power) <= along->high; power++)
    for (const double *factor = tick_factors(along); *factor != 0; factor++) {
      double value = *factor * pow(10, power), at = scale_at(along, value);
      if (value < along->low || value > along->high)
        continue;
      if (is_x)
        page_add(p,
                 "<path class='grid' d='M%.1f %.1fV%.1f'/>"
                 "<text x='%.1f' y='%.1f' text-anchor='middle'>%g</text>\n",
                 at, across->from, across->to, at, across->from + 18, value);
      else
        page_add(p,
                 "<path class='grid' d='M%.1f %.1fH%.1f'/>"
                 "<text x='%.1f' y='%.1f' text-anchor='end'>%g</text>\n",
                 across->from, at, across->to, across->from - 8, at + 4, value);
    }
}

void chart_begin_plot(page *p, const char *title, const scale *x, const scale *y,
                      const char *x_title, const char *y_title) {
  page_add(p, "<div class='wide'><svg role='img' aria-label='%s' viewBox='0 0 %d %.0f'>\n", title,
           WIDTH, y->from + BELOW_AXIS);
  add_ticks(p, x, y, true);
  add_ticks(p, y, x, false);
  page_add(p,
           "<text x='%.1f' y='%.1f' text-anchor='middle'>%s</text>\n"
           "<text transform='translate(14 %.1f) rotate(-90)' text-anchor='middle'>%s</text>\n",
           (x->from + x->to) / 2, y->from + BELOW_AXIS - 6, x_title, (y->from + y->to) / 2,
           y_title);
}

static void add_steps(page *p, const json_t *nest, const scale *x, const scale *y) {
  page_add(p, "<path class='tuned' d='");
  item_list progress = member_items(p, nest, "progress");
  EACH (step, progress)
    page_add(p, step->number > 1 ? "H%.1fV%.1f" : "M%.1f %.1f",
             scale_at(x, member_number(step->json, "point")),
             scale_at(y, 1e3 * member_number(step->json, "seconds")));
  page_add(p, "H%.1f'/>\n", x->to);
  EACH (step, progress)
    page_add(p, "<circle class='tuned' cx='%.1f' cy='%.1f' r='4'><title>%s: %s</title></circle>\n",
             scale_at(x, member_number(step->json, "point")),
             scale_at(y, 1e3 * member_number(step->json, "seconds")),
             show_seconds(p, member_number(step->json, "seconds")),
             member_text(step->json, "recipe"));
}

void chart_progress(page *p, const json_t *nest) {
  const double margin = 1.2;
  double usual = 1e3 * member_number(nest, "default_seconds");
  scale x = {1, fmax(10, member_number(nest, "points")), 70, 790}, y = {usual, usual, 150, 10};
  item_list progress = member_items(p, nest, "progress");
  EACH (step, progress) {
    x.high = fmax(x.high, member_number(step->json, "point"));
    y.low = fmin(y.low, 1e3 * member_number(step->json, "seconds"));
    y.high = fmax(y.high, 1e3 * member_number(step->json, "seconds"));
  }
  if (!member(nest, "progress.0") || !(y.low > 0) || !isfinite(y.high * margin))
    return;
  y.low /= margin;
  y.high *= margin;
  page_add(p, "<h4>The search</h4>\n");
  chart_begin_plot(p, "The best time so far", &x, &y, "points tried", "best so far, ms");
  if (usual > 0)
    page_add(p,
             "<path class='bare dashed' d='M%.1f %.1fH%.1f'/>"
             "<text x='%.1f' y='%.1f'>default plan</text>\n",
             x.from, scale_at(&y, usual), x.to, x.to + 6, scale_at(&y, usual) + 4);
  add_steps(p, nest, &x, &y);
  page_add(p, "</svg></div>\n");
}

/* A cache-aware roofline: each nest's speed over the operations per byte that its source loads and
   stores, under a roof for each level of memory. */
#include "tuner/report/report-page.h"

#include <math.h>

static const char *const sides[] = {"before", "after"};

static double intensity_of(const json_t *nest) {
  const json_t *side = member(nest, "before") ?: member(nest, "after");
  return 1 / member_number(side, "register_balance.program");
}

static double speed_of(const json_t *nest, int side) {
  return member_number(member(nest, sides[side]), "gflops");
}

static bool is_plottable(double value) { return value > 1e-9 && value < 1e9; }

static bool is_shown(const json_t *nest) {
  return is_plottable(intensity_of(nest)) &&
         (is_plottable(speed_of(nest, 0)) || is_plottable(speed_of(nest, 1)));
}

static void widen(scale *s, double value) {
  const double margin = 1.8;
  if (!is_plottable(value))
    return;
  s->low = fmin(s->low, value / margin);
  s->high = fmax(s->high, value * margin);
}

/* The level that supplies the bytes: 0 is the first cache, and the last is memory. */
static double bandwidth(const json_t *machine, size_t level) {
  const json_t *filled = level ? json_array_get(member(machine, "caches"), level - 1) : NULL;
  return member_number(machine, "gigahertz") *
         (level ? member_number(filled, "fill_bytes_per_cycle")
                : member_number(machine, "load_bytes_per_cycle"));
}

static void add_peak(page *p, const scale *x, const scale *y, double from, double peak,
                     const char *unit) {
  page_add(p, "<path class='soft' d='M%.1f %.1fH%.1f'/><text x='%.1f' y='%.1f'>%s</text>\n",
           scale_at(x, from), scale_at(y, peak), x->to, x->to + 6, scale_at(y, peak) + 4,
           show_number(p, peak, unit));
}

static const char *level_name(page *p, size_t level) {
  return level == json_array_size(member(p->result, "machine.caches"))
             ? "memory"
             : arena_printf(p->arena, "L%zu", level + 1);
}

/* The roofs lie close together, so each has its label at another place along it. */
static void add_roof(page *p, const scale *x, const scale *y, size_t level, double peak) {
  double rate = bandwidth(member(p->result, "machine"), level), start = fmax(x->low, y->low / rate);
  if (!is_plottable(rate))
    return;
  double label = start * pow(x->high / x->low, 0.025 + 0.05 * (double)level);
  page_add(p, "<path class='soft' d='M%.1f %.1fL%.1f %.1f'/>", scale_at(x, start),
           scale_at(y, start * rate), scale_at(x, peak / rate), scale_at(y, peak));
  page_add(p, "<text class='label' x='%.1f' y='%.1f' text-anchor='middle'>%s</text>\n",
           scale_at(x, label), scale_at(y, label * rate) + 4, level_name(p, level));
}

static void add_nest(page *p, const scale *x, const scale *y, const json_t *nest, size_t number) {
  double at = scale_at(x, intensity_of(nest)), top = y->from;
  if (is_plottable(speed_of(nest, 0)) && is_plottable(speed_of(nest, 1)))
    page_add(p, "<path class='tuned dashed' d='M%.1f %.1fV%.1f'/>", at,
             scale_at(y, speed_of(nest, 0)), scale_at(y, speed_of(nest, 1)));
  for (int side = 0; side <= 1; side++) {
    if (!is_plottable(speed_of(nest, side)))
      continue;
    top = scale_at(y, speed_of(nest, side));
    page_add(p, "<circle class='%s' cx='%.1f' cy='%.1f' r='6'><title>%s, %s: %s</title></circle>",
             side ? "tuned" : "original", at, top, member_text(nest, "nest"), sides[side],
             show_number(p, speed_of(nest, side), " G operations a second"));
  }
  page_add(p, "<text class='label' x='%.1f' y='%.1f'>%zu</text>\n", at + 10, top + 4, number);
}

static void add_key(page *p, const item_list *nests, size_t levels) {
  page_add(p, "<p class='key'><span><b class='original'></b>original</span>"
              "<span><b class='tuned'></b>tuned</span>");
  EACH (nest, *nests)
    if (is_shown(nest->json))
      page_add(p, " <span>%zu.&nbsp;%s</span>", nest->number, member_text(nest->json, "nest"));
  page_add(p, "</p>\n<p class='soft'>The roofs are one core's: ");
  for (size_t level = 0; level <= levels; level++)
    page_add(p, "%s %s, ", level_name(p, level),
             show_number(p, bandwidth(member(p->result, "machine"), level), " GB/s"));
  page_add(p, "and the peak in double precision. A nest rises above a roof when registers, or a "
              "nearer cache, supply what that level would have to.</p>\n");
}

void chart_roofline(page *p) {
  const json_t *machine = member(p->result, "machine");
  size_t levels = json_array_size(member(machine, "caches"));
  double peak = member_number(machine, "peak_gflops"), integer_peak = NAN;
  scale x = {INFINITY, 0, 70, 780}, y = {INFINITY, 0, 340, 10};
  item_list nests = member_items(p, p->result, "nests");
  EACH (nest, nests) {
    if (!is_shown(nest->json))
      continue;
    widen(&x, intensity_of(nest->json));
    for (int side = 0; side <= 1; side++)
      widen(&y, speed_of(nest->json, side));
    if (json_is_true(member(nest->json, "after.integer")))
      integer_peak = member_number(machine, "peak_integer_gops");
  }
  if (!isfinite(x.low) || !is_plottable(peak))
    return;
  double top = fmax(peak, integer_peak);
  for (size_t level = 0; level <= levels; level++) {
    widen(&x, top / bandwidth(machine, level));
    widen(&x, peak / 8 / bandwidth(machine, level));
  }
  widen(&y, top);
  widen(&y, peak / 16);
  page_add(p, "<h2>Roofline</h2>\n");
  chart_begin_plot(p, "Roofline", &x, &y, "operations per byte that the source loads and stores",
                   "G operations a second");
  for (size_t level = 0; level <= levels; level++)
    add_roof(p, &x, &y, level, top);
  add_peak(p, &x, &y, peak / bandwidth(machine, 0), peak, " GFLOP/s");
  if (is_plottable(integer_peak))
    add_peak(p, &x, &y, integer_peak / bandwidth(machine, 0), integer_peak, " on integers");
  EACH (nest, nests)
    if (is_shown(nest->json))
      add_nest(p, &x, &y, nest->json, nest->number);
  page_add(p, "</svg></div>\n");
  add_key(p, &nests, levels);
}

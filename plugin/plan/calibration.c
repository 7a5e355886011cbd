#include "plan/calibration.h"

#include "recipe/document.h"

#include <math.h>

enum { CALIBRATION_VERSION = 1, LARGEST_FILE = 1 << 16 };

/* The limits are in the file's unit. */
typedef struct {
  const char *name;
  size_t offset;
  double unit, low, high;
} field;

static const field core_fields[] = {
    {"gigahertz", offsetof(calibration, hertz), 1e9, 0.001, 100},
    {"peak_gflops", offsetof(calibration, double_peak), 1e9, 0.001, 1e5},
    {"peak_integer_gops", offsetof(calibration, integer_peak), 1e9, 0.001, 1e5},
    {"load_bytes_per_cycle", offsetof(calibration, load_rate), 1, 0.001, 1e5},
    {0}};

static const field cache_fields[] = {
    {"kibibytes", offsetof(calibrated_cache, bytes), 1024, 1, 1 << 21},
    {"ways", offsetof(calibrated_cache, ways), 1, 1, 64},
    {"line_bytes", offsetof(calibrated_cache, line_bytes), 1, 16, 1024},
    {"fill_bytes_per_cycle", offsetof(calibrated_cache, fill_rate), 1, 0.001, 1e5},
    {"miss_cycles", offsetof(calibrated_cache, miss_cost), 1, 0.001, 1e5},
    {0}};

static const char *read_fields(arena *a, const config_setting_t *group, const field *fields,
                               void *into) {
  for (const field *f = fields; f->name; f++) {
    const config_setting_t *s =
        config_setting_is_group(group) ? document_member(group, f->name) : NULL;
    double value = s ? config_setting_get_float(s) : NAN;
    if (!(value >= f->low && value <= f->high))
      return arena_printf(a, "%u: %s must be a number from %g to %.0f",
                          config_setting_source_line(s ? s : group) ?: 1, f->name, f->low, f->high);
    *(double *)((char *)into + f->offset) = value * f->unit;
  }
  return NULL;
}

static const char *read_root(arena *a, const config_setting_t *root, calibration *c) {
  const config_setting_t *version = document_member(root, "version");
  const config_setting_t *caches = document_member(root, "caches");
  if (!version || config_setting_get_float(version) != CALIBRATION_VERSION)
    return "1: this is not a machine file of version 1; 'cmic-tuner calibrate' writes one";
  c->levels = caches ? config_setting_length(caches) : 0;
  if (c->levels < 1 || c->levels > CACHE_LEVELS)
    return "1: caches must be a list of one to three groups";
  const char *error = read_fields(a, root, core_fields, c);
  for (int level = 0; !error && level < c->levels; level++)
    error = read_fields(a, config_setting_get_elem(caches, level), cache_fields, &c->caches[level]);
  return error;
}

const char *calibration_read(arena *a, const char *path, calibration *c) {
  char *text;
  const char *error = document_read(a, path, "machine file", LARGEST_FILE, &text);
  if (error)
    return error;
  config_t config;
  config_init(&config);
  config_set_auto_convert(&config, CONFIG_TRUE);
  error = document_parse(a, path, &(const char *){text}, &config);
  if (!error && (error = read_root(a, config_root_setting(&config), c)))
    error = arena_printf(a, "%s:%s", path, error);
  config_destroy(&config);
  return error;
}

static const char *fields_text(arena *a, const field *fields, const void *from,
                               const char *indent) {
  const char *text = "";
  for (const field *f = fields; f->name; f++) {
    double value = *(const double *)((const char *)from + f->offset) / f->unit;
    text = arena_printf(a, "%s%s%s = %.*g;\n", text, indent, f->name, value < 1000 ? 3 : 9, value);
  }
  return text;
}

const char *calibration_text(arena *a, const calibration *c) {
  const char *text =
      arena_printf(a, "# One core of a machine, for cmic.\nversion = %d;\n%scaches = (",
                   CALIBRATION_VERSION, fields_text(a, core_fields, c, ""));
  for (int level = 0; level < c->levels; level++)
    text = arena_printf(a, "%s%s\n  {\n%s  }", text, level ? "," : "",
                        fields_text(a, cache_fields, &c->caches[level], "    "));
  return arena_printf(a, "%s\n);\n", text);
}

/* A level that the machine lacks is its last one again. */
void calibration_apply(const calibration *c, machine *m) {
  m->line_bytes = (int)c->caches[0].line_bytes;
  for (int level = 0; level < CACHE_LEVELS; level++) {
    const calibrated_cache *own = &c->caches[level < c->levels ? level : c->levels - 1];
    m->caches[level] = (cache_level){(long)own->bytes, own->fill_rate, own->miss_cost};
  }
}

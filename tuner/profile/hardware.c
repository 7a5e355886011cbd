#include "tuner/profile/hardware.h"

#include "tuner/profile/probes.h"
#include "tuner/support/files.h"
#include "tuner/support/progress.h"

#include <hwloc.h>
#include <math.h>

/* For a system that does not say. */
enum { USUAL_WAYS = 8, USUAL_LINE = 64, MOST_WAYS = 64 };

static const double largest_block = 1 << 29;

typedef struct {
  GChecksum *identity;
  calibration shapes;
} layout;

static void add_cache(calibration *c, const struct hwloc_cache_attr_s *cache) {
  int ways = cache->associativity < 0 ? MOST_WAYS : MIN(cache->associativity, MOST_WAYS);
  if (cache->size && c->levels < CACHE_LEVELS)
    c->caches[c->levels++] = (calibrated_cache){.bytes = (double)cache->size,
                                                .ways = ways ?: USUAL_WAYS,
                                                .line_bytes = cache->linesize ?: USUAL_LINE};
}

static void add_part(layout *l, hwloc_obj_t part) {
  bool is_cache = hwloc_obj_type_is_dcache(part->type);
  g_autofree char *text = g_strdup_printf("%s %" G_GUINT64_FORMAT ";",
                                          hwloc_obj_get_info_by_name(part, "CPUModel") ?: "",
                                          is_cache ? (guint64)part->attr->cache.size : part->arity);
  g_checksum_update(l->identity, (const guchar *)text, -1);
  if (is_cache)
    add_cache(&l->shapes, &part->attr->cache);
}

static const layout *find_layout(void) {
  static layout l;
  hwloc_topology_t topology;
  if (l.identity)
    return &l;
  l.identity = g_checksum_new(G_CHECKSUM_MD5);
  if (hwloc_topology_init(&topology) != 0)
    return &l;
  if (hwloc_topology_load(topology) == 0)
    for (hwloc_obj_t part = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PU, 0); part;
         part = part->parent)
      add_part(&l, part);
  hwloc_topology_destroy(topology);
  return &l;
}

const char *hardware_identity(void) { return g_checksum_get_string(find_layout()->identity); }

double hardware_cache_bytes(int level) {
  const calibration *shapes = &find_layout()->shapes;
  return shapes->levels ? shapes->caches[MIN(level, shapes->levels - 1)].bytes : 0;
}

/* The block is too large for this cache, and fits well into the next. */
static void measure_level(calibration *c, int level) {
  calibrated_cache *own = &c->caches[level];
  double limit = level + 1 < c->levels ? own[1].bytes / 2 : largest_block;
  double bytes = fmax(fmin(8 * own->bytes, limit), fmin(2 * own->bytes, largest_block));
  line_rates rates = probe_lines(1UL << ilogb(bytes / own->line_bytes), (size_t)own->line_bytes);
  own->fill_rate = rates.streamed * own->line_bytes / c->hertz;
  own->miss_cost = c->hertz / rates.scattered;
}

static bool measure(calibration *c, GError **error) {
  *c = find_layout()->shapes;
  if (!c->levels)
    return error_set(error, ERROR_FATAL,
                     "the system does not tell the sizes of its caches: describe them in a file "
                     "for --machine");
  progress_note("calibrating this machine");
  c->hertz = probe_hertz();
  c->double_peak = probe_double_peak();
  c->integer_peak = probe_integer_peak();
  c->load_rate = probe_load_rate() / c->hertz;
  for (int level = 0; level < c->levels; level++)
    measure_level(c, level);
  return true;
}

static const char *remembered_path(arena *a) {
  return arena_printf(a, "%s/cmic/machine-%.12s.cfg", g_get_user_cache_dir(), hardware_identity());
}

static void remember(arena *a, const calibration *c) {
  g_autoptr(GError) error = NULL;
  g_autofree char *folder = g_path_get_dirname(remembered_path(a));
  g_mkdir_with_parents(folder, 0777);
  if (!g_file_set_contents(remembered_path(a), calibration_text(a, c), -1, &error))
    progress_note("cannot remember the calibration: %s", error->message);
}

bool hardware_calibration(const options *o, arena *a, calibration *c, GError **error) {
  const char *inherited = g_getenv("CMIC_MACHINE");
  const char *named = o->machine ?: inherited && *inherited ? inherited : NULL;
  const char *wrong = calibration_read(a, named ?: remembered_path(a), c);
  if (!wrong)
    return true;
  if (named)
    return error_set(error, ERROR_FATAL, "%s", wrong);
  if (!measure(c, error))
    return false;
  remember(a, c);
  return true;
}

bool hardware_calibrate(const options *o, GError **error) {
  calibration c;
  if (!measure(&c, error))
    return false;
  arena *a = arena_new();
  remember(a, &c);
  bool delivered = files_deliver(o->output, calibration_text(a, &c), error);
  arena_free(a);
  return delivered;
}

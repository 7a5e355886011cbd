/* Movements of lanes. Shuffles are quickest within patches, or of whole ones, so most take one of
   each kind. */
#include "kernel/shuffle.h"

#include "base/number.h"
#include "nest/patch.h"

static int patch_lanes(const kernel *k, int vector) {
  return (int)lesser(kernel_lanes(k, vector), PATCH_BYTES / scalar_bytes(kernel_type(k, vector)));
}

/* Gives each lane the value of its source. If any is in another patch, each patch must stay as it
   is or take the last lane of one. */
static int spread(kernel *k, int vector, const int *sources) {
  int lanes = kernel_lanes(k, vector);
  int patch = patch_lanes(k, vector);
  int ends[MOST_LANES];
  int picks[MOST_LANES];
  bool crosses = false;
  for (int lane = 0; lane < lanes; lane++) {
    int first = lane & -patch;
    crosses |= sources[lane] / patch != lane / patch;
    ends[lane] = lane | (patch - 1);
    picks[lane] = sources[first] == first ? lane : lanes + (sources[lane] & -patch) + lane % patch;
  }
  if (!crosses)
    return kernel_shuffle(k, vector, vector, sources);
  return kernel_shuffle(k, vector, kernel_shuffle(k, vector, vector, ends), picks);
}

int shuffle_lower_half(kernel *k, int vector, int half) {
  int sources[MOST_LANES] = {0};
  for (int lane = 0; lane < kernel_lanes(k, vector); lane++)
    sources[lane] = lane & half ? (lane & -half) - 1 : lane;
  return spread(k, vector, sources);
}

int shuffle_last(kernel *k, int vector) {
  int sources[MOST_LANES] = {0};
  for (int lane = 0; lane < kernel_lanes(k, vector); lane++)
    sources[lane] = kernel_lanes(k, vector) - 1;
  return spread(k, vector, sources);
}

int shuffle_reduce(kernel *k, opcode code, int vector) {
  while (kernel_lanes(k, vector) > patch_lanes(k, vector))
    vector = kernel_binary(k, code, kernel_half(k, vector, 0), kernel_half(k, vector, 1));
  int lanes = kernel_lanes(k, vector);
  for (int half = lanes / 2; half > 0; half /= 2) {
    int picks[MOST_LANES];
    for (int lane = 0; lane < lanes; lane++)
      picks[lane] = lane ^ half;
    vector = kernel_binary(k, code, vector, kernel_shuffle(k, vector, vector, picks));
  }
  return kernel_extract(k, vector, 0);
}

int shuffle_slide(kernel *k, int vector, int beyond, int shift, bool is_uniform) {
  int lanes = kernel_lanes(k, vector);
  int patch = patch_lanes(k, vector);
  int picks[MOST_LANES];
  for (int lane = 0; lane < lanes; lane++) {
    int from = lane + shift * patch;
    picks[lane] =
        from >= 0 && from < lanes ? from : lanes + (is_uniform ? lane : from & (lanes - 1));
  }
  int neighbours = patch == lanes ? beyond : kernel_shuffle(k, vector, beyond, picks);
  for (int lane = 0; lane < lanes; lane++) {
    bool inside = (lane + shift + patch) / patch == (lane + patch) / patch;
    picks[lane] = inside ? lane + shift : lanes + lane + shift - shift * patch;
  }
  return kernel_shuffle(k, vector, neighbours, picks);
}

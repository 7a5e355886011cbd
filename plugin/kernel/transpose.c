/* Loads and stores of patches: see nest/patch.h. */
#include "kernel/lowering.h"

#include "nest/patch.h"

int transpose_place(lowering *l, const instance *in, int at, const location *where) {
  int bytes = scalar_bytes(where->type);
  bool stores = in->leaf->statement->ops.at[at].code == OP_STORE;
  if (where->step || where->lanes * bytes < PATCH_BYTES ||
      (stores ? !where->distinct : machine_alternates(where->spacing, bytes)))
    return -1;
  copying loops[MAX_DEPTH];
  int count = 0;
  EACH (open, l->levels)
    if (open->lanes == 1)
      loops[count++] = (copying){open->counter, open->copies, open->offset};
  return patch_place(l->nest, in->leaf->statement, at, loops, count);
}

/* Swaps the roles of the vectors and the elements within each PATCH_BYTES of them. */
static void exchange(kernel *k, int *vectors, int width) {
  int lanes = kernel_lanes(k, vectors[0]);
  for (int round = 1; round < width; round *= 2) {
    int mixed[PATCH_BYTES];
    for (int i = 0; i < width; i++) {
      int picks[MOST_LANES];
      for (int lane = 0; lane < lanes; lane++)
        picks[lane] =
            lane / width * width + i % 2 * width / 2 + lane % width / 2 + lane % 2 * lanes;
      mixed[i] = kernel_shuffle(k, vectors[i / 2], vectors[i / 2 + width / 2], picks);
    }
    for (int i = 0; i < width; i++)
      vectors[i] = mixed[i];
  }
}

/* The rows of `count` lanes that are `width` apart, side by side. */
static int load_rows(kernel *k, const location *where, int lane, int count, int place) {
  int bytes = scalar_bytes(where->type);
  int width = PATCH_BYTES / bytes;
  if (count == 1)
    return kernel_load(k, where->type, width, where->pointers[lane],
                       where->offsets[lane] - (long)place * bytes, NO_OP, where->fixed);
  int low = load_rows(k, where, lane, count / 2, place);
  return kernel_join(k, low, load_rows(k, where, lane + count / 2 * width, count / 2, place));
}

void transpose_load(lowering *l, const location *where, int place, int *vectors) {
  int width = PATCH_BYTES / scalar_bytes(where->type);
  for (int lane = 0; lane < width; lane++)
    vectors[lane] = load_rows(l->k, where, lane, where->lanes / width, place);
  exchange(l->k, vectors, width);
}

static void store_rows(kernel *k, const location *where, int lane, int rows) {
  int lanes = kernel_lanes(k, rows);
  if (lanes * scalar_bytes(where->type) == PATCH_BYTES) {
    kernel_store(k, rows, where->pointers[lane], where->offsets[lane], NO_OP);
    return;
  }
  for (int half = 0; half < 2; half++)
    store_rows(k, where, lane + half * lanes / 2, kernel_half(k, rows, half));
}

void transpose_store(lowering *l, const location *first, int *vectors) {
  int width = PATCH_BYTES / scalar_bytes(first->type);
  for (int i = 0; i < width; i++)
    vectors[i] = kernel_splat(l->k, vectors[i], first->lanes);
  exchange(l->k, vectors, width);
  for (int lane = 0; lane < width; lane++)
    store_rows(l->k, first, lane, vectors[lane]);
}

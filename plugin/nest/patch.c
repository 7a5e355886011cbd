#include "nest/patch.h"

#include "base/number.h"

#include <stdint.h>
#include <stdlib.h>

enum { REACH = 32, MOST_OPERATIONS = 3000 };

/* A bit for each cell within reach of `own`, the middle one, that is surely loaded or stored. */
static uint64_t cells_nearby(const nest *n, const statement *s, const op *own, opcode code) {
  const memref *ref = statement_ref(s, own);
  int bytes = scalar_bytes(own->type);
  uint64_t cells = 0;
  EACH (o, s->ops) {
    if (o->code != code || o->type != own->type || o->guard != NO_OP || o->arg[0] != own->arg[0] ||
        !memref_same_row(n, ref, statement_ref(s, o)))
      continue;
    long gap = statement_ref(s, o)->subscripts->constant - ref->subscripts->constant;
    if (gap % bytes == 0 && labs(gap / bytes) < REACH)
      cells |= UINT64_C(1) << (REACH + gap / bytes);
  }
  return cells;
}

/* Whether the array is written, and used in another pattern too, so that no register can keep it.
 */
static bool is_crossed(const nest *n, const statement *s, const memref *ref) {
  const nest_array *array = &n->arrays.at[ref->array];
  EACH (other, s->refs)
    for (int d = 0; array->written && other->array == ref->array && d < array->rank; d++)
      if (other->scattered || !affine_same_terms(&other->subscripts[d], &ref->subscripts[d]))
        return true;
  return false;
}

/* The cells by which a loop moves an access along its row; zero if it moves it otherwise. */
static long cells_per_copy(nest *n, const statement *s, const op *own, int counter) {
  const memref *ref = statement_ref(s, own);
  bool along = !nest_uses_in_floor(n, ref->subscripts, counter);
  for (int d = 1; d < n->arrays.at[ref->array].rank; d++)
    along &= !nest_uses(n, &ref->subscripts[d], counter);
  long step = affine_factor(ref->subscripts, counter);
  if (!along || !step || step % scalar_bytes(own->type) ||
      statement_offset_varies(n, s, own, counter))
    return 0;
  return step / scalar_bytes(own->type);
}

int patch_place(nest *n, const statement *s, int at, const copying *loops, int loop_count) {
  const op *own = &s->ops.at[at];
  int width = PATCH_BYTES / scalar_bytes(own->type);
  if (own->guard != NO_OP || s->ops.count > MOST_OPERATIONS ||
      n->arrays.at[statement_ref(s, own)->array].kind == ARRAY_LOCAL)
    return -1;
  /* A load that takes part of a recent store would wait for it. */
  uint64_t stored = cells_nearby(n, s, own, OP_STORE);
  uint64_t cells = cells_nearby(n, s, own, own->code) & (stored ? stored : UINT64_MAX);
  if (!(cells >> REACH & 1) || is_crossed(n, s, statement_ref(s, own)))
    return -1;
  long before = __builtin_clzl(~(cells << (63 - REACH))) - 1;
  long after = __builtin_ctzl(~(cells >> REACH)) - 1;
  for (const copying *loop = loops + loop_count; loop-- > loops;) {
    long step = loop->count > 1 ? cells_per_copy(n, s, own, loop->counter) : 0;
    if (labs(step) > before + 1 + after)
      continue;
    long earlier = labs(step) * loop->number;
    long later = labs(step) * (loop->count - 1 - loop->number);
    before += step > 0 ? earlier : later;
    after += step > 0 ? later : earlier;
  }
  if (before + 1 + after < width)
    return -1;
  return (int)greater(before % width, width - 1 - after);
}

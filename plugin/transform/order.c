/* order(a, b, ...): the named loops take, in this order, the places that they have in their band.
 */
#include "transform/transform.h"

static int place_in(const node_list *loops, const node *loop) {
  for (int i = 0; i < loops->count; i++)
    if (loops->at[i] == loop)
      return i;
  return -1;
}

node_list order_band(nest *n, const operand *operands, int count, int stride) {
  node *top = operands[0].loop;
  for (int i = 0; i < count; i += stride)
    if (tree_contains(operands[i].loop, top))
      top = operands[i].loop;
  node_list band = tree_band(n, top);
  int length = 0;
  for (int i = 0; i < count; i += stride) {
    int place = place_in(&band, operands[i].loop);
    for (int earlier = 0; earlier < i; earlier += stride)
      if (operands[earlier].loop == operands[i].loop)
        place = -1;
    if (place < 0)
      return (node_list){0};
    length = place < length ? length : place + 1;
  }
  band.count = length;
  return band;
}

/* A dependence that the old order carries in `carrier` must not go back in a loop that now comes
   first. */
static const char *check_carrier(schedule *s, const node_list *band, const node_list *wanted,
                                 const node *carrier) {
  arena *a = s->nest->arena;
  domain relation = depend_same_iteration(s->nest, carrier->parent);
  domain_require(a, &relation, affine_offset(depend_distance(carrier->counter), -1));
  for (int i = 0; wanted->at[i] != carrier; i++) {
    if (place_in(band, wanted->at[i]) < place_in(band, carrier))
      continue;
    affine distance = depend_distance(wanted->at[i]->counter);
    domain backward = domain_with(a, &relation, affine_complement(distance));
    const char *why = schedule_forbids(s, carrier, carrier, &backward);
    if (why)
      return why;
    domain_require_zero(a, &relation, distance);
  }
  return NULL;
}

const char *transform_order(schedule *s, const operand *operands, int count) {
  nest *n = s->nest;
  node_list band = order_band(n, operands, count, 1);
  if (!band.count)
    return "the loops must be different ones, and perfectly nested; try distribute or sink";
  node_list wanted = band;
  CLONE_LIST(n->arena, wanted);
  int next = 0;
  EACH (loop, wanted)
    for (int i = 0; i < count; i++)
      if (operands[i].loop == band.at[loop - wanted.at])
        *loop = operands[next++].loop;
  EACH (carrier, band) {
    const char *why = s->unchecked ? NULL : check_carrier(s, &band, &wanted, *carrier);
    if (why)
      return why;
  }
  node *parent = band.at[0]->parent;
  int position = tree_position(band.at[0]);
  node body = {0};
  tree_move_body(n, band.at[band.count - 1], &body);
  EACH (loop, band)
    tree_detach(*loop);
  EACH (loop, wanted) {
    tree_insert(n, parent, position, *loop);
    parent = *loop;
    position = 0;
  }
  tree_move_body(n, &body, parent);
  return NULL;
}

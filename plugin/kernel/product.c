/* C's complex product. The textbook formula gives two NaNs for some infinite factors; C then wants
   the product worked out again with more care, which is left to the compiler's own routine. */
#include "kernel/lowering.h"

enum { FACTOR_PARTS = 4, PARTS = 2 };

static int is_nan(kernel *k, int value) { return kernel_binary(k, OP_NOT_EQUAL, value, value); }

static void multiply_with_care(lowering *l, const int *factors, int lanes, int *results) {
  kernel *k = l->k;
  scalar type = kernel_type(k, factors[0]);
  long part_bytes = (long)lanes * scalar_bytes(type);
  for (int i = 0; i < FACTOR_PARTS; i++)
    kernel_store(k, kernel_splat(k, factors[i], lanes), l->product_room, i * part_bytes, NO_OP);
  counting lane = kernel_count_from(k, kernel_long(k, 0));
  int at = kernel_offset(k, l->product_room, kernel_scale(k, lane.now, scalar_bytes(type)));
  int parts[FACTOR_PARTS];
  for (int i = 0; i < FACTOR_PARTS; i++)
    parts[i] = kernel_load(k, type, 1, at, i * part_bytes, NO_OP, false);
  for (int i = 0; i < PARTS; i++)
    kernel_store(k, kernel_product(k, parts, i), at, i * part_bytes, NO_OP);
  kernel_count_to(k, lane, kernel_long(k, lanes - 1), 1);
  for (int i = 0; i < PARTS; i++)
    results[i] = kernel_load(k, type, lanes, l->product_room, i * part_bytes, NO_OP, false);
}

int product_recover(lowering *l, instance *in, const op *recovery) {
  kernel *k = l->k;
  const op *ops = in->leaf->statement->ops.at;
  int *both = &in->values[recovery->arg[0]];
  if (*both)
    return *both - 1 + (int)recovery->value;
  int values[PARTS + FACTOR_PARTS];
  for (int i = 0; i < PARTS + FACTOR_PARTS; i++)
    values[i] = body_value(l, in, ops[recovery->arg[i / PARTS]].arg[i % PARTS]);
  int lost = kernel_and(k, is_nan(k, values[0]), is_nan(k, values[1]));
  int variables[PARTS];
  int careful[PARTS];
  for (int i = 0; i < PARTS; i++)
    variables[i] = kernel_variable(k, kernel_splat(k, values[i], kernel_lanes(k, lost)));
  kernel_if_rarely(k, kernel_any(k, lost));
  multiply_with_care(l, values + PARTS, kernel_lanes(k, lost), careful);
  for (int i = 0; i < PARTS; i++)
    kernel_set(k, variables[i], kernel_select(k, lost, careful[i], values[i]));
  kernel_end_if(k);
  /* The imaginary part's number follows the real part's. */
  *both = kernel_get(k, variables[0]) + 1;
  kernel_get(k, variables[1]);
  return *both - 1 + (int)recovery->value;
}

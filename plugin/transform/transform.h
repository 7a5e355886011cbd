/* Transformations of a nest's tree. Each is one file, with a row in table.c. */
#ifndef CMIC_TRANSFORM_TRANSFORM_H
#define CMIC_TRANSFORM_TRANSFORM_H

#include "nest/depend.h"
#include "plan/machine.h"
#include "recipe/recipe.h"

/* A tree being transformed. The planner tries steps `unchecked`, to see what they would gain. */
typedef struct {
  nest *nest;
  node *root;
  const machine *machine;
  bool unchecked;
} schedule;

/* A step's argument: whichever of these its verb's pattern asks for. */
typedef struct {
  node *loop;
  int array;
  long number;
  const char *function;
} operand;

/* Returns NULL, or why it cannot be done; the tree may then be half changed. */
typedef const char *transformation(schedule *s, const operand *operands, int count);

transformation transform_distribute, transform_fork, transform_fuse, transform_jam, transform_lanes,
    transform_order, transform_pack, transform_pad, transform_peel, transform_prefetch,
    transform_privatize, transform_reverse, transform_separate, transform_sink, transform_skew,
    transform_speculate, transform_split, transform_tile, transform_unroll, transform_unswitch;
transformation transform_decompose, transform_interchange, transform_intrinsic, transform_libcall,
    transform_promote;

/* Applies one step, taking its named sizes from `values`; or all the steps of a recipe. */
const char *schedule_step(schedule *s, const recipe_step *step, const recipe *values);
const char *schedule_recipe(schedule *s, const recipe *r);

/* The message for a dependence that `relation` would reverse, or NULL if there is none. */
const char *schedule_forbids(schedule *s, const node *first, const node *second,
                             const domain *relation);

/* order.c: the perfectly nested loops from the outermost operand to the innermost; else empty. */
node_list order_band(nest *n, const operand *operands, int count, int stride);

/* tile.c: whether dependences within `top` that are carried at or above `loop` never go back in it,
   once it is skewed by adding `skew` to its counter. */
const char *tile_obstacle(schedule *s, const node *top, const node *carrier, const node *loop,
                          affine skew);

/* fuse.c: why `second` cannot run `shift` iterations behind `first`, inside one run of `scope`. */
const char *fuse_obstacle(schedule *s, const node *first, const node *second, long shift,
                          const node *scope);

/* jam.c: why a loop's copies and lanes cannot run together, or NULL. */
const char *jam_obstacle(schedule *s, const node *loop);

/* lanes.c: how many lanes a vector has. */
int lanes_count(const schedule *s, const node *loop);

/* handover.c. Why the lanes of one vector cannot run together, or NULL; and the move of what one
   hands to the next into serial statements. */
const char *lanes_obstacle(schedule *s, const node *loop);
void lanes_split_off_serial(nest *n, const node *loop, node *leaf);

/* unroll.c: the most iterations that a loop can have, if that is a constant; else zero. */
long unroll_trips(nest *n, const node *loop, affine *first);

/* Whether there are loops inside, and all have bounds in this one and in no parameter. */
bool unroll_is_triangle(nest *n, const node *loop);

#endif

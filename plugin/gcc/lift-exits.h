/* The ways out of a loop, while it is being translated. */
#ifndef CMIC_GCC_LIFT_EXITS_H
#define CMIC_GCC_LIFT_EXITS_H

#include "gcc/lift.h"

struct loop_exits {
  loop_exits(class loop *loop, bool is_outermost);
  bool are_usable() const { return !jumps && (counted || !early.empty()); }
  bool is_early(edge e) const;

  class loop *loop;
  edge counted = nullptr;
  tree half = NULL_TREE; /* the part of its test that counts, if the rest makes it early too */
  bool half_goes_on_if = false;
  std::vector<edge> early;
  bool jumps = false; /* some exit cannot be followed */

  /* Part of a name's value when the loop was left, or whether that was by one `way`. */
  struct kept_value {
    tree name;
    edge way;
    bool imaginary;
    int carry, now, at_test;
  };
  std::vector<kept_value> kept;
  int at_test = NO_OP; /* the guard there */
};

/* lift-flow.cc */
std::vector<basic_block> blocks_of(class loop *loop, const block_order &order);
bool is_used_after(tree name, class loop *loop);

#endif

/* The ways out of a loop, while it is being translated. */
#ifndef CMIC_GCC_LIFT_EXITS_H
#define CMIC_GCC_LIFT_EXITS_H

#include "gcc/lift.h"

struct loop_exits {
  loop_exits(class loop *loop, bool is_outermost, const edge_set &untaken);
  bool are_usable() const { return !jumps && (counted || !early.empty()); }
  bool is_early(edge e) const;
  void add(edge exit, bool may_stop);

  class loop *loop;
  edge counted = nullptr;
  tree half = NULL_TREE; /* the part of its test that counts, if the rest makes it early too */
  bool half_goes_on_if = false;
  std::vector<edge> ways, early;
  edge_set joined;    /* the tests of `a && b` before the last, which is the counted one */
  int so_far = NO_OP; /* whether they have let the loop go on */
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

#endif

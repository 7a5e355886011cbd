#include "nest/stop.h"

bool stop_is_possible(const nest *n, int counter) {
  return counter != NO_VARIABLE && n->variables.at[counter].flag;
}

reference stop_find_flag(nest *n, const node *loop) {
  reference_list uses = depend_list(n, loop, n->variables.at[loop->counter].flag - 1);
  EACH (r, uses)
    if (reference_writes(*r) && r->leaf->parent == loop)
      return *r;
  return (reference){0};
}

bool stop_flags_are_in_place(nest *n, const node *t) {
  EACH (child, t->body)
    if (!stop_flags_are_in_place(n, *child))
      return false;
  return !stop_is_possible(n, t->counter) || stop_find_flag(n, t).leaf;
}

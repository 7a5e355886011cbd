/* The ranges of many subscripts, of which most differ only by constants. */
#include "kernel/lowering.h"

#include "base/number.h"

void samples_add(arena *a, sample_list *samples, sample s) {
  EACH (known, *samples)
    if (affine_same_terms(&known->value, &s.value) && domain_equal(&known->where, &s.where)) {
      long last = greater(known->value.constant + known->spread, s.value.constant + s.spread);
      known->value.constant = lesser(known->value.constant, s.value.constant);
      known->spread = last - known->value.constant;
      return;
    }
  PUSH(a, *samples, s);
}

span samples_range(lowering *l, const sample_list *samples, const variable_list *fixed) {
  span all = lower_no_span(l);
  EACH (s, *samples) {
    span own = lower_range(l, &s->where, s->value, fixed);
    own.high = kernel_add_constant(l->k, own.high, s->spread);
    all = lower_hull(l, all, own);
  }
  return all;
}

/* Plain loops over some of a domain's counters, for inspectors and prefetches. */
#include "kernel/lowering.h"

scan scan_begin(lowering *l, const domain *where, const variable_list *counters) {
  scan s = {0};
  EACH (open, l->levels)
    PUSH(l->arena, s.fixed, open->counter);
  domain shadow = solver_project(l->nest, where, &s.fixed);
  kernel_if(l->k, lower_span(l, &shadow, NO_VARIABLE, FOR_ANY).live);
  for (; s.count < counters->count; s.count++) {
    int counter = counters->at[s.count];
    PUSH(l->arena, s.fixed, counter);
    shadow = solver_project(l->nest, where, &s.fixed);
    span range = lower_span(l, &shadow, counter, FOR_ANY);
    kernel_if(l->k, range.live);
    s.lasts[s.count] = range.high;
    s.counters[s.count] = kernel_count_from(l->k, range.low);
    lower_open(l, tree_new_loop(l->nest, NULL, counter, 0), s.counters[s.count].now, 1, 1);
  }
  return s;
}

void scan_end(lowering *l, scan *s) {
  while (s->count--) {
    lower_close(l);
    kernel_count_while(l->k, s->counters[s->count], s->lasts[s->count], 1,
                       s->while_true ? kernel_get(l->k, s->while_true - 1) : kernel_true(l->k));
    kernel_end_if(l->k);
  }
  kernel_end_if(l->k);
}

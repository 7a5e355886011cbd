/* The statements of a region in their order, each under the conditions that are not known there. */
#include "kernel/region.h"

enum { MOST_INSTRUCTIONS = 150000 };

bool region_lists(const node_list *list, const node *wanted) {
  EACH (member, *list)
    if (*member == wanted)
      return true;
  return false;
}

domain region_unknown(lowering *l, const domain *d, const domain *known) {
  domain rest = {0};
  EACH (condition, *d)
    if (!solver_implies(l->nest, known, *condition))
      PUSH(l->arena, rest, *condition);
  return rest;
}

unsigned region_disagreeing(const lowering *l, const affine *condition) {
  unsigned bits = 0;
  for (int i = 0; i < l->levels.count; i++) {
    const level *open = &l->levels.at[i];
    if (open->copies * open->lanes > 1 && nest_uses(l->nest, condition, open->counter))
      bits |= 1U << i;
  }
  return bits;
}

unsigned region_disagreeing_in(const lowering *l, const domain *d) {
  unsigned bits = 0;
  EACH (condition, *d)
    bits |= region_disagreeing(l, condition);
  return bits;
}

rolling region_roll(lowering *l, unsigned bits) {
  rolling r = {.bits = bits};
  for (int i = 0; i < l->levels.count; i++) {
    level *open = &l->levels.at[i];
    if (!(bits >> i & 1))
      continue;
    r.saved[i] = *open;
    r.counters[i] = kernel_count_from(l->k, open->value);
    open->value = r.counters[i].now;
    open->copies = open->lanes = 1;
  }
  return r;
}

void region_unroll(lowering *l, const rolling *r) {
  for (int i = l->levels.count - 1; i >= 0; i--) {
    if (!(r->bits >> i & 1))
      continue;
    const level *saved = &r->saved[i];
    l->levels.at[i] = *saved;
    kernel_count_to(l->k, r->counters[i],
                    kernel_add_constant(l->k, saved->value, saved->copies * saved->lanes - 1), 1);
  }
}

static int holds(lowering *l, const domain *conditions, quantifier q) {
  return lower_span(l, conditions, NO_VARIABLE, q).live;
}

/* Runs statements for just those copies or lanes of one open loop at which `conditions` hold. */
static void run_within(lowering *l, const node_list *run, const domain *conditions, int depth) {
  kernel *k = l->k;
  level saved = l->levels.at[depth];
  l->levels.at[depth].copies = l->levels.at[depth].lanes = 1;
  span block = {saved.value, kernel_add_constant(k, saved.value, saved.copies * saved.lanes - 1),
                kernel_true(k)};
  block = lower_span_within(l, conditions, saved.counter, block);
  kernel_if(k, block.live);
  counting c = kernel_count_from(k, block.low);
  l->levels.at[depth].value = c.now;
  do {
    EACH (leaf, *run)
      turns_run(l, *leaf);
  } while (lower_next_copy(l));
  cells_forget(l);
  l->levels.at[depth] = saved;
  kernel_count_to(k, c, block.high, 1);
  kernel_end_if(k);
}

static void run_with_tests(lowering *l, const node_list *run, const domain *rest, unsigned bits) {
  kernel *k = l->k;
  int any = kernel_not(k, kernel_true(k));
  for (int i = 0; i < run->count; i++)
    any = kernel_or(k, any, holds(l, &rest[i], FOR_ANY));
  kernel_if(k, any);
  rolling rolled = region_roll(l, bits);
  do {
    for (int i = 0; i < run->count; i++) {
      bool tested = rest[i].count && (bits || run->count > 1);
      if (tested) {
        cells_forget(l);
        kernel_if(k, holds(l, &rest[i], FOR_ALL));
      }
      turns_run(l, run->at[i]);
      if (tested) {
        cells_forget(l);
        kernel_end_if(k);
      }
    }
  } while (lower_next_copy(l));
  cells_forget(l);
  region_unroll(l, &rolled);
  kernel_end_if(k);
}

/* Neighbouring statements run copy by copy. */
static void lower_run(lowering *l, const node_list *run, const region *r) {
  domain *rest = NEW_ARRAY(l->arena, domain, run->count);
  unsigned bits = 0;
  bool alike = true;
  for (int i = 0; i < run->count; i++) {
    rest[i] = region_unknown(l, &run->at[i]->statement->domain, &r->known);
    bits |= region_disagreeing_in(l, &rest[i]);
    alike &= domain_equal(&rest[i], rest);
  }
  if (alike && __builtin_popcount(bits) == 1)
    run_within(l, run, rest, __builtin_ctz(bits));
  else
    run_with_tests(l, run, rest, bits);
}

void lower_sequence(lowering *l, const node *parent, const region *r) {
  node_list run = {0};
  for (int i = 0; i <= parent->body.count && !l->failure; i++) {
    node *child = i < parent->body.count ? parent->body.at[i] : NULL;
    if (child && child->statement) {
      if (region_lists(&r->active, child))
        PUSH(l->arena, run, child);
      continue;
    }
    if (run.count)
      lower_run(l, &run, r);
    run = (node_list){0};
    if (child)
      lower_loop(l, child, r, NULL);
  }
  if (l->k->instructions.count > MOST_INSTRUCTIONS)
    lower_fail(l, "its kernel would be over the budget for code size");
}

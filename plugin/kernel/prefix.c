/* The lanes of a recurrence that nest/prefix.h can foresee. */
#include "kernel/lowering.h"

#include "kernel/shuffle.h"
#include "nest/prefix.h"
#include "nest/statement.h"

/* Whether only its own store writes what the recurrence loads. */
static bool is_undisturbed(nest *n, reference load, const node_list *leaves) {
  domain same_run = depend_same_iteration(n, load.leaf->parent->parent);
  EACH (leaf, *leaves) {
    reference_list references = depend_list(n, *leaf, reference_memref(load)->array);
    EACH (r, references)
      if (*leaf != load.leaf && depend_references(n, *r, load, &same_run))
        return false;
  }
  return true;
}

void prefix_begin(lowering *l, const node_list *leaves) {
  kernel *k = l->k;
  const level *own = &l->levels.at[l->levels.count - 1];
  for (const level *outer = l->levels.at; outer < own; outer++)
    if (outer->copies > 1)
      return;
  EACH (leaf, *leaves) {
    const prefix *p = own->lanes > 1 && (*leaf)->serial ? prefix_find(l->nest, *leaf) : NULL;
    if (!p || !is_undisturbed(l->nest, (reference){*leaf, p->load}, leaves))
      continue;
    scalar type = p->is_copy ? p->statement->ops.at[p->store].type : p->type;
    handover h = {*leaf,
                  kernel_variable(k, kernel_splat(k, kernel_constant(k, type, 0), own->lanes)),
                  kernel_variable(k, kernel_not(k, kernel_true(k)))};
    PUSH(l->arena, l->handovers, h);
  }
}

void prefix_end(lowering *l) { l->handovers.count = 0; }

typedef struct {
  lowering *lowering;
  const node *leaf;
  const prefix *prefix;
  const handover *handover; /* or NULL */
  instance in;
  int lanes;
} forecast;

static int load_first(forecast *f, scalar type) {
  lowering *l = f->lowering;
  instance first = body_begin(l, f->leaf, false);
  int guard = f->leaf->statement->ops.at[f->prefix->load].guard;
  int value =
      cells_load(l, &first, f->prefix->load, guard == NO_OP ? NO_OP : body_value(l, &first, guard));
  return kernel_splat(l->k, kernel_unary(l->k, OP_CONVERT, type, value), f->lanes);
}

/* What the first lane is handed, in every lane. */
static int handed_in(forecast *f, scalar type) {
  kernel *k = f->lowering->k;
  if (!f->handover)
    return load_first(f, type);
  cells_forget(f->lowering);
  kernel_if_rarely(k, kernel_not(k, kernel_get(k, f->handover->is_known)));
  kernel_set(k, f->handover->value, load_first(f, type));
  cells_forget(f->lowering);
  kernel_end_if(k);
  return kernel_get(k, f->handover->value);
}

static int running_sums(const forecast *f, int steps) {
  kernel *k = f->lowering->k;
  int numbers[MOST_LANES];
  if (kernel_lanes(k, steps) == 1) {
    for (int lane = 0; lane < f->lanes; lane++)
      numbers[lane] = kernel_constant(k, f->prefix->type, lane + 1);
    return kernel_binary(k, OP_MULTIPLY, steps, kernel_build(k, numbers, f->lanes));
  }
  for (int half = 1; half < f->lanes; half *= 2) {
    for (int lane = 0; lane < f->lanes; lane++)
      numbers[lane] = kernel_constant(k, f->prefix->type, lane & half ? -1 : 0);
    int earlier = kernel_binary(k, OP_AND, shuffle_lower_half(k, steps, half),
                                kernel_build(k, numbers, f->lanes));
    steps = kernel_binary(k, OP_ADD, steps, earlier);
  }
  return steps;
}

/* The form of the lanes up to each one, as kernel values. The bounds have the steps taken off, and
   a restart is negative. */
typedef prefix_form joint_form;

static int bounded(const forecast *f, int x, joint_form by) {
  kernel *k = f->lowering->k;
  if (f->prefix->choice != OP_CONSTANT)
    x = kernel_binary(k, f->prefix->choice, x, by.bound);
  if (by.restart == NO_OP)
    return x;
  int zero = kernel_constant(k, f->prefix->type, 0);
  return kernel_select(k, kernel_binary(k, OP_LESS, by.restart, zero), by.bound, x);
}

static int apply(const forecast *f, int x, joint_form form) {
  return kernel_binary(f->lowering->k, OP_ADD, bounded(f, x, form), form.step);
}

static joint_form join_lanes(forecast *f) {
  lowering *l = f->lowering;
  kernel *k = l->k;
  prefix_form own = f->prefix->form;
  int zero = kernel_constant(k, f->prefix->type, 0);
  joint_form all = {own.step == NO_OP ? zero : running_sums(f, body_value(l, &f->in, own.step)),
                    NO_OP, NO_OP};
  if (own.bound == NO_OP)
    return all;
  all.bound = kernel_splat(
      k, kernel_binary(k, OP_SUBTRACT, body_value(l, &f->in, own.bound), all.step), f->lanes);
  if (own.restart != NO_OP)
    all.restart = kernel_splat(k,
                               kernel_select(k, body_value(l, &f->in, own.restart),
                                             kernel_constant(k, f->prefix->type, -1), zero),
                               f->lanes);
  for (int half = 1; half < f->lanes; half *= 2) {
    all.bound = bounded(f, shuffle_lower_half(k, all.bound, half), all);
    if (all.restart != NO_OP)
      all.restart = kernel_binary(k, OP_OR, all.restart, shuffle_lower_half(k, all.restart, half));
  }
  return all;
}

static joint_form of_last_lane(const forecast *f, joint_form form) {
  int *parts[] = {&form.step, &form.bound, &form.restart};
  for (int i = 0; i < 3; i++)
    if (*parts[i] != NO_OP && kernel_lanes(f->lowering->k, *parts[i]) > 1)
      *parts[i] = shuffle_last(f->lowering->k, *parts[i]);
  return form;
}

/* Gives each lane the result of the one before it. */
static void hand_on(forecast *f, int first, int results) {
  kernel *k = f->lowering->k;
  scalar type = f->prefix->statement->ops.at[f->prefix->load].type;
  f->in.values[f->prefix->load] =
      kernel_unary(k, OP_CONVERT, type, shuffle_slide(k, results, first, -1, true)) + 1;
}

/* A cell that does not move keeps the value of the last lane. */
static void store_all(forecast *f, int last) {
  lowering *l = f->lowering;
  const statement *s = f->prefix->statement;
  const op *store = &s->ops.at[f->prefix->store];
  if (!memref_uses(l->nest, statement_ref(s, store), f->leaf->parent->counter)) {
    instance one = body_begin(l, f->leaf, false);
    cells_store(l, &one, f->prefix->store,
                kernel_unary(l->k, OP_CONVERT, store->type, kernel_extract(l->k, last, 0)), NO_OP);
    f->in.values[f->prefix->store] = 1;
  }
  body_run(l, &f->in);
  if (f->handover) {
    kernel_set(l->k, f->handover->value, last);
    kernel_set(l->k, f->handover->is_known, kernel_true(l->k));
  }
}

static void run_copy(forecast *f, const op *store) {
  int first = handed_in(f, store->type);
  int results =
      kernel_splat(f->lowering->k, body_value(f->lowering, &f->in, store->arg[1]), f->lanes);
  hand_on(f, first, results);
  store_all(f, shuffle_last(f->lowering->k, results));
}

static void run_checked(forecast *f, const op *store) {
  lowering *l = f->lowering;
  kernel *k = l->k;
  int first = handed_in(f, f->prefix->type);
  joint_form all = join_lanes(f);
  int results = apply(f, first, all);
  hand_on(f, first, results);
  int wrong = kernel_differ(k, body_value(l, &f->in, store->arg[1]),
                            kernel_unary(k, OP_CONVERT, store->type, results));
  cells_forget(l);
  kernel_if_rarely(k, kernel_any(k, wrong));
  turns_take(l, f->leaf);
  if (f->handover)
    kernel_set(k, f->handover->is_known, kernel_not(k, kernel_true(k)));
  cells_forget(l);
  kernel_else(k);
  store_all(f, apply(f, first, of_last_lane(f, all)));
  cells_forget(l);
  kernel_end_if(k);
}

bool prefix_run(lowering *l, const node *leaf) {
  const prefix *p = prefix_find(l->nest, leaf);
  if (!p)
    return false;
  node in_lanes = *leaf;
  in_lanes.statement = p->statement;
  forecast f = {l, leaf, p, NULL, body_begin(l, &in_lanes, true), lower_lane_level(l)->lanes};
  EACH (h, l->handovers)
    f.handover = h->leaf == leaf ? h : f.handover;
  (p->is_copy ? run_copy : run_checked)(&f, &p->statement->ops.at[p->store]);
  return true;
}

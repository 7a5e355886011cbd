#include "tuner/codelet/tally.h"

#include "kernel/anatomy.h"
#include "nest/capture.h"

#include <glib.h>

/* Invented places for scratch memory and for the stack. */
static const long scratch_address = 1L << 50, slot_address = 1L << 51, slot_spacing = 1L << 32;

typedef struct {
  tally_block about;
  value_list steps; /* those of its instructions that steer */
  int counter;      /* for a loop whose turns are all alike, the instruction that steps it */
} block;

struct tally {
  const kernel *k;
  bool *is_own;  /* derived from the address of scratch memory or of a slot */
  bool *is_data; /* derived from the program's arrays */
  bool *steers;
  const bool *live;
  LIST(block) blocks;
  int (*sides)[2]; /* the blocks of each branch and loop */
  op *values;
  long *inputs;
  GHashTable *memory; /* the kernel's own words, and the loads among the invariants */
  double effort, *runs;
};

static bool is_op(const instruction *i, opcode code) {
  return i->kind == K_OP && i->op.code == code;
}

static bool is_own_word(const tally *t, const instruction *i) {
  return t->is_own[i->op.arg[0]] && i->lanes == 1 && i->op.type == T_I64;
}

/* Invariants are loaded first, outside all loops and branches. */
static bool makes_data(const tally *t, const instruction *i) {
  if (is_op(i, OP_LOAD) && !is_own_word(t, i) && i->block != 0)
    return true;
  return i->lanes > 1 || scalar_is_float(i->op.type) ||
         (i->kind > K_SLOT && i->kind != K_OFFSET && i->kind < K_IF);
}

/* Returns whether anything has changed. */
static bool trace_origins(tally *t) {
  bool changed = false;
  for (int at = 0; at < t->k->instructions.count; at++) {
    const instruction *i = kernel_at(t->k, at);
    value_list operands = anatomy_operands(t->k, at);
    bool data = makes_data(t, i);
    t->is_own[at] =
        i->kind == K_SLOT || (is_op(i, OP_INPUT) && i->op.value == t->k->nest->inputs.count);
    EACH (operand, operands) {
      data |= t->is_data[*operand];
      t->is_own[at] |= t->is_own[*operand] && !is_op(i, OP_LOAD);
    }
    changed |= data && !t->is_data[at];
    t->is_data[at] = t->is_data[at] || data;
    if (data && i->kind == K_SET)
      t->is_data[i->op.value] = true;
  }
  return changed;
}

static bool mark_steering(tally *t) {
  bool changed = false, reads_words = false;
  anatomy_mark_operands(t->k, t->steers);
  EACH (i, t->k->instructions)
    reads_words |= t->steers[i - t->k->instructions.at] && is_op(i, OP_LOAD) && is_own_word(t, i);
  for (int at = 0; at < t->k->instructions.count; at++) {
    const instruction *i = kernel_at(t->k, at);
    bool steers = i->kind == K_IF || i->kind == K_LOOP ||
                  (i->kind == K_SET && t->steers[i->op.value]) ||
                  (reads_words && is_op(i, OP_STORE) && is_own_word(t, i));
    steers &= !t->is_data[at] && !t->steers[at];
    t->steers[at] |= steers;
    changed |= steers;
  }
  return changed;
}

/* The loops that kernel_count_to makes, if they steer nothing else. */
static int find_counter(const tally *t, const instruction *loop, const value_list *steps) {
  const instruction *test = kernel_at(t->k, loop->op.arg[0]);
  int counter = NO_OP;
  EACH (at, *steps) {
    const instruction *i = kernel_at(t->k, *at);
    if (i->kind >= K_IF || is_op(i, OP_STORE) || (i->kind == K_SET && counter != NO_OP))
      return NO_OP;
    counter = i->kind == K_SET ? *at : counter;
  }
  return counter != NO_OP && is_op(test, OP_LESS_EQUAL) &&
                 test->op.arg[0] == kernel_at(t->k, counter)->op.arg[0]
             ? counter
             : NO_OP;
}

static int add_block(tally *t, int owner, const value_list *items);

/* Of a branch on data, the usual side is taken. */
static void add_items(tally *t, const value_list *items, block *b) {
  EACH (at, *items) {
    const instruction *i = kernel_at(t->k, *at);
    b->about.instructions += t->live[*at] && !(i->kind == K_OP && i->op.code <= OP_INPUT) &&
                             (i->kind == K_OP || i->kind >= K_SPLAT);
    if (i->kind == K_IF && t->is_data[*at]) {
      add_items(t, i->op.value ? &i->otherwise : &i->items, b);
    } else if (i->kind == K_IF || i->kind == K_LOOP) {
      t->sides[*at][true] = add_block(t, *at, &i->items);
      t->sides[*at][false] = i->otherwise.count ? add_block(t, *at, &i->otherwise) : NO_OP;
      PUSH(t->k->arena, b->steps, *at);
    } else if (t->steers[*at]) {
      PUSH(t->k->arena, b->steps, *at);
    }
  }
}

static int add_block(tally *t, int owner, const value_list *items) {
  block b = {.about.owner = owner, .counter = NO_OP};
  int number = t->blocks.count;
  PUSH(t->k->arena, t->blocks, b);
  add_items(t, items, &b);
  if (owner != NO_OP && kernel_at(t->k, owner)->kind == K_LOOP)
    b.counter = find_counter(t, kernel_at(t->k, owner), &b.steps);
  t->blocks.at[number] = b;
  return number;
}

tally *tally_new(const kernel *k) {
  arena *a = k->arena;
  int count = k->instructions.count;
  tally *t = NEW(a, tally);
  *t = (tally){k, NEW_ARRAY(a, bool, count), NEW_ARRAY(a, bool, count), NEW_ARRAY(a, bool, count),
               .live = anatomy_live(k)};
  t->sides = arena_alloc(a, sizeof *t->sides * count);
  t->values = NEW_ARRAY(a, op, count);
  t->inputs = NEW_ARRAY(a, long, k->nest->inputs.count + 1);
  while (trace_origins(t))
    ;
  while (mark_steering(t))
    ;
  add_block(t, NO_OP, kernel_body(k));
  return t;
}

int tally_count_blocks(const tally *t) { return t->blocks.count; }
tally_block tally_block_at(const tally *t, int number) { return t->blocks.at[number].about; }

static long argument(const tally *t, const instruction *i, int which) {
  return t->values[i->op.arg[which]].value;
}

/* Returns false if the result is not defined. */
static bool compute(tally *t, int at) {
  const instruction *i = kernel_at(t->k, at);
  op o = i->op, *result = &t->values[at];
  o.type = o.type == T_POINTER ? T_U64 : o.type;
  *result = op_leaf(OP_CONSTANT, o.type, o.value);
  if (i->kind == K_GET)
    *result = t->values[o.value];
  else if (i->kind == K_SET)
    t->values[o.value] = t->values[o.arg[0]];
  else if (i->kind == K_SLOT)
    result->value = slot_address + at * slot_spacing;
  else if (i->kind == K_OFFSET)
    result->value = (long)((unsigned long)argument(t, i, 0) + argument(t, i, 1));
  else if (o.code == OP_INPUT)
    result->value = t->inputs[o.value];
  else if (o.code == OP_LOAD)
    result->value = (long)g_hash_table_lookup(t->memory, (void *)(argument(t, i, 0) + o.value));
  else if (o.code == OP_STORE)
    g_hash_table_insert(t->memory, (void *)(argument(t, i, 0) + o.value),
                        (void *)argument(t, i, 1));
  else if (o.code != OP_CONSTANT)
    *result = capture_fold(t->values, o);
  return result->code == OP_CONSTANT;
}

static bool run_block(tally *t, int number);

static bool run_loop(tally *t, int at) {
  const instruction *loop = kernel_at(t->k, at), *test = kernel_at(t->k, loop->op.arg[0]);
  int number = t->sides[at][true], counter = t->blocks.at[number].counter;
  op *variable = counter == NO_OP ? NULL : &t->values[kernel_at(t->k, counter)->op.value];
  while (t->steers[at]) {
    long first = variable ? variable->value : 0;
    if (!run_block(t, number))
      return false;
    if (!argument(t, loop, 0))
      return true;
    long step = variable ? variable->value - first : 0;
    if (step > 0) {
      long more = (argument(t, test, 1) - variable->value) / step + 1;
      variable->value += more * step;
      t->runs[number] += (double)more;
      return true;
    }
  }
  return false;
}

static bool run_block(tally *t, int number) {
  if (number == NO_OP)
    return true;
  t->runs[number]++;
  t->effort -= t->blocks.at[number].steps.count + 1;
  EACH (at, t->blocks.at[number].steps) {
    const instruction *i = kernel_at(t->k, *at);
    if (!(i->kind == K_LOOP ? run_loop(t, *at)
          : i->kind == K_IF ? run_block(t, t->sides[*at][argument(t, i, 0) != 0])
                            : compute(t, *at)))
      return false;
  }
  return t->effort > 0;
}

bool tally_run(tally *t, const long *values, double *effort, double *runs) {
  const nest *n = t->k->nest;
  const long *invariants = capture_invariants(n, values, capture_count(n));
  g_autoptr(GHashTable) memory = g_hash_table_new(NULL, NULL);
  for (int at = 0; invariants && at < n->invariants.ops.count; at++) {
    const op *o = &n->invariants.ops.at[at];
    if (o->code == OP_INPUT)
      t->inputs[o->value] = invariants[at];
    if (o->code == OP_LOAD)
      g_hash_table_insert(memory, (void *)invariants[o->arg[0]], (void *)invariants[at]);
  }
  t->inputs[n->inputs.count] = scratch_address + 1;
  t->memory = memory;
  t->effort = *effort;
  t->runs = memset(runs, 0, sizeof *runs * t->blocks.count);
  bool counted = invariants && run_block(t, 0);
  *effort = t->effort;
  return counted;
}

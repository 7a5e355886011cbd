/* The state that the stages of lowering share while they write one kernel. */
#ifndef CMIC_KERNEL_LOWERING_H
#define CMIC_KERNEL_LOWERING_H

#include "kernel/program.h"
#include "nest/reuse.h"

/* An open loop. Its iteration stands for the `copies * lanes` values of the counter from `value`
   on; `offset` says which copy or lane is being written. Where an edge takes those values one at a
   time, `value` runs over them and `base` stays at the first. */
typedef struct {
  const node *loop;
  int counter, value, base;
  int copies, lanes, offset;
} level;

/* Kernel values. It is empty unless `live`. */
typedef struct {
  int low, high, live;
} span;

/* The range that an expression has within one iteration of some loops: `width` values from `origin`
   if the width is a constant, else `extent` values from `low`, both known before all loops. */
typedef struct {
  affine origin;
  long width;
  int low, extent;
} box_side;

/* One term of an address: (subscript - origin) * bytes * stride. */
typedef struct {
  affine subscript;
  int origin; /* a kernel value, or NO_OP */
  long bytes;
  int stride; /* likewise */
} address_term;

typedef LIST(address_term) term_list;

/* Room on the stack, or in the scratch block at `offset`. */
typedef struct {
  int slot, offset;
} room;

typedef struct {
  room room;
  box_side sides[MAX_RANK];
  int order[MAX_RANK]; /* of the dimensions, fastest first */
  node_list blocks;    /* each of their iterations has its own cells; fastest first */
} local_layout;

/* Where the lanes of one access are. */
typedef struct {
  scalar type;
  int lanes;
  long step;   /* the bytes between lanes if they are adjacent, else zero */
  int spacing; /* the elements from lane to lane if whole vectors are worth loading, else zero */
  int *pointers;
  long *offsets;
  bool distinct; /* no two of its lanes are the same cell */
  bool fixed;    /* nothing writes there */
} location;

/* A value of a written array that a register holds. */
typedef struct {
  int array, lanes, scatter;
  scalar type;
  const affine *subscripts;
  int value;   /* or, if promoted, the variable */
  int copy;    /* the copy that has this partial reduction to itself, or NO_OP */
  int initial; /* if the source may never store to it: it is written back only if it has changed */
  opcode reduction;
  bool written; /* and not yet stored */
  location location;
} cell;

typedef LIST(cell) cell_list;

/* A buffer that keeps an operand of an innermost loop for a run of `scope`. It has a row for each
   block of the loops in between, filled when first needed. */
typedef struct {
  const node *scope, *leaf;
  int op;
  node_list loops; /* that the operand depends on; the innermost is last */
  box_side *sides;
  long step_bytes;
  int row_count, row_bytes;
  room data, tags;
  int row; /* while it is in use: where the row would have the counter's zero; else NO_OP */
} pack;

/* A statement being written for the current offsets. */
typedef struct {
  const node *leaf;
  int *values;
  const unsigned *varies;        /* with the lane; NULL in scalar code */
  const struct branch *branches; /* those that are jumped over, or NULL */
  int inside;                    /* the test of the one that is being written, plus one */
} instance;

/* The variables in which a recurrence passes from one vector to the next. */
typedef struct {
  const node *leaf;
  int value, is_known;
} handover;

typedef struct {
  arena *arena;
  nest *nest;
  kernel *k;
  const char *failure;
  int *invariants;
  LIST(level) levels;
  local_layout **locals;
  LIST(pack) packs;
  int scratch, scratch_bytes;
  int sink, product_room; /* places on the stack */
  long stack_bytes;
  cell_list cached, promoted;
  LIST(handover) handovers;
  int copy; /* numbers the combinations of offsets */
} lowering;

/* index.c */
lowering lower_begin(nest *n, const machine *m);
void lower_fail(lowering *l, const char *why);
int lower_invariant(lowering *l, int invariant);
level *lower_level(const lowering *l, int counter);
level *lower_lane_level(const lowering *l);
void lower_open(lowering *l, const node *loop, int value, int copies, int lanes);
void lower_close(lowering *l);

/* Steps through the combinations of copies, outermost slowest. False when back at the first. */
bool lower_next_copy(lowering *l);

/* `e` at the current offsets, as an expression and as a value. */
affine lower_shifted(lowering *l, affine e);
int lower_affine(lowering *l, affine e);

/* The values of `counter` that a domain allows for all, or for any, of the open loops' offsets. */
typedef enum { FOR_ALL, FOR_ANY } quantifier;
span lower_span(lowering *l, const domain *d, int counter, quantifier q);
span lower_span_within(lowering *l, const domain *d, int counter, span outer);

/* The range of `e` over `d`, given the `fixed` counters. */
span lower_range(lowering *l, const domain *d, affine e, const variable_list *fixed);

/* The least span that holds both. A span that is not live is taken to be far away and inverted. */
span lower_hull(lowering *l, span a, span b);
span lower_no_span(lowering *l);

/* scan.c. Loops over `counters`, where `where` has points for the loops that are open already. */
typedef struct {
  variable_list fixed; /* the counters of all open loops */
  int count;
  counting counters[MAX_DEPTH];
  int lasts[MAX_DEPTH];
  int while_true; /* 1 + a variable that ends the loops when it is false, or 0 */
} scan;

scan scan_begin(lowering *l, const domain *where, const variable_list *counters);
void scan_end(lowering *l, scan *s);

/* samples.c. The values from `value` to `spread` more, wherever a domain has a point. */
typedef struct {
  domain where;
  affine value;
  long spread;
} sample;
typedef LIST(sample) sample_list;

/* Joins one that differs only by constants, if there is one. */
void samples_add(arena *a, sample_list *samples, sample s);
span samples_range(lowering *l, const sample_list *samples, const variable_list *fixed);

/* storage.c */
box_side storage_side(lowering *l, const sample_list *samples, const variable_list *fixed);
int storage_product(lowering *l, int a, int b);
room storage_reserve(lowering *l, int bytes);
int storage_address(lowering *l, room r);
void storage_plan_locals(lowering *l, const node *root);
term_list storage_local_terms(lowering *l, const memref *ref);

/* scratch.c: memory for one call, safe in threads, recursion and signal handlers. Null if there is
   none. */
int scratch_take(kernel *k, int bytes);
int scratch_is_missing(kernel *k, int memory);
void scratch_give_back(kernel *k, int memory);

/* memory.c */
location memory_locate(lowering *l, instance *in, int at);
int memory_load(lowering *l, const location *where, int guard);
void memory_store(lowering *l, const location *where, int value, int guard);

/* transpose.c. Which cell of a patch an access is, or -1; all the patch's vectors, given one's
   place in it; and their store, given where the first goes. */
int transpose_place(lowering *l, const instance *in, int at, const location *where);
void transpose_load(lowering *l, const location *where, int place, int *vectors);
void transpose_store(lowering *l, const location *first, int *vectors);

/* cells.c: loads and stores that go through registers where they can. */
cell cells_identify(lowering *l, instance *in, int at);
bool cells_same(const lowering *l, const cell *a, const cell *b);

/* The cell that `c` stands for `steps` further along `counter`. */
cell cells_moved(lowering *l, cell c, int counter, long steps);
cell *cells_find_promoted(lowering *l, const cell *wanted);

/* Before a block of the kernel ends or begins: what registers hold goes to memory. */
void cells_forget(lowering *l);
int cells_load(lowering *l, instance *in, int at, int guard);
void cells_store(lowering *l, instance *in, int at, int value, int guard);

/* promote.c. Before a loop whose `leaves` all run in each iteration, and after it. */
int promote_begin(lowering *l, const node *loop, const node_list *leaves);
void promote_end(lowering *l, int outer_count);

/* carry.c: what one iteration stores and the next one loads stays in a register. */
cell_list carry_begin(lowering *l, const node_list *leaves);
void carry_enter(lowering *l, const cell_list *carried);
void carry_leave(lowering *l, const cell_list *carried, const node_list *leaves);

/* body.c */
instance body_begin(lowering *l, const node *leaf, bool in_lanes);
instance body_instance(lowering *l, const node *leaf);
int body_value(lowering *l, instance *in, int at);
int body_lane_value(lowering *l, instance *in, int at, int lane);
void body_run(lowering *l, instance *in);

/* turns.c: a statement, for one copy and all its lanes. */
void turns_run(lowering *l, const node *leaf);
void turns_take(lowering *l, const node *leaf);

/* prefix.c. Before an innermost loop and after it; and a serial statement, if it is of that kind.
 */
void prefix_begin(lowering *l, const node_list *leaves);
void prefix_end(lowering *l);
bool prefix_run(lowering *l, const node *leaf);

/* jump.c: computes all the operations under one test of data. */
void jump_over_branch(lowering *l, instance *in, int test);

/* product.c */
int product_recover(lowering *l, instance *in, const op *recovery);

/* pack.c */
void pack_plan(lowering *l, const node *root);
void pack_reset(lowering *l, const node *scope);
void pack_fill(lowering *l, const node *innermost, const node_list *leaves, int first, int last);
void pack_release(lowering *l);
bool pack_holds(const lowering *l, const node *leaf, int at);
int pack_value(lowering *l, const instance *in, int at);

/* The value that blocks of `loop` should start a multiple of their width from, or NO_OP. */
int pack_grid(lowering *l, const node *loop);

/* loops.c */
void loops_lower(lowering *l, const node *root);

#endif

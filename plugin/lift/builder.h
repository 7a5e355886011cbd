/* The statements in the making.

   Values are pulled into a segment on demand, starting from the stores. One that is made in another
   segment is computed again if that is cheap and safe, and otherwise travels in a local with a cell
   for each iteration of the loops around it. */
#ifndef CMIC_LIFT_BUILDER_H
#define CMIC_LIFT_BUILDER_H

#include "lift/lifter.h"

#include <limits.h>

/* Loads and stores keep the order of their ranks: the source's own are their place in it. */
enum { RANK_FIRST = -1, RANK_LAST = INT_MAX };

typedef struct {
  int op, rank;
  int address; /* or NO_OP, and then `cell` is the reference */
  memref cell;
} pending_access;

typedef struct {
  int loop;
  domain where; /* if it runs in only some iterations of its loop */
  op_graph graph;
  LIST(pending_access) accesses;
  LIST(affine) indices;
  table values;
} segment;

typedef struct {
  lifter *lifter;
  segment *segments;
  const memref **cells, **last_cells;
  int *readers, *repeat_costs;
  LIST(int) unfinished;     /* carries with a cell, whose next value is not stored there yet */
  const memref *errno_cell; /* keeps calls in order where they can leave different values */
  int errno_setters;
} builder;

/* pull.c: the number of a source operation's value in a segment's graph. */
int pull_value(builder *b, segment *s, int at);

/* A load or store, with the guard that `o` has. */
int pull_access(builder *b, segment *s, int at, op o);
int pull_invariant(builder *b, segment *s, int invariant);

/* cells.c */
int segment_add_access(builder *b, segment *s, op o, pending_access access);
const memref *cell_new(builder *b, const char *name, scalar type, int loop, int line);
int cell_load(builder *b, segment *s, const memref *cell, scalar type, int rank);
void cell_store(builder *b, segment *s, const memref *cell, int value, int rank);

/* Stores a source operation's value at the end of a segment. */
void cell_export(builder *b, int segment_number, const memref *cell, int at);

/* The cell of a carry, or of a value after its loop, that has no formula. */
const memref *cell_of_carried(builder *b, int at);
const memref *cell_of_carry(builder *b, int carry);

/* Stores the next values of the carries that have cells. */
void cell_finish_carries(builder *b);

#endif

/* Where references lie, relative to each other and to the loops. */
#ifndef CMIC_NEST_MEMREF_H
#define CMIC_NEST_MEMREF_H

#include "nest/solver.h"

/* A reference to the cell of a local that belongs to the current iteration of `counters`. */
memref memref_private(nest *n, int local, const variable_list *counters, int line);

bool memref_uses(const nest *n, const memref *ref, int variable);

memref memref_substitute(nest *n, const memref *ref, int variable, affine value);

/* Whether it moves on with `counter`, and not only back and forth between buffers. */
bool memref_advances(const nest *n, const memref *ref, int counter);
bool memref_same_subscripts(const nest *n, const memref *a, const memref *b);
bool memref_same_cell(const nest *n, const memref *a, const memref *b);

/* Whether the subscripts differ at most by a constant in the first dimension. */
bool memref_same_row(const nest *n, const memref *a, const memref *b);

/* Whether accesses of these types to one array are a constant apart and share no byte, by one
   dimension or by any. */
bool memref_differs_in(const nest *n, const memref *a, scalar a_type, const memref *b,
                       scalar b_type, int d);
bool memref_differs(const nest *n, const memref *a, scalar a_type, const memref *b, scalar b_type);

/* How many bytes an affine reference moves per step of `counter`, if that is a constant. */
bool memref_step(const nest *n, const memref *ref, int counter, long *bytes);

#endif

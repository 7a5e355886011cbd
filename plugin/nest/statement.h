/* Deriving statements from statements, and what their operations depend on. */
#ifndef CMIC_NEST_STATEMENT_H
#define CMIC_NEST_STATEMENT_H

#include "nest/memref.h"

typedef LIST(const statement *) statement_list;

/* A new statement that shares the lists of `s`, to be changed before it goes into a tree. */
statement *statement_derive(nest *n, const statement *s);

/* A new statement with the domain of `s` and no operations. */
statement *statement_empty_like(nest *n, const statement *s);

/* Add to a statement that is not yet in a tree, and return the operation's number. */
int statement_append(nest *n, statement *to, op o);
int statement_append_access(nest *n, statement *to, op o, memref ref);

/* Copies operation `at` of `from`; `numbers` maps those copied so far to their new places. */
void statement_transplant(nest *n, statement *to, const statement *from, int at, int *numbers);

statement *statement_restrict(nest *n, const statement *s, const domain *conditions);
statement *statement_substitute(nest *n, const statement *s, int variable, affine value);

/* The statements one after the other, on the domain of the first. */
statement *statement_join(nest *n, const statement_list *parts);

/* The operations marked in `roots`, with everything that they read. */
statement *statement_slice(nest *n, const statement *s, const bool *roots);

/* With the load `at` made whether or not its guard holds. */
statement *statement_free_load(nest *n, const statement *s, int at);

/* Drops what no store needs. */
statement *statement_prune(nest *n, const statement *s);

/* Cuts `s` in two. The operations marked `later`, which include every reader of a marked one, go to
   `second`. Values that cross travel in new locals, one cell per iteration of `counters`. */
void statement_separate(nest *n, const statement *s, const bool *later,
                        const variable_list *counters, const statement **first,
                        const statement **second);

/* Extends `marks` to the operations that marked ones read. */
void statement_mark_operands(const statement *s, bool *marks);

/* Marks for one operation and all that it reads. */
bool *statement_operands_of(nest *n, const statement *s, int at);
bool statement_reads_data(nest *n, const statement *s, int at);

const memref *statement_ref(const statement *s, const op *o);

/* Whether `other` is a load or store of the very bytes that `access` touches. */
bool statement_same_access(const nest *n, const statement *s, const op *access, const op *other);

/* Whether `counter` changes the part of an address that is not affine; or any part of it. */
bool statement_offset_varies(nest *n, const statement *s, const op *access, int counter);
bool statement_address_varies(nest *n, const statement *s, const op *access, int counter);

/* Locals hold truth values as integers. */
scalar local_type(scalar type);

/* For each operation, a bit for each of `counters` that its value depends on. */
unsigned *statement_variance(nest *n, const statement *s, const variable_list *counters);

/* Which operations a vector along `counter` computes in lanes. Addresses of gathers and scatters
   are not among them: they are computed for one lane at a time. */
bool *statement_vector_ops(nest *n, const statement *s, int counter);

/* Whether an operation that an address is made of is computed one lane at a time. */
bool statement_is_address_step(const nest *n, const statement *s, int at);

/* How many operations read each one. */
int *statement_readers(nest *n, const statement *s);

/* Whether it only adds up something that it computes from integers of 8 or 16 bits. */
bool statement_sums_narrow_integers(const statement *s);

#endif

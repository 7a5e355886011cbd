/* Dependences, asked of the tree as it stands.

   Two references clash when they touch the same bytes and one of them writes. A question names two
   statements and a relation between an instance of the first, in the plain variables, and one of
   the second, in the primed ones. */
#ifndef CMIC_NEST_DEPEND_H
#define CMIC_NEST_DEPEND_H

#include "nest/tree.h"

/* A load or store, by its statement and its number there. */
typedef struct {
  const node *leaf;
  int op;
} reference;

typedef LIST(reference) reference_list;

typedef struct {
  reference first, second;
  domain relation; /* the one that was asked about */
} dependence;

typedef enum {
  CLASH_ANY,
  CLASH_ORDERED,  /* except between updates that commute */
  CLASH_BACKWARD, /* the first's operation does not come earlier in the same statement */
} clash_kind;

affine depend_prime(const nest *n, affine e);
domain depend_prime_domain(nest *n, const domain *d);

/* The relation with the two instances in each other's place. */
domain depend_reverse(nest *n, const domain *relation);

/* The second instance's value of the counter, less the first's. */
affine depend_distance(int counter);

/* Both instances are in one iteration of `t`, if it is a loop, and of all loops around it. */
domain depend_same_iteration(nest *n, const node *t);

/* Like it, but for loops that run several iterations at once they need only be that close. */
domain depend_same_block(nest *n, const node *t);

/* The conditions under which two references touch the same bytes. False if they never do. */
bool depend_overlap(nest *n, reference first, reference second, domain *conditions);

/* Whether two references clash at some pair of instances in `relation`. */
bool depend_references(nest *n, reference first, reference second, const domain *relation);

/* Whether two statements have references that could clash at all. */
bool depend_may_clash(nest *n, const node *first, const node *second);

/* Whether the statements under `first` and `second` clash in `relation`; `found` may be NULL. */
bool depend_find(nest *n, const node *first, const node *second, const domain *relation,
                 clash_kind kind, dependence *found);

/* The pieces of `relation` in which `first` runs before `second` by the order of the loops that are
   inside `scope` and around both. `tie` becomes the piece in which they are all equal. */
domain_list depend_earlier(nest *n, const node *first, const node *second, const node *scope,
                           const domain *relation, domain *tie);

/* Those pieces for two references, with the tie where their order in the text decides it. */
domain_list depend_reference_earlier(nest *n, reference first, reference second, const node *scope,
                                     const domain *relation);

/* The loads and stores under `t`, to one array or, for NO_OP, to all. */
reference_list depend_list(nest *n, const node *t, int array);

const op *reference_op(reference r);
const memref *reference_memref(reference r);
bool reference_writes(reference r);

/* The second instance is in a later iteration of `loop`, within one run of it. */
domain depend_carried(nest *n, const node *loop);

/* For the user: "a, written at line 4 and read at line 7", and if the nest `explains`, ", at
   distance (1,-1) in (i,j)". */
const char *depend_describe(nest *n, const dependence *d);

#endif

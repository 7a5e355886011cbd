/* A loop nest: a tree of loops over statements, with the variables and arrays that they name.

   Loops have no bounds of their own. Each statement has a domain over the counters around it, and
   runs at the points of that domain, in the order of the tree. Transformations rearrange the tree
   and rewrite the domains; lowering derives the bounds. */
#ifndef CMIC_NEST_NEST_H
#define CMIC_NEST_NEST_H

#include "nest/affine.h"
#include "nest/op.h"

/* A dependence relates two instances. The second one's variables are numbered from PRIME. */
enum { NO_VARIABLE = -1, PRIME = 1 << 14, MAX_DEPTH = 24, MAX_RANK = 24 };

/* Parameters up to this size leave the loops' own arithmetic room not to overflow. */
#define LARGEST_PARAMETER (1L << 48)

typedef enum { VARIABLE_COUNTER, VARIABLE_PARAMETER, VARIABLE_FLOOR } variable_kind;

typedef struct {
  variable_kind kind;
  int invariant;    /* a parameter's value */
  affine numerator; /* a floor's; for a tile loop's counter, the offset that it divides */
  long divisor;     /* likewise; zero for other counters */
  int flag;         /* if a counter's loop may stop early: 1 + the local that says so */
} nest_variable;

/* What the compiler knows of the memory behind a reference. */
typedef struct {
  int type_class;    /* references of different classes, neither zero, never overlap */
  int restrict_base; /* likewise, from restrict pointers and Fortran's dummy arguments */
  int object;        /* likewise, for distinct declared variables */
  long object_bytes; /* how far the reference can reach from its base, or zero */
} alias_facts;

typedef LIST(unsigned char) byte_list;

typedef enum {
  ARRAY_MEMORY, /* at `base` */
  ARRAY_ROWS,   /* reached through pointers from a table, whose subscripts follow its own */
  ARRAY_LOCAL   /* made by cmic; lowering gives it as little room as the order of loops allows */
} array_kind;

/* `bytes` times an invariant, if there is one. A dimension that selects a row has no bytes. */
typedef struct {
  long bytes;
  int invariant;
} array_stride;

/* Dimension 0 of the program's arrays counts bytes. A local's dimensions all count elements. */
typedef struct {
  const char *name;
  array_kind kind;
  int base, rank;
  array_stride strides[MAX_RANK];
  scalar type; /* a local's */
  alias_facts facts;
  byte_list contents; /* of a small constant table, from `base` on */
  bool written;
  bool dies; /* a variable whose life ends inside the nest */
} nest_array;

/* A loop that the source has around a reference, and its counter in terms of the present ones. */
typedef struct {
  int counter;
  bool independent; /* the user vouches for it */
  affine value;
} source_iteration;

typedef struct {
  int array, line;
  const affine *subscripts;
  domain conditions; /* hold whenever the reference is executed, besides its statement's domain */
  bool scattered;    /* its operation's arg[0] adds an offset that the subscripts do not show */
  bool reduces;      /* part of an update that commutes with others of kind `reduction` */
  opcode reduction;
  LIST(source_iteration) iterations; /* outermost first; only in a loop that is vouched for */
} memref;

/* Straight-line code. Statements never change once they are in a tree, so trees share them. */
typedef struct {
  int id, line;
  domain domain;
  int lineage; /* statements that differ only in their domains share it */
  op_list ops; /* a load's or store's `value` is its number in `refs` */
  LIST(memref) refs;
  LIST(affine) indices;
  bool thin;      /* runs only on a boundary of the loops around it */
  bool skippable; /* the source skips a loop around it, depending on data */
  int expects; /* in the source's tree: 1 + an operation that the guard finds true at every point */
} statement;

/* A loop, a statement, or the root, which holds a sequence and has no counter. */
typedef struct node {
  struct node *parent;
  const statement *statement;
  bool serial; /* a statement whose lanes run one after the other */

  const char *name;
  int counter, line;
  int offshoots; /* how many loops have been named after it */
  LIST(struct node *) body;
  int copies;   /* iterations, or vectors of them, that are unrolled and jammed */
  int lanes;    /* iterations in a vector, or 1 */
  bool packs;   /* operands that its iterations share are copied into a buffer */
  int prefetch; /* how many iterations ahead it asks for data, or zero */

  domain assumed; /* the root's: conditions on parameters that its transformations rely on */
} node;

typedef LIST(node *) node_list;

/* Holds for `low <= value <= high` at every point of `where`; the value is the sum of `terms`. */
typedef struct {
  int invariant; /* a factor, or NO_OP */
  affine value;
} range_term;

typedef struct {
  domain where;
  LIST(range_term) terms;
  long low, high; /* LONG_MIN and LONG_MAX leave that side open */
} assumption;

/* A load among the invariants, which the source executes at the points of `where`. */
typedef struct {
  int invariant;
  domain where;
  bool safe;  /* it cannot fault, even if `where` is empty */
  int awaits; /* so many of the assumptions, from the first, must hold before it is made */
  alias_facts facts;
} hoisted_load;

typedef struct {
  const char *name;
  int id; /* the compiler's */
  bool sets_errno;
} math_function;

/* The user vouches that iterations of a loop share no cell of an array, or of any for NO_OP. */
typedef struct {
  int counter, array;
} independence;

/* Source lines that the user keeps in one loop, and a bit for each section that must follow. */
typedef struct {
  int first, last;
  long followers;
} line_section;

typedef struct {
  arena *arena;
  struct arena *scratch; /* for the cost model's passing needs */
  struct arena *lasting; /* for what outlives trials */
  struct solver *solver;
  LIST(scalar) inputs;
  op_graph invariants; /* integer arithmetic on the inputs, done before the loops */
  LIST(nest_variable) variables;
  LIST(nest_array) arrays;
  LIST(math_function) functions;
  LIST(assumption) assumptions;
  LIST(hoisted_load) hoisted;
  LIST(independence) independences;
  LIST(line_section) sections;
  node *root;     /* the source's order; recipes work on copies */
  node *premises; /* statements that only expect, and on which the domains rest; or NULL */
  bool guessed;   /* ordinary calls may well fail its guard */
  int probe;      /* a counter of no loop, to stand for an expression whose range is wanted */
  int statement_count;
  bool trapping_math;        /* exceptions that the source does not raise must not be raised */
  const double *usual_sizes; /* remembered by usual.c, for the first `parameter_count` variables */
  int parameter_count;
  table clashes;    /* remembered by depend.c */
  table branches;   /* by branch.c */
  table prefixes;   /* by prefix.c */
  table neighbours; /* by the cost model */
  bool explains;    /* refusals are for the user, and worth the work of finding distances */
} nest;

/* The nest lives in `a`; nest_release frees what else it holds. */
nest *nest_new(arena *a);
void nest_release(nest *n);

/* What is made between these two calls is thrown away, except for new variables. */
typedef struct {
  int array_count, array_room;
  nest_array *arrays;
  arena_mark mark;
} nest_trial;

nest_trial nest_begin_trial(const nest *n);
void nest_end_trial(nest *n, const nest_trial *trial);

int nest_add_counter(nest *n);
int nest_parameter(nest *n, int invariant);
int nest_tile_counter(nest *n, affine offset, long size);
affine nest_floor(nest *n, affine numerator, long divisor);
int nest_add_local(nest *n, const char *name, scalar type, int rank);

/* Whether `e` changes with `variable`, directly or through a floor. */
bool nest_uses(const nest *n, const affine *e, int variable);
bool nest_uses_in_floor(const nest *n, const affine *e, int variable);
bool nest_is_invariant(const nest *n, const affine *e);

/* How much `e` grows on average with each step of `counter`. */
double nest_pace(const nest *n, const affine *e, int counter);

/* Substitution that reaches into floors. */
affine nest_substitute(nest *n, affine e, int variable, affine value);
domain nest_substitute_domain(nest *n, const domain *d, int variable, affine value);

bool facts_keep_apart(const alias_facts *a, const alias_facts *b);

#endif

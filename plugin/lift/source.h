/* A nest as the compiler has it: operations in program order, with addresses as plain arithmetic,
   branches as guards, and loops that carry values. The bridge writes it, and lift_source reads it.
 */
#ifndef CMIC_LIFT_SOURCE_H
#define CMIC_LIFT_SOURCE_H

#include "nest/nest.h"

enum { TOP_LEVEL = -1 };

/* The values of errno that a call can leave, as bits. */
enum { SETS_EDOM = 1, SETS_ERANGE = 2 };

/* Its guard holds exactly when the source executes it, given that its loops are running. */
typedef struct {
  op op;
  int loop;
  int segment; /* straight-line stretches are numbered in order; each loop's ends start new ones */
  int after;   /* the operation that has this value once the loop has ended, or NO_OP */
  int line;
  const char *name; /* the user's, for a carry or a pointer; or NULL */
  bool no_wrap;     /* overflow would be undefined */
  bool pointer;
  bool member_array; /* the address of an array inside a structure */
  long expected;     /* the value that it nearly always has, if not zero */
  int sets_errno;
  bool safe;        /* a load that cannot fault */
  int record;       /* identifies the structure type whose member a load reads, or 0 */
  bool may_overlap; /* a store of memmove's: right only if its value is from another array */
  bool exists;      /* a load from an object that the language vouches for */
  int holds;        /* for an address: 1 + the input that is there throughout the nest */
  int fresh;        /* see source_allocate */
  bool assumed;     /* see source_assume */
  bool dies;        /* the address of a variable whose life ends inside the nest */
  alias_facts facts;
  byte_list contents; /* of the small constant table that an input points to */
} source_op;

typedef struct {
  int parent, line, guard;
  int first_op, end_op;
  int test;        /* the loop goes on while this holds */
  int test_end;    /* the operations before this one run before the test */
  bool tests_last; /* those operations include stores or loops */
  int first_segment, last_segment;
  int running, running_guard; /* if it may stop early: a carried flag, and its test; else NO_OP */
} source_loop;

typedef struct {
  arena *arena;
  LIST(source_op) ops;
  LIST(source_loop) loops;
  LIST(scalar) inputs;
  LIST(math_function) functions;
  bool guessed;                   /* ordinary calls may well break what is assumed */
  int loop, segment, guard, line; /* where the next operation goes */
} source;

source *source_new(arena *a);

/* Adds an operation under the current guard. The result may be an earlier, equal value. */
int source_add(source *s, op o);
int source_add_like(source *s, op o, source_op model); /* with all that is known of `model` */
int source_apply(source *s, opcode code, scalar type, int a, int b);
int source_constant(source *s, scalar type, long value);
int source_select(source *s, int condition, int yes, int no);
int source_input(source *s, scalar type);
int source_function(source *s, math_function function, bool sets_errno);

/* Unless `condition` holds whenever this place is reached, the source does more than its operations
   say, and the original loops must run. */
void source_assume(source *s, int condition);

/* temporary.c. Makes an input stand for memory that is allocated here, and that nothing behind the
   nest uses. The host gives it any value but zero. */
void source_allocate(source *s, int input);

/* math.c: a call to a function of the math library, with one argument or two. */
bool source_knows_math(const char *name);
int source_math(source *s, math_function function, scalar result, int a, int b);
int source_count_bits(source *s, int value); /* of an unsigned type */

/* access.c. A load, or with a value a store, that has the facts of `model`. A load is given the
   value of a store just before it, and one from a choice of addresses becomes a choice of loads. */
int source_access(source *s, source_op model, scalar type, int address, int stored);

/* The value of such a store, or NO_OP. */
int source_last_stored(const source *s, const source_op *model, scalar type, int address);

/* Whether the variable at `address` dies in the nest, which never reads it. */
bool source_is_unread(const source *s, int address);

/* Whether an operation stores something that can be read. */
bool source_is_live_store(const source *s, int at);

/* The life of the variable at `address` ends here. */
void source_end_life(source *s, int address);

/* An address as some pointer plus a constant; `moves` if more than a constant was added. */
typedef struct {
  int root;
  long offset;
  bool moves;
} origin;

/* The first stops at an array inside a structure, and the second does not. */
origin source_origin(const source *s, int at);
origin source_whole_origin(const source *s, int at);

/* Guards; NO_OP stands for true. */
int source_both(source *s, int a, int b);
int source_either(source *s, int a, int b);
bool source_implies(const source *s, int guard, int weaker);

/* A loop is: begin, its carries, operations, the test, more operations, each carry's next value,
   end. It runs under the guard that is current when it begins. */
void source_begin_loop(source *s);
int source_carry(source *s, int initial);

/* Returns the guard for the rest of the body. */
int source_continue_if(source *s, int condition);
void source_set_next(source *s, int carry, int next);
void source_end_loop(source *s);

/* A carry that counts the iterations from zero, and needs no next value. */
int source_count(source *s);

/* stops.c. After the carries of a loop that may stop early: gives the guard for its body. One that
   nothing else ends has a constant for its test. Before the loop's end, `guard` says whether there
   is a next iteration. */
int source_may_stop(source *s);
void source_stop_unless(source *s, int guard);

/* What the first iteration of such a loop reads, all may read. */
int source_guard_of_load(const source *s, int address);

/* The value of an operation here, where loops around it may have ended. */
int source_current(const source *s, int value);

/* Whether `inner` is `outer` or lies inside it. */
bool source_encloses(const source *s, int outer, int inner);

/* inline.c. Adds `callee`, with `inputs` for its inputs. Says where each operation went. */
const int *source_inline(source *s, const source *callee, const int *inputs);

#endif

/* A kernel: one function of structured code over scalars and vectors, ready to be emitted.

   Instructions are numbered, and an instruction's number is also its value. A value is used only
   inside the block that made it; variables carry values out of blocks and around loops. */
#ifndef CMIC_KERNEL_KERNEL_H
#define CMIC_KERNEL_KERNEL_H

#include "nest/nest.h"
#include "plan/machine.h"

typedef enum {
  K_OP,       /* `op`. Loads and stores add `value` to their pointer, and their guard is a mask */
  K_GET,      /* the variable that instruction `value` declared */
  K_SET,      /* likewise, to arg[0] */
  K_VARIABLE, /* a declaration */
  K_SLOT,     /* the address of `value` bytes on the stack, aligned for any vector */
  K_HIDDEN,   /* arg[0], such that the compiler cannot tell what it points to */
  K_STATIC,   /* the address of a zeroed word that all kernels of a unit share under `text` */
  K_SYMBOL,   /* the address of the library's variable `text` */
  K_TEXT,     /* the address of the string `text` */
  K_OFFSET,   /* the pointer arg[0], moved by arg[1] bytes */
  K_SPLAT,    /* arg[0] in every lane */
  K_BUILD,    /* a vector of the `items`; if those are its two halves, arg[0] is the first */
  K_EXTRACT,  /* lane `value` of arg[0], or if it is a vector that half of it */
  K_SHUFFLE,  /* the lanes of arg[0] and arg[1] whose numbers the `items` hold */
  K_PRODUCT,  /* part `value` of C's product of the two complex numbers in the `items` */
  K_RESIZE,   /* the mask arg[0], for elements of another size */
  K_ANY,      /* whether any lane of the mask arg[0] is set */
  K_PREFETCH, /* of the pointer arg[0] plus `value` */
  K_EXCHANGE, /* atomically stores arg[1] at arg[0], and gives the word that was there */
  K_LIBRARY,  /* calls the C library's `text` with the `items` */
  K_VERSION,  /* calls the program's version number `value` with the same inputs */
  K_IF,       /* runs `items` if arg[0], else `otherwise`; `value` is 1 if that is rare */
  K_LOOP,     /* runs `items`, and again while their arg[0] holds */
  K_RETURN
} instruction_kind;

/* The `value` of an integer operation that is known not to overflow. */
enum { NO_OVERFLOW = 1 };

enum { MOST_LANES = 64 };

typedef LIST(int) value_list;

typedef struct {
  instruction_kind kind;
  op op;
  int lanes;
  int mask_bytes; /* for a vector of truth values: the size of the elements that it selects */
  int block;
  const char *text;
  value_list items, otherwise;
} instruction;

typedef struct {
  int owner; /* the instruction whose list it becomes, or NO_OP */
  bool is_otherwise;
  int number;
  value_list items;
} open_block;

/* It takes the nest's inputs and returns a T_I64. */
typedef struct {
  arena *arena;
  const nest *nest;
  const machine *machine;
  LIST(instruction) instructions;
  LIST(open_block) open; /* the function's own block, then the ones inside it */
  LIST(bool) is_open;
  table known;
  bool in_range; /* the guard has shown that index arithmetic cannot overflow */
} kernel;

kernel *kernel_new(arena *a, const nest *n, const machine *m);
const value_list *kernel_body(const kernel *k);
const instruction *kernel_at(const kernel *k, int value);
int kernel_lanes(const kernel *k, int value);
scalar kernel_type(const kernel *k, int value);
bool kernel_is_constant(const kernel *k, int value, long *number);

/* Arithmetic. Scalars mix with vectors, and equal expressions are made once. */
int kernel_op(kernel *k, op o);
int kernel_constant(kernel *k, scalar type, long value);
int kernel_unary(kernel *k, opcode code, scalar type, int a);
int kernel_binary(kernel *k, opcode code, int a, int b);
int kernel_select(kernel *k, int condition, int yes, int no);
int kernel_pure(kernel *k, instruction_kind kind, scalar type, int lanes, int a, long value);

/* Index arithmetic, in T_I64. */
int kernel_long(kernel *k, long value);
int kernel_add(kernel *k, int a, int b);
int kernel_add_constant(kernel *k, int a, long b);
int kernel_subtract(kernel *k, int a, int b);
int kernel_multiply(kernel *k, int a, int b);
int kernel_scale(kernel *k, int a, long factor);
int kernel_floor_divide(kernel *k, int a, long divisor);
int kernel_offset(kernel *k, int pointer, int bytes);

int kernel_true(kernel *k);
int kernel_not(kernel *k, int a);
int kernel_and(kernel *k, int a, int b);
int kernel_or(kernel *k, int a, int b);
int kernel_at_most(kernel *k, int a, int b);
int kernel_differ(kernel *k, int a, int b); /* in any bit */

int kernel_splat(kernel *k, int value, int lanes);
int kernel_build(kernel *k, const int *values, int lanes);
int kernel_join(kernel *k, int low, int high);
int kernel_half(kernel *k, int value, int which);
int kernel_product(kernel *k, const int parts[4], int which);
int kernel_shuffle(kernel *k, int a, int b, const int *picks);
int kernel_extract(kernel *k, int value, int lane);

/* A lane of a mask as a T_I64 with all bits set or none. */
int kernel_lane_bits(kernel *k, int mask, int lane);
int kernel_any(kernel *k, int mask);

/* A `mask` may be NO_OP. A `fixed` load reads memory that does not change while its block runs. */
int kernel_load(kernel *k, scalar type, int lanes, int pointer, long offset, int mask, bool fixed);
void kernel_store(kernel *k, int value, int pointer, long offset, int mask);
void kernel_prefetch(kernel *k, int pointer, long offset);

/* Any instruction with an effect, or with a name. */
int kernel_effect(kernel *k, instruction_kind kind, op o, const char *text);
int kernel_library(kernel *k, const char *name, scalar type, const int *arguments, int count);

int kernel_variable(kernel *k, int initial);
int kernel_get(kernel *k, int variable);
void kernel_set(kernel *k, int variable, int value);
void kernel_return(kernel *k, int value);

void kernel_if(kernel *k, int condition);
void kernel_if_rarely(kernel *k, int condition);
void kernel_else(kernel *k);
void kernel_end_if(kernel *k);
void kernel_do(kernel *k);
void kernel_while(kernel *k, int condition);

/* A loop from `first` that runs at least once; `now` is its counter. */
typedef struct {
  int variable, now;
} counting;

counting kernel_count_from(kernel *k, int first);
void kernel_count_to(kernel *k, counting c, int last, long step);
void kernel_count_while(kernel *k, counting c, int last, long step, int condition);

#endif

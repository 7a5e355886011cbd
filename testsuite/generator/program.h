/* The program being generated. A seed and a language decide all of it.

   It has no undefined behaviour because of two invariants. Every counter lies between its `least`
   and the largest size, which bounds the subscripts. And a wide signed cell is only ever set to, or
   changed by, at most SMALL, which the number of iterations cannot take past 2^31. */
#ifndef CMIC_GENERATOR_PROGRAM_H
#define CMIC_GENERATOR_PROGRAM_H

#include "harness.h"

#include "base/arena.h"

#include <stdbool.h>

enum { MOST_DEPTH = 4, SMALL = 255 };

typedef enum { C, CXX, FORTRAN } language;

/* Where the sizes, the coefficient and the arrays are kept. */
typedef enum { PARAMETERS, STRUCT, GLOBALS, CLASS } holder;

typedef const char *string;
typedef LIST(string) strings;

typedef struct {
  string name;
  type type;
} scalar;

typedef struct {
  string name;
  bool is_unsigned;
  int least;
  string size;        /* the size that it stays under, if it has such a simple bound */
  string first, last; /* in place of a name, for the range of a Fortran array statement */
} counter;

typedef struct {
  arena *arena;
  uint64_t random;
  language language;
  holder holder;
  program_shape shape;
  int outputs;     /* the first arrays are written, the next only read */
  int inputs_end;  /* after these comes the index array, then scratch arrays */
  int depth;       /* of the deepest loop */
  int tangle;      /* the chance in 100 that an operand is a cell that other iterations write */
  int irregular;   /* the chance in 100 of each unusual loop, subscript or statement */
  bool restricted; /* pointers are declared restrict */
  bool swaps;      /* a time loop exchanges the first two arrays */
  bool calls;      /* the helper function is used */

  counter loops[MOST_DEPTH]; /* the enclosing ones */
  int open_loops, indent, names;
  LIST(scalar) visible; /* operands that have a value here */
  LIST(scalar) results; /* what is stored after the nest */
  strings declarations, body;
} program;

extern program current;

/* Starts `current` afresh, with its arrays chosen and its body empty. */
void program_start(language l, int seed);
int add_array(type t, layout l, int rank);

int below(int count);
bool chance(int in_100);
bool unusual(void);

#define COUNT(items) ((int)(sizeof(items) / sizeof *(items)))
#define ONE_OF(kind, ...) ((kind[]){__VA_ARGS__}[below(COUNT(((kind[]){__VA_ARGS__})))])
#define TEXT(...) arena_printf(current.arena, __VA_ARGS__)
#define SPELL(c, fortran) (current.language == FORTRAN ? (fortran) : (c))
#define ADD(list, ...) PUSH(current.arena, list, TEXT(__VA_ARGS__))

string join(const strings *items, string separator);
void print_lines(const strings *lines, string before, string after);

bool is_real(type t);
bool is_complex(type t);
string type_name(type t);
string cast(type t, string value);

/* How the body names a size, the coefficient, or an array. */
string held(string name);
string array_name(int array);

/* The program's shape as a list of ints. */
string shape_text(void);

#endif

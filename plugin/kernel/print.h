/* A program as GNU C, to read or to export. It computes the same bits as the emitted program. */
#ifndef CMIC_KERNEL_PRINT_H
#define CMIC_KERNEL_PRINT_H

#include "kernel/program.h"

#include <stdio.h>

/* Prints what the functions need, and then the functions. The last is
     static int nest(const u64 *inputs)
   which has each input in the low bytes of its word, and returns 0 if the guard refuses. Codelets
   (kernel/anatomy.h) are marked with their instruction's number. Returns NULL, or what it cannot
   print. */
const char *program_print(FILE *out, const program *code);

/* print-forms.c: the C for an instruction that is no branch or loop, or NULL if there is none.

   In a form, $0 to $2 are the arguments, $g the guard, $i the items and $p the same as numbers, $v
   the value and $s the text. $T is the result's type, $E that of its elements, $w its bits, $M a
   vector of integers of that shape, and $f the suffix of its math functions; $x and $X go around
   the name of an x86 intrinsic. A form that is `by_lane` is a scalar one, to be applied to each
   lane. */
typedef struct {
  const char *text;
  bool by_lane;
} print_form;

print_form print_form_of(const kernel *k, const instruction *i);

#endif

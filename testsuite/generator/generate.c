/* Prints a source file of random, valid, independent programs, one for each seed. Link it with
   harness.c. Usage: generate c|cc|f90 FIRST-SEED COUNT */
#include "frame.h"
#include "nest.h"
#include "program.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_NUMBER = 1000000000 };

static int positive(const char *text) {
  char *end;
  long number = strtol(text, &end, 10);
  return *end || number < 1 || number > LARGEST_NUMBER ? 0 : (int)number;
}

static void print_file(language l, int first, int count) {
  const frame *frame = l == FORTRAN ? &fortran_frame : &c_frame;
  for (int seed = first; seed < first + count; seed++) {
    program_start(l, seed);
    if (seed == first)
      frame->print_prologue();
    generate_nest();
    frame->print_program();
  }
  frame->print_main(first, count);
}

int main(int argc, char **argv) {
  static const string suffixes[] = {[C] = "c", [CXX] = "cc", [FORTRAN] = "f90"};
  for (language l = C; argc == 4 && l <= FORTRAN; l++)
    if (strcmp(argv[1], suffixes[l]) == 0 && positive(argv[2]) && positive(argv[3])) {
      print_file(l, positive(argv[2]), positive(argv[3]));
      return fflush(stdout) != 0;
    }
  fprintf(stderr, "usage: generate c|cc|f90 FIRST-SEED COUNT (numbers from 1 to %d)\n",
          LARGEST_NUMBER);
  return 2;
}

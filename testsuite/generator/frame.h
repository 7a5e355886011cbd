/* The text around the nests, for each family of languages. */
#ifndef CMIC_GENERATOR_FRAME_H
#define CMIC_GENERATOR_FRAME_H

typedef struct {
  void (*print_prologue)(void);
  /* The function nest_SEED around the body of `current`, its caller call_SEED, and shape_SEED. */
  void (*print_program)(void);
  void (*print_main)(int first, int count);
} frame;

extern const frame c_frame, fortran_frame;

/* The members of call_sizes, in order. */
#define SIZE_NAMES "n", "m", "p", "e", "ld", "s"

#endif

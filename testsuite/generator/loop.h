/* Lines of the body, variables, and loops that keep their counters within the largest size. */
#ifndef CMIC_GENERATOR_LOOP_H
#define CMIC_GENERATOR_LOOP_H

#include "program.h"

#define LINE(...) ADD(current.body, "%*s%s", 2 * current.indent, "", TEXT(__VA_ARGS__))
#define STATEMENT(...) LINE("%s%s", TEXT(__VA_ARGS__), SPELL(";", ""))

/* A variable of the function, with a value from its start; some are read after the nest. */
scalar new_scalar(string stem, type t, int result_chance);

string any_size(void);

/* A loop of any form, or one from 0 to under `size` in steps of 1. */
void open_loop(void);
void open_plain_loop(string size);
void close_loop(void);

void open_branch(string test);
void close_branch(void);

#endif

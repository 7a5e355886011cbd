/* Expressions over the enclosing counters, the visible scalars and the arrays. Their text can be an
   operand without further brackets. */
#ifndef CMIC_GENERATOR_EXPRESSION_H
#define CMIC_GENERATOR_EXPRESSION_H

#include "program.h"

string index_condition(void);
string condition(void);
string choice(string test, string yes, string no);
string constant(type t);

/* A value that may be stored in a cell of type `t`: a new one, or `first` combined with one. */
string fresh_value(type t);
string combined_value(type t, scalar first);

/* An assignment that adds to, or otherwise updates, its target. */
string update(scalar target);

#endif

/* References to array cells, always within bounds. */
#ifndef CMIC_GENERATOR_ACCESS_H
#define CMIC_GENERATOR_ACCESS_H

#include "program.h"

/* One of the enclosing loops that has a counter; there must be one. */
const counter *any_counter(void);
string signed_name(const counter *c);

/* `subscripts` has one for each dimension, the slowest first, and then a null. */
string cell_at(int array, const string *subscripts);

/* The cell that belongs to the current iteration: the same one whenever it is asked for under the
   same loops, so that writing it makes no dependence between the loops that it names. */
string own_cell(int array);

/* A neighbour of that cell, or any other. */
string other_cell(int array);

#endif

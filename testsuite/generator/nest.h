/* Loops and statements. */
#ifndef CMIC_GENERATOR_NEST_H
#define CMIC_GENERATOR_NEST_H

/* Fills in the body, the declarations and the results of `current`. */
void generate_nest(void);

#endif

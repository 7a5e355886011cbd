/* Library headers state facts as `if (...) __builtin_unreachable()`, as std::vector's size does
   since GCC 15. In a loop, each such test is one more way out. */
#ifndef CMIC_GCC_HINTS_H
#define CMIC_GCC_HINTS_H

/* Removes those tests from the loops of the current function. GCC's early passes have already
   seen them. The user's own are kept, for the sake of the original loops. */
void hints_remove();

#endif

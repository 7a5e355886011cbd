/* What identifies functions and loops in the source. Nothing here is stored between passes. */
#ifndef CMIC_GCC_IDENTITY_SOURCE_H
#define CMIC_GCC_IDENTITY_SOURCE_H

#include "gcc/gcc-common.h"
#include "gcc/plugin.h"

/* The function's name: qualified in C++, with no template arguments and no suffix for a clone. */
std::string source_function_name(tree function);

/* The same with "-2", "-3"... for later functions of that name in the same file. Only for use
   while functions are lowered, when unused overloads are still known. */
std::string source_distinct_name(tree function);

struct written_loop {
  std::vector<gimple *> statements; /* those not in an inner loop, exit tests first */
  std::vector<written_loop> inner;  /* in the order of their code */
  int line = 0;
  gimple *openmp = nullptr; /* the directive, if it is an OpenMP loop */
  bool is_openmp = false;
  std::string pragmas; /* as a bound recipe */
};

/* A loop of the current function and those in it, with the OpenMP loops that are not expanded yet,
   which GCC's loop tree lacks. */
written_loop source_tree(class loop *loop);

/* The loops directly inside one, in the order of their code. */
std::vector<class loop *> source_inner_loops(class loop *loop);

/* A hash of the shape of the nest, the variables that each loop names, and its arithmetic. Types
   and constants are left out, so that all instances of a template and all problem sizes agree. */
const char *source_fingerprint(arena *a, const written_loop &loop);

#endif

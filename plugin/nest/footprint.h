/* What the guard must find out about the memory that a nest touches, and how. */
#ifndef CMIC_NEST_FOOTPRINT_H
#define CMIC_NEST_FOOTPRINT_H

#include "nest/depend.h"
#include "nest/narrow.h"

typedef enum {
  REACH_AFFINE,    /* the subscripts tell */
  REACH_BOUNDED,   /* its offset stays within `offsets` */
  REACH_OBJECT,    /* it stays within its array's declared size */
  REACH_INSPECTED, /* the terms of its offset are computed ahead */
  REACH_UNKNOWN
} reach_kind;

/* A term of an offset, and the counters that it changes with. */
typedef struct {
  int op;
  variable_list counters;
  bool is_formula; /* it wraps, clamps or chooses among them, and is bounded without a walk */
} offset_term;

typedef struct {
  reach_kind kind;
  value_range offsets;
  LIST(offset_term) terms; /* a row's pointer comes first */
  bool guarded;            /* the inspection can evaluate the reference's guard too */
} reach;

reach footprint_reach(nest *n, reference r);

/* The comparison in a choice of which `arm` is a side, or NULL. Each negation around it flips
   `holds`. */
const op *footprint_bounding_test(const statement *s, const op *choice, int arm, bool *holds);

/* Whether the marked operations can run before the nest, and give what they give in it. Marks what
   they read. */
bool footprint_can_run_ahead(const nest *n, const statement *s, bool *marks);

/* The counters that an operation changes with, those that walk along rows last. */
variable_list footprint_counters(nest *n, const node *leaf, int at);

/* Whether only a test at run time can show that two different arrays do not disturb each other. */
bool footprint_may_clash(const nest_array *a, const nest_array *b);
bool footprint_may_overwrite(const nest_array *array, const hoisted_load *load);

/* Whether the guard needs to know where an array lies. */
bool footprint_matters(const nest *n, int array);

/* A reference whose reach matters and cannot be known, or NULL. */
const memref *footprint_find_unbounded(nest *n);

/* The points at which a reference may be executed. */
domain footprint_domain(nest *n, reference r);

#endif

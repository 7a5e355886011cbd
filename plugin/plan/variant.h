/* A statement in one unrolled and vectorised form of its loops, as the compute model sees it. */
#ifndef CMIC_PLAN_VARIANT_H
#define CMIC_PLAN_VARIANT_H

#include "plan/cost.h"

enum { NO_DISTANCE = 1 << 20 };

/* How a reference relates to the others as one counter advances. */
typedef struct {
  bool repeats;  /* an earlier reference has the same cell */
  bool shadowed; /* one step later, another reference has had its cell */
  bool feeds;    /* one step later, a load has its cell */
  int fed_after; /* the steps after which it loads what a store wrote, or NO_DISTANCE */
} neighbourhood;

/* One variant of the loops around a statement. */
typedef struct {
  model *model;
  const site *site;
  int copies[MAX_DEPTH];
  int lanes, lane_depth;
  bool repeats;     /* the last vector can overlap the one before it */
  bool never_waits; /* for the results of earlier iterations */
  const bool *as_vector;
  double *stalls; /* of each vector load */
} variant;

static inline bool varies(const variant *v, int at, int depth) {
  return v->site->variance[at] >> depth & 1;
}
static inline int innermost(const variant *v) { return v->site->path.count - 1; }
static inline bool in_lanes(const variant *v, int at) { return v->lanes > 1 && v->as_vector[at]; }

static inline int copies_of(const variant *v, int at) {
  int copies = 1;
  for (int depth = 0; depth <= innermost(v); depth++)
    copies *= varies(v, at, depth) ? v->copies[depth] : 1;
  return copies;
}

static inline double width_at(const variant *v, int depth) {
  return v->copies[depth] * (depth == v->lane_depth ? v->lanes : 1);
}

/* For each operation, along the loop at `depth`. */
const neighbourhood *neighbours(const variant *v, int depth);

/* Whether a register has what a load would gather: from the iteration before, or else one lane
   further on. */
bool is_carried(const variant *v, int at);
bool is_shifted(const variant *v, int at);

/* How often an operation runs for each run of the unrolled body. */
double frequency(const variant *v, int at);

/* The cycles of the longest chain of results that one run of the body hands to the next. */
double latency_bound(const variant *v, double instructions);

#endif

/* One call of a nest, at its real sizes and bases: which iterations it runs, and the addresses
   that they touch. No data is involved. */
#ifndef CMIC_TUNER_REPLAY_H
#define CMIC_TUNER_REPLAY_H

#include "nest/nest.h"

/* Inclusive; empty if `high` is under `low`. */
typedef struct {
  long low, high;
} interval;

/* A load or store of the program's memory. */
typedef struct {
  const memref *ref;
  int bytes;
} touch;

/* Arithmetic on data, with a fused multiply-add as two. */
typedef struct {
  double doubles, floats, integers;
} arithmetic;

/* A node of the nest's tree, with what a walk needs to know of it. */
typedef struct part {
  const statement *statement; /* or NULL */
  int counter;                /* NO_VARIABLE unless it is a loop */
  LIST(struct part) body;
  int first_touch, end_touch; /* those within it */
  int height;
  arithmetic operations; /* of one instance of a statement */
  LIST(domain) shadows;  /* of a loop: the bounds that each statement within gives it */
  bool uniform;          /* a loop whose counter changes no bound within it */
  bool straight;         /* an innermost loop whose addresses move by constant steps */
} part;

typedef struct {
  nest *nest;
  part root;
  LIST(touch) touches;
  bool branches; /* data decides whether some operations run; a replay runs them all */
  bool scatters; /* data moves some addresses; a replay leaves that out */
  bool rows;     /* some rows are found through pointers; a replay puts them anywhere */
  const long *invariants;
  long *variables;
  bool unbounded; /* a loop without bounds was met and passed over, so the walk is worthless */
} replay;

/* It lives in the nest's arena. */
replay *replay_new(nest *n);

/* Turns to the call with these values (nest/capture.h). Returns false if they do not fit. */
bool replay_bind(replay *r, const long *values, int count);

/* All of these hold at the current `variables`. */
long replay_value(const replay *r, const affine *e);
bool replay_holds(const replay *r, const domain *d);
unsigned long replay_address(const replay *r, const touch *t);

/* The part of `within` where the conditions hold, apart from those with `counter` in a floor. */
interval replay_narrow(const replay *r, const domain *d, int counter, interval within);

/* The iterations of a loop; `alike` is whether every statement within runs in all or none. */
interval replay_range(replay *r, const part *loop, bool *alike);

static inline long interval_length(interval i) { return i.high < i.low ? 0 : i.high - i.low + 1; }

#endif

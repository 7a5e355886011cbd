/* From a lifted nest and what the user asked for, to the program that replaces it. */
#ifndef CMIC_PLAN_DECIDE_H
#define CMIC_PLAN_DECIDE_H

#include "kernel/program.h"
#include "plan/directions.h"
#include "recipe/settings.h"

/* What the host function is compiled for, and the processors that get a version, best first. */
typedef struct {
  machine host;
  bool host_vectorizes;
  LIST(machine) targets;
} platform;

typedef struct {
  struct recipe recipe;
  double gain;
} candidate;

typedef struct {
  program program;
  const char *recipe;   /* what was applied, with numbers */
  const char *reason;   /* why the nest is left alone, or NULL */
  const char *rejected; /* why the requested recipe was not used, or NULL */
  bool try_inner;       /* loops inside it may still gain by themselves */
  long work;            /* a measure of the compile time that this takes, GCC's share included */
  const char *target;   /* the plainest instruction set that it plans for */
  LIST(candidate) candidates; /* for the tuner; only if the settings ask for descriptions */
  bool steered;               /* they are the user's space, and not the model's best plan */
  notice_list notices;        /* the parts of the request that could not be followed */
} decision;

decision decide(nest *n, const platform *where, const settings *options, const identity *name,
                const request *asked);

/* Writes what the tuner needs to know of a nest into `folder`. `n` is NULL if it was not lifted.
   Returns NULL, or what went wrong. */
const char *decision_describe(arena *a, const char *folder, const identity *name, nest *n,
                              const decision *d);

#endif

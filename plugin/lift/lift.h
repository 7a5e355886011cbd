/* Lifting: from the compiler's operations to a nest with domains, arrays and assumptions. */
#ifndef CMIC_LIFT_LIFT_H
#define CMIC_LIFT_LIFT_H

#include "lift/source.h"

/* What the user's flags allow and demand of floating-point arithmetic. */
typedef struct {
  bool fuse, associate, trapping;
} float_rules;

/* Why a nest is left alone, in the user's terms. */
typedef struct {
  const char *text;
  int line;
} refusal;

/* Gives a nest in the source's arena, or NULL with the reason in `why`. */
nest *lift_source(const source *s, float_rules rules, refusal *why);

#endif

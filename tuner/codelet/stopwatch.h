/* Has the runner compare and time codelets: here, or through the user's launcher. */
#ifndef CMIC_TUNER_STOPWATCH_H
#define CMIC_TUNER_STOPWATCH_H

#include "tuner/session.h"
#include "tuner/support/json.h"

/* As in runner.h. A `bar` of zero lets every contender run all rounds. */
typedef struct {
  int rounds;
  double seconds, bar;
} stopwatch_rules;

/* Times those that have not failed, in turns with the yardstick, and fills in their figures or
   their `failure`. They are shared out among the jobs. With no yardstick, each is timed alone. */
bool stopwatch_time(const session *s, arena *a, const codelet_set *set, const contender *yardstick,
                    contender *all, int count, stopwatch_rules rules, GError **error);

/* Gives the runner these orders, which it takes, all at once. A job that is lost is started again.
   The caller frees the answers. */
bool stopwatch_order(const session *s, const codelet_set *set, json_t **orders, json_t **answers,
                     int count, GError **error);

json_t *stopwatch_call(const codelet *c, json_t *versions);

/* The usual and the least time among a version's rounds; not finite if it failed. */
double stopwatch_least(const json_t *answer);
double stopwatch_median(const json_t *answer);

#endif

/* POTraM, Lu, Che and Wang's model that turns a nest's counters into transformations to try. */
#ifndef CMIC_TUNER_POTRAM_H
#define CMIC_TUNER_POTRAM_H

#include "tuner/program/catalog.h"

#include "plan/machine.h"

/* Throughout, a figure that is not known is not a number. */
typedef struct {
  double seconds, operations;
  double data_accesses, data_misses; /* of the first cache, without instructions */
  double accesses[CACHE_LEVELS], misses[CACHE_LEVELS];
} potram_counts;

typedef struct {
  double hertz, peak; /* the peak is in operations a second */
  int levels;
  double miss_cycles[CACHE_LEVELS]; /* what a miss adds to the cost of the levels before */
} potram_machine;

typedef struct {
  double miss_rates[CACHE_LEVELS];
  double memory, pipeline, peak; /* the influence ratios, and the share of peak */
  /* The misses would take longer than the arithmetic leaves them: they overlap. `memory` is cut to
     fit, and `pipeline` is not known. */
  bool overlapped;
} potram_ratios;

potram_ratios potram_ratios_of(const potram_counts *c, const potram_machine *m);

typedef enum { REMEDY_INTERCHANGE, REMEDY_TILE, REMEDY_PAD, REMEDY_UNROLL, REMEDIES } remedy;

/* The ratio above which each remedy is called for. */
typedef struct {
  double above[REMEDIES];
} potram_thresholds;

extern const potram_thresholds potram_usual_thresholds;

/* As the user writes it. */
const char *potram_remedy_name(remedy r);

/* Changes the thresholds that a text such as "tile=25,unroll=90%" names. */
bool potram_parse_thresholds(const char *text, potram_thresholds *t, GError **error);

/* A remedy whose ratio is not known is neither called for nor ruled out. */
typedef struct {
  bool called_for[REMEDIES], ruled_out[REMEDIES];
} potram_decision;

potram_decision potram_decide(const potram_ratios *r, const potram_thresholds *t);

/* Misses that hardly matter to the original can hold back a plan that is `speedup` times as fast.
   Takes back what is ruled out unless they would not. */
potram_decision potram_reconsider(potram_decision d, const potram_ratios *r, double speedup,
                                  const potram_thresholds *t);

/* The remedies that are called for, each with its reason. */
const char *potram_explain(arena *a, const potram_ratios *r, const potram_thresholds *t);

/* The points that a search may try, before and after it was narrowed. */
typedef struct {
  double before, after;
} narrowing;

/* What is left to search. The sizes of a remedy that is ruled out stay at the cost model's values,
   and candidates that use it are dropped, unless the model's favourite uses it too. The tile of
   a jammed loop stays free as long as the copies do, since it must suit them. */
recipes potram_narrow(arena *a, recipes candidates, const potram_decision *d);

#endif

/* The state that the stages of lifting share. Each question about the source is answered when it is
   first asked, so that only what the nest relies on becomes an assumption. */
#ifndef CMIC_LIFT_LIFTER_H
#define CMIC_LIFT_LIFTER_H

#include "lift/lift.h"
#include "lift/poly.h"
#include "nest/solver.h"

typedef enum { UNSEEN, STARTED, DONE } progress;

/* A polynomial must stay within [low, high] wherever the source executes operation `at`. */
typedef struct {
  int at;
  poly value;
  long low, high;
  bool relied_on, recorded;
} need;

typedef struct {
  progress poly_progress, invariant_progress;
  poly poly;
  int invariant;
  int first;   /* what lift_first gave, plus two */
  int address; /* a load's or store's number among the addresses, plus one */
} op_facts;

typedef struct {
  progress progress;
  int counter;
  const char *name;
  domain entered; /* over the outer counters: where the loop is reached */
  bool skippable; /* reaching it depends on data as well */
  domain domain;
  int control; /* the carry that equals `sign * counter`, or NO_OP */
  long sign;
  affine first, exit; /* the counter at the first test and at the last; broken if not affine */
} loop_facts;

/* Where a load or store goes. `ref` is complete once lift_arrays has run. */
typedef struct {
  int at, base;
  int table; /* for a row: the number of the address from which its pointer is loaded, or NO_OP */
  poly offset;
  memref ref;
} address;

/* The loads of a row's two ends, which are taken to be `bytes` apart at all points of `where`. */
typedef struct {
  int start, end;
  int bytes; /* an invariant */
  int loop;
  domain where;
} row_length;

typedef struct {
  arena *arena;
  const source *source;
  nest *nest;
  refusal refusal;
  op_facts *ops;
  loop_facts *loops;
  LIST(need) needs;
  LIST(address) addresses;
  LIST(const char *) parameter_names;
  table names;
  int unchecked; /* the first operation that lift_checks has not dealt with */
  bool checking;
  int checks; /* how many of the assumptions it takes to cover those before it */
  LIST(row_length) row_lengths;
  bool rows_are_listed; /* no more can be added */
} lifter;

/* lift.c. The first refusal stands; work goes on harmlessly until its caller checks. */
void lift_refuse(lifter *l, int line, const char *text);
const source_op *lift_op(const lifter *l, int at);

/* A name that recipes can spell, and that no other loop or array has in any letter case. */
const char *lift_name(lifter *l, const char *wanted);

/* invariants.c: the invariant that equals an operation, or NO_OP. */
int lift_invariant(lifter *l, int at);

/* The invariant that an operation equals in the first iteration of the loops around it, or NO_OP.
   The guard then requires that it is executed there. */
int lift_first(lifter *l, int at);

/* checks.c. Turns what the source assumes before operation `end` into assumptions. False if one of
   them is still being worked on. */
bool lift_checks(lifter *l, int end);

/* Makes the guard test an invariant. False if that is known to fail. */
bool lift_assume_invariant(nest *n, int condition, bool truth);

/* rows.c. If these are loads of the two ends of a row, as a std::vector has them, takes all such
   rows to be as long as the first, and gives the invariant with their bytes; else NO_OP. */
int lift_row_length(lifter *l, int start, int end);

/* `p` with that invariant in the place of the distance between such ends. */
poly lift_even_rows(lifter *l, poly p);

/* Whether an operation is a load of a variable or member that can be read wherever its loop runs.
 */
bool lift_cannot_fault(lifter *l, int at);

/* values.c */
poly lift_poly(lifter *l, int at);
poly lift_exact_poly(lifter *l, int at);
poly lift_data_atom(lifter *l, int at);
void lift_rely_on(lifter *l, const poly *p);
void lift_assume(lifter *l, const domain *where, affine nonnegative);
void lift_record_needs(lifter *l);

/* Assumes at once that 0 <= value <= high wherever the source executes operation `at`. */
void lift_require(lifter *l, int at, poly value, long high);

/* Whether an operation runs when its loop is entered, and `p` does not depend on the iteration. */
bool lift_is_on_entry(lifter *l, int at, const poly *p);

/* periods.c. Formulas for a carry that goes round a few values, and for an operation that depends
   only on whether a counter is odd; or broken ones. */
poly lift_periodic_carry(lifter *l, int carry, affine iteration);
poly lift_by_parity(lifter *l, int at);

/* induction.c. The step is broken if the carry does not advance by an invariant. While its loop has
   no counter yet, only a `literal` step can be asked for. */
poly lift_step(lifter *l, int carry, bool literal);
poly lift_carry_poly(lifter *l, int carry);
poly lift_exit_poly(lifter *l, int at);

/* Whether a carry, or a value after a loop, follows from the counters. */
bool lift_has_formula(lifter *l, int at);

/* For a carry with no formula: what it is in all iterations but the first, or else broken. */
affine lift_delayed(lifter *l, int at);

/* domains.c */
const loop_facts *lift_loop(lifter *l, int number);
const domain *lift_loop_domain(lifter *l, int loop);

/* Loops must be lifted before the values in their bodies. */
void lift_loops_around(lifter *l, int at);
variable_list lift_counters(lifter *l, int loop);

/* Adds to `d` affine conditions that follow from `at` having the value `truth`, and says whether
   they are all that it means. */
bool lift_conditions(lifter *l, int at, bool truth, domain *d);

/* The same, with conditions on quotients and remainders of the counters too. */
bool lift_exact_conditions(lifter *l, int at, bool truth, domain *d);

/* Where the source executes an operation, at most; `exactly` says whether no less. */
domain lift_op_domain(lifter *l, int at, bool *exactly);

/* stops.c: whether only data ends a loop; and the refusal of those whose counters matter. */
bool lift_is_endless(const lifter *l, int loop);
void lift_check_stops(lifter *l);

/* stride.c. The test of a remainder under which an innermost loop does all its work, with the
   points where it holds; or NO_OP. Then, for such loops and their kin, the change of counter. */
int lift_remainder_test(lifter *l, int loop, domain *where);
void lift_strides(nest *n, node *loop);

/* flat.c: turns a single loop over a whole array into loops over its dimensions. */
void lift_flat_loops(lifter *l);

/* temporary.c: turns the arrays in memory that the nest allocates into locals. */
void lift_temporaries(lifter *l);

/* sure.c: drops the guards of loads whose cells the nest touches anyway. */
void lift_sure_loads(nest *n);

/* expect.c: drops the tests for zero factors that the guard can make ahead. */
void lift_expectations(nest *n);

/* statements.c: builds the nest's tree. */
void lift_statements(lifter *l, float_rules rules);

/* arrays.c. The number of a load's or store's address; whether the nest stores through the same
   base; and, once all are known, their grouping into arrays with subscripts. */
int lift_address(lifter *l, int at);
bool lift_base_is_written(lifter *l, int number);
void lift_arrays(lifter *l);

/* subscripts.c: finds the strides of `array`, and the subscripts of the addresses into it. */
typedef LIST(address *) address_list;
void lift_subscripts(lifter *l, const address_list *group, nest_array *array);

/* reduce.c. Turns `c ? sum + x : sum` into `sum + (c ? x : 0)`, and the like; and marks the updates
   that commute. Floating-point sums count only if they may `associate`. */
statement *lift_straighten_updates(nest *n, const statement *s, bool associate);
void lift_mark_reductions(nest *n, statement *s, bool associate);

/* refine.c: fuses products, removes needless guards and recognises reductions. */
const statement *lift_refine(nest *n, const statement *s, float_rules rules);

#endif

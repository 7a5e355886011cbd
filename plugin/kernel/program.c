#include "kernel/guard.h"

#include <string.h>

enum { LOWERING_WORK = 3000000, SINK_BYTES = 8, CPU_FEATURES_OFFSET = 12 };

static void load_invariants(lowering *l) {
  for (int i = 0; i < l->nest->invariants.ops.count; i++)
    lower_invariant(l, i);
}

/* Scratch memory is aligned, so a ticket has room for the version in its low bits. */
enum { TICKET_VERSIONS = 63 };

static int ticket_of(kernel *k) {
  return kernel_op(k, op_leaf(OP_INPUT, T_I64, k->nest->inputs.count));
}

/* Whether the version needs scratch memory. */
static bool plan_storage(lowering *l, const node *root) {
  int nothing = l->scratch_bytes = kernel_long(l->k, 0);
  l->stack_bytes = l->packs.count = 0;
  storage_plan_locals(l, root);
  pack_plan(l, root);
  return l->scratch_bytes != nothing;
}

static void lower_version(lowering *l, const node *root) {
  kernel *k = l->k;
  load_invariants(l);
  int sink = kernel_effect(k, K_SLOT, op_leaf(OP_CONSTANT, T_POINTER, SINK_BYTES), NULL);
  kernel_store(k, kernel_long(k, 0), sink, 0, NO_OP);
  /* Guarded accesses reach the arrays by a distance from the sink. GCC would take any such address
     for one on the stack, and move it past the stores to its array. */
  l->sink = kernel_effect(k, K_HIDDEN, op_make(OP_CONVERT, T_POINTER, sink, NO_OP, NO_OP), NULL);
  if (plan_storage(l, root))
    l->scratch =
        kernel_unary(k, OP_CONVERT, T_POINTER,
                     kernel_binary(k, OP_AND, ticket_of(k), kernel_long(k, ~TICKET_VERSIONS)));
  k->in_range = true;
  loops_lower(l, root);
  if (l->scratch != NO_OP)
    scratch_give_back(k, l->scratch);
  kernel_return(k, kernel_long(k, 0));
}

static const kernel *lower_run(nest *n, const version_list *versions) {
  kernel *k = kernel_new(n->arena, n, versions->at[0].machine);
  int number = kernel_binary(k, OP_AND, ticket_of(k), kernel_long(k, TICKET_VERSIONS));
  for (int i = 0; i < versions->count; i++) {
    kernel_if(k, i + 1 < versions->count ? kernel_binary(k, OP_EQUAL, number, kernel_long(k, i + 1))
                                         : kernel_true(k));
    kernel_return(k, kernel_effect(k, K_VERSION, op_leaf(OP_CALL, T_I64, i), NULL));
    kernel_end_if(k);
  }
  return k;
}

static void report_once(kernel *k, const char *line) {
  int seen = kernel_effect(k, K_STATIC, op_leaf(OP_CONSTANT, T_POINTER, 0), line);
  int before = kernel_effect(k, K_EXCHANGE,
                             op_make(OP_CONSTANT, T_I64, seen, kernel_long(k, 1), NO_OP), NULL);
  kernel_if(k, kernel_binary(k, OP_EQUAL, before, kernel_long(k, 0)));
  int arguments[] = {kernel_constant(k, T_I32, 2),
                     kernel_effect(k, K_TEXT, op_leaf(OP_CONSTANT, T_POINTER, 0), line),
                     kernel_long(k, (long)strlen(line))};
  kernel_library(k, "write", T_I64, arguments, 3);
  kernel_end_if(k);
}

static void trace(kernel *k, const char *name, int result) {
  static const char *const words[OUTCOME_COUNT] = {"transformed",        "original (size)",
                                                   "original (overlap)", "original (assumption)",
                                                   "original (memory)",  "original (cpu)"};
  for (int i = 0; i < OUTCOME_COUNT; i++) {
    kernel_if(k, kernel_binary(k, OP_EQUAL, result, kernel_constant(k, T_I32, i)));
    report_once(k, arena_printf(k->arena, "cmic: %s: ran %s\n", name, words[i]));
    kernel_end_if(k);
  }
}

static int cpu_has(kernel *k, unsigned long flags) {
  if (!flags)
    return kernel_true(k);
  int model = kernel_effect(k, K_SYMBOL, op_leaf(OP_CONSTANT, T_POINTER, 0), "__cpu_model");
  int features = kernel_load(k, T_U32, 1, model, CPU_FEATURES_OFFSET, NO_OP, false);
  int wanted = kernel_constant(k, T_U32, (long)flags);
  return kernel_binary(k, OP_EQUAL, kernel_binary(k, OP_AND, features, wanted), wanted);
}

static int fits_some_version(lowering *l, const version_list *versions) {
  int fits = kernel_not(l->k, kernel_true(l->k));
  EACH (v, *versions)
    if (v->machine == versions->at[versions->count - 1].machine)
      fits = kernel_or(l->k, fits, guard_size(l, &v->sizes));
  return fits;
}

static void issue_ticket(guard *g, const version *v, int number, int ticket) {
  lowering *l = g->lowering;
  kernel *k = l->k;
  guard own = {l, g->result, 0};
  guard_require(&own, lower_span(l, &v->root->assumed, NO_VARIABLE, FOR_ALL).live,
                ASSUMPTION_FAILED);
  int memory = kernel_long(k, 0);
  if (plan_storage(l, v->root)) {
    int taken = scratch_take(k, l->scratch_bytes);
    guard_require(&own, kernel_not(k, scratch_is_missing(k, taken)), OUT_OF_MEMORY);
    memory = kernel_unary(k, OP_CONVERT, T_I64, taken);
  }
  kernel_set(k, ticket, kernel_add_constant(k, memory, number + 1));
  kernel_set(k, g->result, kernel_constant(k, T_I32, RAN_TRANSFORMED));
  guard_end(&own);
}

static void lower_guard(lowering *l, const version_list *versions, const char *trace_name) {
  kernel *k = l->k;
  int ticket = kernel_variable(k, kernel_long(k, 0));
  guard g = guard_begin(l);
  guard_require(&g, cpu_has(k, versions->at[versions->count - 1].machine->cpu_flags), WRONG_CPU);
  guard_load_invariants(&g);
  guard_require(&g, fits_some_version(l, versions), TOO_SMALL);
  guard_assumptions(&g);
  if (l->nest->premises)
    inspect_expectations(&g, l->nest->premises);
  guard_memory(&g);
  inspect_expectations(&g, l->nest->root);
  for (int i = 0; i < versions->count; i++) {
    const version *v = &versions->at[i];
    kernel_if(k, i == versions->count - 1
                     ? kernel_true(k)
                     : kernel_and(k, cpu_has(k, v->machine->cpu_flags), guard_size(l, &v->sizes)));
    issue_ticket(&g, v, i, ticket);
    kernel_else(k);
    g.depth++;
  }
  int result = guard_end(&g);
  if (trace_name)
    trace(k, trace_name, result);
  kernel_return(k, kernel_get(k, ticket));
}

/* The host tests the amount of work itself. Any call that passes is worth the guard's other tests.
 */
static void lower_test(nest *n, const version_list *versions, program *result) {
  lowering l = lower_begin(n, versions->at[0].machine);
  guard_load_without_branches(&l);
  version_list brief = *versions;
  CLONE_LIST(n->arena, brief);
  EACH (v, brief)
    v->sizes.count = v->sizes.count > 0;
  result->test_result = fits_some_version(&l, &brief);
  result->test = l.failure ? NULL : l.k;
}

const char *program_build(nest *n, const version_list *versions, const char *trace_name,
                          program *result) {
  *result = (program){0};
  solver_allow(n, LOWERING_WORK);
  EACH (v, *versions) {
    lowering l = lower_begin(n, v->machine);
    lower_version(&l, v->root);
    if (l.failure)
      return l.failure;
    PUSH(n->arena, result->versions, l.k);
  }
  lowering l = lower_begin(n, versions->at[0].machine);
  lower_guard(&l, versions, trace_name);
  result->guard = l.k;
  result->run = versions->count > 1 ? lower_run(n, versions) : NULL;
  if (versions->at[0].sizes.count && !trace_name)
    lower_test(n, versions, result);
  return solver_exhausted(n) ? "generating its loops is over the budget" : l.failure;
}

#include "kernel/guard.h"

#include <string.h>

enum { LOWERING_WORK = 3000000, SINK_BYTES = 8, CPU_FEATURES_OFFSET = 12 };

static void load_invariants(lowering *l) {
  for (int i = 0; i < l->nest->invariants.ops.count; i++)
    lower_invariant(l, i);
}

static void return_outcome(kernel *k, int condition, outcome result) {
  kernel_if_rarely(k, condition);
  kernel_return(k, kernel_constant(k, T_I32, result));
  kernel_end_if(k);
}

static void lower_version(lowering *l, const node *root) {
  kernel *k = l->k;
  load_invariants(l);
  return_outcome(k, kernel_not(k, lower_span(l, &root->assumed, NO_VARIABLE, FOR_ALL).live),
                 ASSUMPTION_FAILED);
  l->sink = kernel_effect(k, K_SLOT, op_leaf(OP_CONSTANT, T_POINTER, SINK_BYTES), NULL);
  kernel_store(k, kernel_long(k, 0), l->sink, 0, NO_OP);
  int nothing = l->scratch_bytes = kernel_long(k, 0);
  storage_plan_locals(l, root);
  pack_plan(l, root);
  if (l->scratch_bytes != nothing) {
    l->scratch = scratch_take(k, l->scratch_bytes);
    return_outcome(k, scratch_is_missing(k, l->scratch), OUT_OF_MEMORY);
  }
  k->in_range = true;
  loops_lower(l, root);
  if (l->scratch != NO_OP)
    scratch_give_back(k, l->scratch);
  kernel_return(k, kernel_constant(k, T_I32, RAN_TRANSFORMED));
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

static void lower_entry(lowering *l, const version_list *versions, const char *trace_name) {
  kernel *k = l->k;
  guard g = guard_begin(l);
  guard_require(&g, cpu_has(k, versions->at[versions->count - 1].machine->cpu_flags), WRONG_CPU);
  guard_load_invariants(&g);
  guard_require(&g, fits_some_version(l, versions), TOO_SMALL);
  guard_assumptions(&g);
  guard_memory(&g);
  for (int i = 0; i < versions->count; i++) {
    const version *v = &versions->at[i];
    kernel_if(k, i == versions->count - 1
                     ? kernel_true(k)
                     : kernel_and(k, cpu_has(k, v->machine->cpu_flags), guard_size(l, &v->sizes)));
    kernel_set(k, g.result, kernel_effect(k, K_VERSION, op_leaf(OP_CALL, T_I32, i), NULL));
    kernel_else(k);
    g.depth++;
  }
  int result = guard_end(&g);
  if (trace_name)
    trace(k, trace_name, result);
  kernel_return(k, result);
}

/* The host can make the size test itself unless that takes a load which might fault. */
static void lower_test(nest *n, const version_list *versions, program *result) {
  lowering l = lower_begin(n, versions->at[0].machine);
  result->test_result = fits_some_version(&l, versions);
  EACH (load, n->hoisted)
    if (l.invariants[load->invariant] && !load->safe && load->where.count)
      return;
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
  lower_entry(&l, versions, trace_name);
  result->entry = l.k;
  if (versions->at[0].sizes.count && !trace_name)
    lower_test(n, versions, result);
  return solver_exhausted(n) ? "generating its loops is over the budget" : l.failure;
}

#!/usr/bin/env bash
# The forms that nests take in real programs: each is lifted whole, or else left to the original.
# shellcheck source=testsuite/differential.sh
. "$(dirname "$0")/../differential.sh"

native='-O2 -march=native -ffp-contract=off' # which compiles one kernel for each nest

# outermost FUNCTION OUTCOME: what the trace says of the function's first nest as a whole.
outermost() {
  assert_contains stress=1.err ":$1:1: ran $2"
}

test_calls_under_flags_are_bypassed() {
  differential "$TESTSUITE/programs/flags-and-calls.c" -O2 1
  for function in global_flag either_flag flag_and_data member_flag flag_in_callee \
    flag_between_nests; do
    outermost $function transformed
    outermost $function 'original (assumption)'
  done
  outermost may_set_its_flag 'original (overlap)'
  for function in data_only sets_its_flag both_ways counter_in_callee; do
    assert_outcome stress=1.err $function never
  done
  assert_contains stress=1.err ':flag_between_nests:1.1: ran transformed'
  assert_contains stress=1.err ':flag_between_nests:1.2: ran transformed'
}

test_counters_in_memory_are_lifted() {
  differential "$TESTSUITE/programs/counters-in-memory.c" '-O2 -g' '1 2'
  for function in global passed_on never_stored; do outermost $function transformed; done
  assert_outcome stress=1.err reached_by_pointer never
}

test_a_librarys_hints_do_not_end_loops() {
  mkdir system
  echo 'static inline long size(long *n) { if (*n < 0) __builtin_unreachable(); return *n; }' \
    >system/size.h
  echo '#include <size.h>
    void f(long *n, double a[][99], double b[][99]) {
      for (long i = 0; i < size(n); i++) for (long j = 0; j < size(n + 1); j++) a[j][i] = b[i][j];
    }' >m.c
  cmic -O2 -fchecking=2 -isystem system "$ARG-stress=1" -fopt-info-loop-optimized=remarks -c m.c
  assert_contains remarks 'optimized: cmic: m.c:f:1: '
}

# all_outermost OUTCOME FUNCTION...
all_outermost() {
  for function in "${@:2}"; do outermost "$function" "$1"; done
}

# never_whole FUNCTION...
never_whole() {
  for function; do assert_contains stress=1.remarks ":$function:1: left alone"; done
}

test_checks_and_bounds() {
  differential "$TESTSUITE/programs/checks-and-bounds.c" '-O2 -g' 1
  all_outermost transformed checked check_in_test null_is_reported banded convolve two_tests \
    previous_corner chains cases
  all_outermost 'original (assumption)' checked check_in_test null_is_reported
  never_whole check_of_data near_minimum
  assert_contains stress=1.err ':pivots:1.1: ran transformed'
  [[ $(uname -m) != x86_64 ]] || outermost bits transformed
}

test_buffers_and_copies() {
  differential "$TESTSUITE/programs/buffers-and-copies.c" "$native" 1
  all_outermost transformed copied flat assigned moved filled rotated members pointers toggled \
    by_parity variable_length allocated
  all_outermost 'original (overlap)' flat assigned moved rotated pointers
  all_outermost 'original (assumption)' copied members by_parity allocated
  never_whole moved_within address_is_seen
}

test_containers() {
  differential "$TESTSUITE/programs/containers.cc" "$native" 1
  all_outermost transformed row_sizes ranges planes checked swapped least_of_three tiles closure \
    temporary
  all_outermost 'original (assumption)' row_sizes ranges planes checked temporary
  outermost swapped 'original (overlap)'
}

test_array_statements() {
  differential "$TESTSUITE/programs/array-statements.f90" "$native" 1
  all_outermost transformed whole in_place distances internal stepped
  outermost whole 'original (assumption)'
}

printed_counters() {
  differential "$TESTSUITE/programs/printed-counters.f90" "-O2 $1" 1
  outermost sweep transformed
  assert_contains stress=1.err ':sweep:2: ran transformed'
}

run_case printed_counters printed_counters -g
run_case printed_counters_with_openmp printed_counters -fopenmp
run_case printed_counters_with_lto printed_counters '-flto -fno-inline'
run_tests

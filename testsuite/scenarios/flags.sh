#!/usr/bin/env bash
# cmic beside other flags, and optimised programs in unusual surroundings.
# shellcheck source=testsuite/lib.sh
. "$(dirname "$0")/../lib.sh"

NESTS=$TESTSUITE/nests
LOOPS=$NESTS/loops.c
REMARKS=-fopt-info-loop-optimized-missed=remarks
PACKED=("$ARG-recipe=off" "$ARG-product.1.recipe=jam(i,2); lanes(j); pack(i)")

require_x86() {
  [[ $("$GCC" -dumpmachine) == x86_64-* ]] || skip "not x86-64"
}

# stands_back WHY FLAG...: the flags keep cmic from a nest that it otherwise transforms.
stands_back() {
  echo 'void sum(int n, int a[n][n], int b[n][n], int c[n][n]) {
    for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) for (int k = 0; k < n; k++)
      c[i][j] += a[i][k] * b[k][j];
  }' >sum.c
  compile -O2 -frandom-seed=1 "${@:2}" -S sum.c
  mv sum.s plain.s
  cmic -O2 -frandom-seed=1 "${@:2}" "$REMARKS" -S sum.c
  assert_same plain.s sum.s
  assert_matches remarks "cmic: sum.c:sum:1: left alone: .*$1"
  cmic -O2 -fopt-info-loop-optimized=usual -S sum.c
  assert_equal 1 "$(count_transformed usual)"
}

run_case address_sanitizer stands_back sanitizer -fsanitize=address
run_case thread_sanitizer stands_back sanitizer -fsanitize=thread
run_case undefined_sanitizer stands_back sanitizer -fsanitize=undefined
run_case coverage stands_back coverage --coverage
run_case size stands_back size -Os
run_case freestanding stands_back freestanding -ffreestanding
run_case general_registers stands_back 'vector unit' -mgeneral-regs-only

test_debug_information_does_not_change_the_code() {
  cmic -O2 -g -fcompare-debug -fopt-info-loop-optimized=remarks -c "$LOOPS"
  (($(count_transformed remarks) >= 6))
}

test_two_builds_give_the_same_object() {
  cmic -O2 -g -fopt-info-loop-optimized=remarks -c "$LOOPS" -o first.o
  MALLOC_PERTURB_=85 cmic -O2 -g -fopt-info-loop-optimized=remarks -c "$LOOPS" -o second.o
  assert_same first.o second.o
  (($(count_transformed remarks) >= 6))
}

# build_both FLAG...: `program` with cmic, and the reference's output in `expected`.
build_both() {
  local argument plain=()
  for argument; do [[ $argument == "$ARG"* ]] || plain+=("$argument"); done
  compile -O2 "${REFERENCE[@]}" "${plain[@]}" -o reference
  ./reference >expected
  cmic -O2 -ffp-contract=off "$ARG-trace" "$@" -o program
}

# runs OUTCOME COMMAND...: it prints what the reference does, and its trace has this outcome.
runs() {
  "${@:2}" >actual 2>trace
  assert_same expected actual
  assert_contains trace "ran $1"
}

# does_not_trap FLAG...
does_not_trap() {
  require_x86
  local march
  for march in x86-64 native; do
    build_both -march=$march -fno-inline "$ARG-recipe=off" "$ARG-guarded.1.recipe=lanes(j,2)" "$@"
    runs transformed ./program
  done
}

run_case traps_enabled_in_c does_not_trap "$NESTS/guarded.c" -lm
run_case traps_enabled_in_fortran does_not_trap "$NESTS/guarded.f90" -ffpe-trap=invalid,zero,overflow

test_a_baseline_build_runs_on_a_baseline_processor() {
  require_x86
  require qemu-x86_64
  build_both "${PACKED[@]}" -DNEST=product "$LOOPS" "$NESTS/main.c" -lm
  runs 'original (cpu)' qemu-x86_64 -cpu qemu64 ./program
  assert_lacks trace 'ran transformed'
  runs transformed qemu-x86_64 -cpu Haswell ./program
}

test_a_large_gain_reaches_a_baseline_processor() {
  require_x86
  require qemu-x86_64
  compile -O2 -o plain "$TESTSUITE/workloads/mm.c" -lm
  cmic -O2 "$ARG-trace" -o program "$TESTSUITE/workloads/mm.c" -lm
  ./plain 67 >expected
  runs transformed qemu-x86_64 -cpu qemu64 ./program 67
}

test_programs_need_only_the_usual_libraries() {
  build_both -DNEST=product "$LOOPS" "$NESTS/main.c" -nodefaultlibs -lm -lc -lgcc
  runs transformed ./program
  readelf -d program | grep NEEDED >needed
  assert_equal '' "$(sed -E '/\[lib[cm]\.so/d' needed)"
}

test_a_pack_runs_in_a_handler_that_interrupts_it() {
  build_both "${PACKED[@]}" "$LOOPS" "$NESTS/interrupted.c" -lm
  nm -u program >symbols
  assert_contains symbols munmap
  runs transformed ./program
  assert_lacks trace 'ran original'
  assert_contains actual 'depth 2: '
}

test_the_original_runs_when_no_memory_is_left() {
  build_both "${PACKED[@]}" "$LOOPS" "$NESTS/no-memory.c" -lm
  runs 'original (memory)' ./program
  assert_contains trace 'ran transformed'
  assert_lacks actual 'errno changed'
}

run_tests

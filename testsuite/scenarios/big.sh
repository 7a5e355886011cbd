#!/usr/bin/env bash
# Large inputs compile within the memory limit, keep their results, and get a remark for each nest.
# `make bench-compile` prints how long they take.
# shellcheck source=testsuite/differential.sh
. "$(dirname "$0")/../differential.sh"
# shellcheck source=testsuite/big-inputs.sh
. "$TESTSUITE/big-inputs.sh"

# build_and_compare FLAG...: builds big.c with the bare flag, leaving the files `remarks` and big.err.
build_and_compare() {
  compile -O0 -o reference big.c
  execute reference
  (
    ulimit -v $((1024 * 1024))
    cmic "$@" "$ARG-trace" -fopt-info-loop-optimized-missed=remarks -o big big.c
  )
  execute big
  assert_same reference.out big.out
}

test_500_statements_are_vectorised_along_an_outer_loop() {
  wide_program 500 >big.c
  build_and_compare -O3 -march=native -ffp-contract=off
  assert_matches remarks 'optimized: cmic: big.c:wide:1: .*lanes\([ij][,)]'
  assert_outcome big.err wide transformed
}

test_5000_statements() {
  wide_program 5000 >big.c
  build_and_compare -O2 -fno-tree-pre # That pass alone would take 20 s, with or without cmic.
  assert_contains remarks 'cmic: big.c:wide:1: '
}

test_12_loops_deep() {
  deep_program 12 >big.c
  build_and_compare -O2
  assert_contains remarks 'cmic: big.c:deep:1: '
}

test_2000_nests() {
  many_program 2000 >big.c
  build_and_compare -O2
  assert_equal 2000 "$(grep -oE 'cmic: big.c:many[0-9]+:1: ' remarks | sort -u | wc -l)"
  assert_outcome big.err 'many[0-9]+' transformed
}

test_a_file_without_nests_is_unchanged() {
  loopless_program 50 >big.c
  compile -O2 -S -o plain.s big.c
  cmic -O2 -S -o cmic.s big.c
  assert_same plain.s cmic.s
}

run_tests

#!/usr/bin/env bash
# The workloads keep their results, at odd sizes that leave remainders.
# shellcheck source=testsuite/differential.sh
. "$(dirname "$0")/../differential.sh"

# kernels_agree SOURCE ARGUMENT...: where products may be fused, all recipes fuse the same ones.
kernels_agree() {
  local seed
  for seed in 5 6; do
    cmic -O3 -march=native "$ARG-stress=$seed" "$ARG-trace" -o "stress=$seed" "$1" -lm
    execute "stress=$seed" "${@:2}"
    check_trace "${1##*/}" "stress=$seed"
  done
  assert_same stress=5.out stress=6.out
}

workload() {
  differential_cases "$TESTSUITE/workloads/$1" "${@:2}"
  run_case "$1-fused" kernels_agree "$TESTSUITE/workloads/$1" "${@:2}"
}

workload blast.c 203 517
workload gibbs.c 701 2
workload hopping.c 7 2
workload mm.c 263
workload mm.f90 263
workload rbsor.c 131 5
workload sor.c 517 11

#!/usr/bin/env bash
# The page that a tuning writes, and `cmic-tuner report`.
# shellcheck source=testsuite/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=testsuite/tuner.sh
. "$TESTSUITE/tuner.sh"

export CMIC_EVENTS=none

test_a_tuning_writes_the_page_and_report_writes_it_again() {
  local part
  project
  tune_briefly --run ./app --points 2 --most-runs 6
  for part in "$(sed -n 's/^flags //p' facts)" '<h2>Roofline' '<h2>Prediction' 'points tried' \
    'multiply.c:multiply:1' '<i>3</i>  for (int j = 0; j &lt; n; j++)' 'main.c:main:1'; do
    assert_contains cmic-report.html "$part"
  done
  assert_matches cmic-report.html 'L1 miss rate.*%.*simulated.*%.*simulated'
  rm multiply.c
  "$TUNER" report --output again.html
  assert_same cmic-report.html again.html
}

test_report_needs_a_tuning() {
  assert_fails "$TUNER" report
  assert_contains output 'run a tuning in this folder first'
  assert_fails "$TUNER" report --run ./app
  assert_contains output "'report' takes only --output"
}

test_misses_after_are_near_cachegrinds() {
  require valgrind
  grep -qw avx2 /proc/cpuinfo || skip 'the processor lacks AVX2'
  local flags=(-O2 -march=haswell -ffp-contract=off "$TESTSUITE/workloads/mm.c" -o mm) l1 l2
  BUILD_COMMAND="$GCC ${flags[*]@Q}" tune_briefly --run './mm 512' --points 1 --most-runs 6
  cmic "${flags[@]}" "$ARG-params=cmic.cfg"
  valgrind --tool=cachegrind --cache-sim=yes --cachegrind-out-file=grind --I1=32768,8,64 \
    --D1=32768,8,64 --LL=524288,8,64 ./mm 512 >out 2>&1
  read -r l1 l2 < <(awk '/^fn=/ { inside = /\.cmic\./ }
    inside && /^[0-9]/ { l1 += $6 + $9; l2 += $7 + $10 } END { print l1, l2 }' grind)
  assert_near "$l1" "$(sed -n 's/^nests.0.after.caches.0.misses.value //p' facts)" 0.5
  assert_near "$l2" "$(sed -n 's/^nests.0.after.caches.1.misses.value //p' facts)" 0.5
}

run_tests

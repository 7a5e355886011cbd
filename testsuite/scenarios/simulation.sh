#!/usr/bin/env bash
# Without counters, a profile works out operations and misses from each nest and its real sizes.
# shellcheck source=testsuite/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=testsuite/tuner.sh
. "$TESTSUITE/tuner.sh"

export CMIC_PROFILE=runs CMIC_EVENTS=none

# observe SOURCE COMMAND...: builds a.out, runs the command, and leaves the profile in `facts`.
observe() {
  cmic -O2 "$ARG-profile" "$ARG-recipe=off" -fchecking "$1" -lm
  "${@:2}" >out 2>&1
  "$TUNER" profile --read runs --json | flatten >facts
}

# like_cachegrind SOURCE FUNCTION ARGUMENT...: with the first two caches of machine.cfg.
like_cachegrind() {
  require valgrind
  observe "$1" valgrind --tool=cachegrind --cache-sim=yes --cachegrind-out-file=grind \
    --I1=32768,8,64 --D1=32768,8,64 --LL=524288,8,64 ./a.out "${@:3}"
  local l1 l2
  read -r l1 l2 < <(awk -v name="fn=$2" '/^fn=/ { inside = index($0, name) == 1 }
    inside && /^[0-9]/ { l1 += $6 + $9; l2 += $7 + $10 } END { print l1, l2 }' grind)
  assert_near "$l1" "$(fact "$2:1" caches.0.misses.value)" 0.15
  assert_near "$l2" "$(fact "$2:1" caches.1.misses.value)" 0.15
}

# A few rows of the product have the conflicts of all 1024.
test_conflicts_of_a_large_product() {
  sed 's/i < n; i++/i < 12; i++/' "$TESTSUITE/workloads/mm.c" >rows.c
  cp "$TESTSUITE/workloads/workload.h" .
  like_cachegrind rows.c multiply 1024
}

test_misses_of_a_product() { like_cachegrind "$TESTSUITE/workloads/mm.c" multiply 264; }
test_misses_of_sor() { like_cachegrind "$TESTSUITE/workloads/sor.c" relax 512 12; }
test_misses_of_red_black_sor() { like_cachegrind "$TESTSUITE/workloads/rbsor.c" relax 96 3; }

test_misses_of_calls_that_walk_through_an_array() {
  cat >walk.c <<'END'
double data[4000][500];
__attribute__((noipa)) void scale(int n, double *row) {
  for (int i = 0; i < n; i++)
    row[i] = 2 * row[i] + 1;
}
int main(void) {
  for (int i = 0; i < 4000; i++)
    scale(500, data[i]);
}
END
  like_cachegrind walk.c scale
}

test_counts_operations_at_sizes_that_lie_in_memory() {
  cat >sizes.cc <<'END'
#include <vector>
using matrix = std::vector<std::vector<float>>;
struct grid { short rows; long columns; double *cells; };
__attribute__((noipa)) void scale(grid *g) {
  for (int i = 0; i < g->rows; i++)
    for (long j = 0; j < g->columns; j++)
      g->cells[i * g->columns + j] = 2 * g->cells[i * g->columns + j] + 1;
}
__attribute__((noipa)) void triangle(int n, matrix &m) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      m[i][j] *= 3;
}
int main() {
  std::vector<double> cells(1000000);
  grid small = {3, 5, cells.data()}, large = {1000, 1000, cells.data()}, empty = {0, 7, nullptr};
  for (int i = 0; i < 100; i++)
    scale(&small);
  scale(&large);
  scale(&empty);
  matrix m(1500, std::vector<float>(1500));
  triangle(1500, m);
}
END
  observe sizes.cc ./a.out
  assert_near 2003000 "$(fact scale.*:1 operations.value)" 0.01
  assert_near 1125750 "$(fact triangle.*:1 operations.value)" 0.01
  assert_equal simulated "$(fact triangle.*:1 caches.0.misses.source)"
}

test_counts_integer_operations() {
  observe "$TESTSUITE/workloads/blast.c" ./a.out 300 500
  assert_equal true "$(fact extend:1 integer)"
  assert_near 6000000 "$(fact extend:1 iterations.value)" 0
  [[ $(fact extend:1 share_of_peak.source) == simulated ]] || fail 'no share of peak'
}

test_says_what_it_cannot_know() {
  observe "$TESTSUITE/workloads/gibbs.c" ./a.out 500 2
  assert_contains facts 'addresses that depend on data are held still'
  rm -r runs
  cmic -O2 "$ARG-profile" "$TESTSUITE/workloads/mm.c"
  ./a.out 256 >out 2>&1
  "$TUNER" profile --read runs --json | flatten >facts
  assert_near 33554432 "$(fact multiply:1 operations.value)" 0.00001
  assert_equal null "$(fact multiply:1 caches.0.misses)"
}

test_shows_the_nests_inside_a_loop_that_cannot_be_lifted() {
  cat >steps.c <<'END'
#include <stdio.h>
#include <unistd.h>
double a[256][256], b[256][256], c[256][256];
int main(void) {
  for (int step = 0; step < 2; step++) {
    for (int i = 0; i < 256; i++)
      for (int j = 0; j < 256; j++)
        for (int k = 0; k < 256; k++)
          c[i][j] += a[i][k] * b[k][j];
    usleep(50000);
  }
}
END
  unset CMIC_EVENTS
  "$TUNER" profile --build "$GCC -O2 steps.c" --run ./a.out --thresholds tile=100,unroll=100 >table
  assert_matches table '^ *[0-9.]+% +[0-9]+\.[0-9]+ +1 .* steps.c:main:1, line 5$'
  assert_matches table '^  left alone +at line 10, .*usleep'
  assert_matches table ' 2 .* steps.c:main:1.1, line 6$'
  assert_matches table '^  calls for +interchange'
  assert_matches table '^  cmic does +.*lanes'
  assert_matches table '^  to tune .* POTraM cuts [1-9]'
}

test_calibrates_once_and_the_plugin_reads_the_result() {
  project
  export XDG_CACHE_HOME=$PWD/cache CMIC_MACHINE=
  "$TUNER" calibrate --output measured.cfg
  assert_same measured.cfg cache/cmic/machine-*.cfg
  "$TUNER" profile --build make --run ./app >table 2>log
  assert_lacks log calibrating
  cmic -O2 -MD "$ARG-machine=measured.cfg" -c multiply.c
  assert_contains multiply.d measured.cfg
}

test_machine_files() {
  project
  cp "$TESTSUITE/machine.cfg" usual.cfg
  { printf '\xef\xbb\xbf' && sed 's/$/\r/; s/ways = 8/WAYS = 8.0/' usual.cfg; } >saved.cfg
  sed 's/kibibytes = 32;/kibibytes = 8;/; s/kibibytes = 512/kibibytes = 64/' usual.cfg >small.cfg
  for name in usual saved small; do
    cmic -O2 "$ARG-machine=$name.cfg" -fopt-info-loop-optimized=$name.plan -c multiply.c
  done
  assert_same usual.plan saved.plan
  ! cmp -s usual.plan small.plan || fail 'small caches do not change the plan'
  sed -i 's/ways = 16/ways = 0/' usual.cfg
  assert_fails cmic -O2 "$ARG-machine=usual.cfg" -c multiply.c
  assert_contains output 'usual.cfg:10: ways must be a number from 1 to 64'
  assert_fails "$TUNER" profile --build make --run ./app --machine absent.cfg
  assert_contains output 'absent.cfg: cannot read the machine file'
}

run_tests

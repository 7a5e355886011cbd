#!/usr/bin/env bash
# Exported codelets compile alone, and the printed C computes the untransformed nest's bits.
# shellcheck source=testsuite/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=testsuite/tuner.sh
. "$TESTSUITE/tuner.sh"

# exports FUNCTIONS FLAGS SOURCE ARGUMENT...: each of the functions has a codelet that agrees.
exports() {
  local function codelet
  SECRET=hush-hush "$TUNER" codelets --output 'my codelets' --budget 10m --points 1 >summary 2>log \
    --build "$(driver_for "$3") $2 '$TESTSUITE/$3' -lm -o app" --run "./app ${*:4}" || fail "$(cat log)"
  for function in $1; do
    assert_matches summary "^my codelets/.*$function.*\.c: "
  done
  for codelet in 'my codelets'/*.c; do
    compile -O1 -Wall -Wextra -Werror "$codelet" -lm -o codelet
    (cd / && "$OLDPWD/codelet") >out || fail "$codelet: $(cat out)"
    assert_contains out 'same results'
    assert_equal 600 "$(stat -c %a "${codelet%.c}.data")"
    assert_lacks "${codelet%.c}.data" hush-hush
  done
}

OPERATIONS='rounding integers branches products rows sums'

# The same recipe for all, whatever the cost model would choose.
in_lanes() {
  local function entries=
  for function in $OPERATIONS; do
    entries+="${entries:+,} { nest = \"operations.c:$function:1\"; recipe = \"order(i,j); lanes(j,2)\"; }"
  done
  echo "version = 1; nests = ($entries);" >cmic.cfg
}

test_operations_on_this_processor() {
  in_lanes
  # shellcheck disable=SC2086
  exports "$OPERATIONS" '-O2 -march=native' codelets/operations.c $OPERATIONS
}

test_operations_without_wide_vectors() {
  [[ $(uname -m) == x86_64 ]] || skip 'the flag is for x86-64'
  in_lanes
  exports 'integers sums' '-O2 -mno-avx -no-pie' codelets/operations.c integers sums
}

test_indirect_reads_and_ordered_sums() { exports gibbs -O2 workloads/gibbs.c 600 10; }
test_variables_that_end_inside_the_nest_are_not_compared() {
  echo 'version = 1; nests = ({ nest = "hopping.c:hop:1"; recipe = "privatize(x,sum)"; });' >cmic.cfg
  exports hop -O2 workloads/hopping.c 4 20
}

test_fortran() { exports multiply -O2 workloads/mm.f90 150; }

test_reordered_sums_are_compared_with_a_tolerance() {
  project
  sed -i 's/b\[k\]\[j\]/b[j][k]/' multiply.c
  sed -i 's/= i % 4/= 1.0 \/ (i + 1)/' main.c
  echo 'version = 1; nests = ({ nest = "multiply.c:multiply:1"; recipe = "lanes(k,2)"; });' >cmic.cfg
  "$TUNER" codelets --build "$GCC -O2 -ffast-math main.c multiply.c" --run ./a.out --points 1 >summary
  compile -O1 cmic-codelets/*multiply*.c -lm
  ./a.out >out
  assert_contains out 'bytes differ, as sums are reordered'
}

test_a_codelet_notices_wrong_results_and_runs_without_its_data() {
  project
  "$TUNER" codelets --build make --run ./app >summary
  assert_matches summary '^  [0-9]+ +tile +[0-9]+ +[0-9.]+ +[0-9.]+%$'
  assert_matches summary 'at [0-9]+ other sizes, the sum is off by'
  sed -E 's/^( *f64x[0-9]+ v[0-9]+ = v[0-9]+) \+ /\1 - /' cmic-codelets/*multiply*.c >wrong.c
  compile -O1 wrong.c -lm -o wrong
  assert_fails ./wrong
  assert_contains output 'bytes differ'
  rm cmic-codelets/*.data
  ./wrong >out
  assert_contains out 'on zeros'
  assert_fails ./wrong wrong.c
  assert_contains output "the data is not this codelet's"
}

test_a_long_call_is_shortened() {
  "$TUNER" codelets --build "$GCC -O2 '$TESTSUITE/workloads/sor.c' -lm" --run './a.out 200 1600' \
    --points 1 >summary
  assert_matches summary 'on 0.3[0-9]* MB, .*; shortened$'
}

run_tests

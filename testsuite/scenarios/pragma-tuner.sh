#!/usr/bin/env bash
# Pragmas and spaces under the tuner.
# shellcheck source=testsuite/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=testsuite/tuner.sh
. "$TESTSUITE/tuner.sh"
# shellcheck source=testsuite/pragmas/programs.sh
. "$TESTSUITE/pragmas/programs.sh"

export CMIC_EVENTS=none

# tried: the recipes that the tuning timed or dropped, without `off` and the store's own row.
tried() {
  sqlite3 .cmic/store.sqlite "select recipe from measurements where nest like '%$1'" |
    grep -vx -e off -e '(the work)' | sort -u
}

test_the_papers_program_drives_the_search_on_gibbs() {
  local size='(64|128|192|256)' unroll='(; unroll\(j(\.2)?,[2468]\))*'
  require sqlite3
  with_pragmas gibbs
  "$TUNER" --build "$GCC -O2 -march=native -ffp-contract=off gibbs.c -o gibbs -lm" \
    --run './gibbs 700 2' --points 8 --most-runs 6 --budget 10m >out 2>log || fail "$(cat log)"
  assert_contains out 'of 160 points'
  assert_matches out 'codelets predicted .*x the original\); measured .*x\)'
  tried pair_energies:1 >recipes
  assert_contains recipes 'libcall(round)'
  assert_matches recipes '^tile\(j'
  assert_matches recipes '^tile\(i'
  ! grep -vE "^tile\((i,$size,)?j,$size\); (intrinsic|libcall)\(round\)(; jam\(i,[24]\))?; separate\(j\); distribute\(j\)$unroll; decompose\(1\)$" \
    recipes || fail 'these recipes are outside the space'
  compile -O2 -march=native -ffp-contract=off cmic-codelets/gibbs*.c -o codelet -lm
  ./codelet cmic-codelets/gibbs*.data >out
  assert_contains out 'same results'
}

test_a_space_in_the_file_is_searched_and_kept() {
  local space='parameter U [2,5]; any(jam(i,U), interchange(j,k))'
  require sqlite3
  project
  echo "version = 1; nests = ({ nest = \"multiply.c:multiply:1\"; recipe = \"$space\"; });" >cmic.cfg
  tune_briefly --run ./app --points 20 --most-runs 6
  assert_equal $'interchange(j,k)\njam(i,2)\njam(i,5)' "$(tried multiply:1)"
  assert_contains cmic.cfg "space = \"$space\""
}

test_a_false_claim_of_independence_is_caught() {
  cat >count.c <<'END'
#include <stdio.h>
double sums[64], weights[100000];
int place[100000];
__attribute__((noipa)) void add(int n) {
#pragma cmic independent
#pragma cmic vectorize(j)
  for (int j = 0; j < n; j++)
    sums[place[j]] += weights[j] / 3;
}
int main(void) {
  for (int j = 0; j < 100000; j++)
    place[j] = j / 2 % 64, weights[j] = j % 7;
  for (int round = 0; round < 100; round++)
    add(100000);
  printf("%a\n", sums[5]);
}
END
  BUILD_COMMAND="$GCC -O2 -ffp-contract=off count.c -o count" \
    tune_briefly --run ./count --points 4 --most-runs 6
  assert_contains log 'claim of independence is probably false'
  ./count >expected
  cmic -O2 -ffp-contract=off count.c -o false
  cmic -O2 -ffp-contract=off "$ARG-params=cmic.cfg" count.c -o tuned
  [[ $(./false) != $(<expected) ]] || fail 'the claim did no harm'
  assert_equal "$(<expected)" "$(./tuned)"
}

run_tests

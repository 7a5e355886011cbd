#!/usr/bin/env bash
# A nest that is printed and parsed gives the same recipe and kernels as the lifted one.
# shellcheck source=testsuite/lib.sh
. "$(dirname "$0")/../lib.sh"

PLUGIN=$BUILD/testsuite/nests/cmic.so

reparse() {
  cmic -O2 -march=x86-64-v3 -w -S -o /dev/null "$1" 2>>log || fail "$(cat log)"
}

reparse_all() {
  [[ $("$GCC" -dumpmachine) == x86_64-* ]] || skip "not x86-64"
  local file
  for file; do reparse "$file"; done
  assert_matches log '^reparsed .*lanes\('
}

run_case loops reparse_all "$TESTSUITE/nests/loops.c"
run_case traps reparse_all "$TESTSUITE"/traps/*.{c,cc,f90}
run_case workloads reparse_all "$TESTSUITE"/workloads/*.{c,f90}

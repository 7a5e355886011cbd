#!/usr/bin/env bash
# A short run of generated programs; `make check-random` is the long one.
# shellcheck source=testsuite/lib.sh
. "$(dirname "$0")/../lib.sh"

# Nine files: every set of flags, and every language.
test_programs_keep_their_results() {
  "$TESTSUITE/random" 1 360
}

test_programs_have_no_undefined_behaviour() {
  local language
  for language in c cc f90; do
    "$TESTSUITE/random" -u -l "$language" -f -O1 1001 20
  done
}

run_tests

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

# The compiler here turns every subtraction of an update into an addition when cmic is loaded.
test_a_wrong_result_is_caught_and_can_be_repeated() {
  cat >faulty <<END
#!/bin/sh
case "\$*" in *-fplugin=*) sed -i 's/] -= /] += /' nests.c ;; esac
exec $GCC "\$@"
END
  chmod +x faulty
  export CMIC_GCC=$PWD/faulty
  assert_fails "$TESTSUITE/random" -l c -f -O1 1 10
  assert_contains output 'gives a wrong result'
  assert_fails bash -c "$(grep -m 1 CMIC_BUILD= output)"
  assert_contains output '1 programs, 1 wrong'
}

run_tests

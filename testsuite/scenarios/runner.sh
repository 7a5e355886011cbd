#!/usr/bin/env bash
# The test runner and the other harnesses: no kind of failure may pass for success.
# shellcheck source=testsuite/lib.sh
. "$(dirname "$0")/../lib.sh"

# sample NAME: a scenario from standard input, under a private copy of the runner.
sample() {
  mkdir -p scenarios
  cp "$TESTSUITE"/{run,lib.sh,env.sh} .
  { echo ". '$PWD/lib.sh'" && cat; } >"scenarios/$1.sh"
}

run_samples() {
  CASES='' CMIC_BUILD=$PWD CMIC_PLUGIN=$PLUGIN ./run "$@"
}

test_goes_on_after_failures_and_counts_them() {
  sample mixed <<'END'
test_a_command_fails() { false; true; }
test_an_assertion_fails() { assert_equal 1 2; }
test_passes() { true; }
test_skips() { require no-such-program; }
run_tests
END
  sample silent <<<''
  sample dies <<<'run_case first true; exit 3'
  assert_fails run_samples
  assert_equal '2 passed, 4 failed, 1 skipped' "$(tail -n 1 output)"
  assert_contains output "expected '1', got '2'"
}

test_selects_suites_by_name() {
  sample good <<<'run_case only true'
  sample bad <<<'run_case only false'
  run_samples good >output
  assert_equal '1 passed, 0 failed' "$(tail -n 1 output)"
  assert_fails run_samples ugly
  assert_contains output "no suite is named 'ugly'"
}

# faulty_compiler COMMAND: GCC from here on runs that command first whenever it is given the plugin.
faulty_compiler() {
  printf '#!/bin/sh\ncase "$*" in *-fplugin=*) %s ;; esac\nexec %s "$@"\n' "$1" "$GCC" >faulty
  chmod +x faulty
  mkdir testsuite
  ln -s "$BUILD/testsuite/generator" testsuite/
  export CMIC_GCC=$PWD/faulty CMIC_BUILD=$PWD CMIC_PLUGIN=$PLUGIN
}

test_a_wrong_generated_program_is_caught_and_can_be_repeated() {
  faulty_compiler "sed 's/] -= /] += /' nests.c >bad.c; set -- \$(echo \$* | sed s/nests.c/bad.c/)"
  assert_fails "$TESTSUITE/random" -l c -f -O1 1 10
  assert_contains output 'gives a wrong result'
  assert_fails bash -c "$(grep -m 1 CMIC_BUILD= output)"
  assert_contains output '1 programs, 1 wrong'
}

test_a_generated_program_that_breaks_the_build_is_singled_out() {
  faulty_compiler "! grep -q 'nest_3(' nests.c || exit 4"
  assert_fails "$TESTSUITE/random" -l c -f -O1 1 4
  assert_contains output 'program 3 breaks the build'
  assert_contains output '4 programs, 1 wrong'
}

test_only_new_failures_of_gcc_tests_count() {
  faulty_compiler 'echo "x: optimized: cmic: x" >&2; set -- -DFAULT=1 "$@"'
  mkdir some
  printf '#ifdef FAULT\n#error\n#endif\n' >some/crashes.c
  printf '#ifndef FAULT\n#define FAULT 0\n#endif\nint main() { return FAULT; }\n' >some/fails.c
  echo 'int main() { return 1; }' >some/always-fails.c
  echo 'int main() { return 0; }' >some/passes.c
  GCC_TESTSUITE=$PWD assert_fails "$TESTSUITE/gcc-tests" some
  assert_contains output '4 tests, 1 new crashes, 1 new failures, 1 that plain GCC fails too'
}

test_the_benchmark_refuses_a_wrong_result() {
  faulty_compiler 'set -- -DRESULT=2 "$@"'
  mkdir programs
  printf '#include <stdio.h>\nint main() { puts("1"); }\n' >programs/good.c
  printf '#include <stdio.h>\n#ifndef RESULT\n#define RESULT 1\n#endif\n%s\n' \
    'int main() { printf("%d\n", RESULT); }' >programs/bad.c
  export FOLDER=programs CONTENDERS='O3 cmic' REPEAT=1
  ONLY=good "$TESTSUITE/bench/run" >output
  assert_contains output 'geometric mean, cmic, all: '
  assert_fails "$TESTSUITE/bench/run"
  assert_contains output "NOT THE REFERENCE'S RESULT: bad.c"
  assert_lacks output 'RESULT: good.c'
}

run_tests

#!/usr/bin/env bash
# The test runner itself: no kind of failure may pass for success.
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

run_tests

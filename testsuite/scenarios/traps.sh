#!/usr/bin/env bash
# Valid programs that a careless loop optimiser miscompiles keep their results.
# shellcheck source=testsuite/differential.sh
. "$(dirname "$0")/../differential.sh"

test_expectations_name_real_functions() {
  local program function
  grep '^[a-z]' "$TESTSUITE/expectations.txt" | while read -r program function _; do
    find "$TESTSUITE"/{traps,workloads} -name "$program" -exec cat {} + >text
    assert_matches text "\<${function}[(,]"
  done
}

run_tests
for source in "$TESTSUITE"/traps/*; do
  differential_cases "$source"
done

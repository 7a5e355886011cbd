# shellcheck shell=bash
# Helpers for scenarios. A scenario sources this file, defines functions named test_*, and ends
# with run_tests; cases driven by data call run_case instead. Each case runs under `set -e` in an
# empty folder of its own, which is kept if the case fails.

# shellcheck source=testsuite/env.sh
. "$(dirname "${BASH_SOURCE[0]}")/env.sh"

SCRATCH=${CMIC_SCRATCH:-$BUILD/testsuite/scratch}/$(basename "$0" .sh)
SKIPPED=77
rm -rf "$SCRATCH"

# run_case NAME COMMAND...: one case. If CASES is set, only names that match it are run.
run_case() {
  local name=$1 folder=$SCRATCH/${1//[^A-Za-z0-9_.-]/_} output
  shift
  [[ $name =~ ${CASES:-.} ]] || return 0
  mkdir -p "$folder"
  output=$(
    exec 2>&1
    set -eE -o pipefail
    shopt -s inherit_errexit
    trap 'echo "${BASH_SOURCE[0]##*/}:$LINENO: status $?: $BASH_COMMAND" >&2' ERR
    cd "$folder"
    "$@"
  )
  case $? in
  0) echo "ok - $name" ;;
  "$SKIPPED") echo "ok - $name # SKIP" ;;
  *)
    echo "not ok - $name"
    output+=$'\n'"files are in $folder"
    folder=
    ;;
  esac
  [[ -z $output ]] || awk 'NR <= 80 { print "#   " $0 }' <<<"$output"
  [[ -z $folder ]] || rm -rf "$folder"
}

run_tests() {
  local function
  for function in $(compgen -A function test_); do
    run_case "${function#test_}" "$function"
  done
}

# skip REASON...
skip() {
  echo "$*"
  exit "$SKIPPED"
}

# require PROGRAM...: skips the case unless all are installed.
require() {
  local program
  for program; do
    command -v "$program" >/dev/null || skip "$program is not installed"
  done
}

# assert_equal EXPECTED ACTUAL
assert_equal() {
  [[ $1 == "$2" ]] || fail "expected '$1', got '$2'"
}

# assert_same FILE FILE
assert_same() {
  cmp -s "$1" "$2" || fail "$1 and $2 differ:"$'\n'"$(diff "$1" "$2" | head -n 20)"
}

# assert_contains FILE TEXT
assert_contains() {
  grep -qF -- "$2" "$1" || fail "$1 lacks '$2':"$'\n'"$(head -n 30 "$1")"
}

# assert_matches FILE EXTENDED-REGEX
assert_matches() {
  grep -qE -- "$2" "$1" || fail "nothing in $1 matches '$2':"$'\n'"$(head -n 30 "$1")"
}

# assert_lacks FILE TEXT
assert_lacks() {
  [[ -f $1 ]] || fail "$1 is missing"
  ! grep -F -- "$2" "$1" || fail "$1 holds '$2'"
}

# assert_fails COMMAND...: its standard output and error are left in the file `output`.
assert_fails() {
  ! "$@" >output 2>&1 || fail "'$*' succeeded:"$'\n'"$(head -n 30 output)"
}

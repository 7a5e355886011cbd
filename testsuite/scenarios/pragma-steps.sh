#!/usr/bin/env bash
# Each transformation as a pragma, applied and refused, in each language: see pragmas/steps.txt.
# shellcheck source=testsuite/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=testsuite/pragmas/programs.sh
. "$TESTSUITE/pragmas/programs.sh"

SLANT='it would reorder the uses of a, written at line N and read at line N, at distance (1,-1) in (i,j)'

# build SOURCE FILE...: what the plugin says and the program prints, in the current folder.
build() {
  compile -O0 "${REFERENCE[@]}" "$@" -o reference -lm
  ./reference >expected
  cmic -O2 -march=native -ffp-contract=off -fchecking=2 -fopt-info-loop-optimized=remarks \
    "$ARG-trace" "$@" -o program -lm 2>warnings || fail "$(cat warnings)"
  sed -Ei 's/line [0-9]+/line N/g' warnings
  ./program >actual 2>trace
}

build_c() {
  c_program '' '#pragma xlang %s' '' >steps.c
  build steps.c
}

build_cc() {
  c_program 'template <class T>' '_Pragma("cmic %s")' '<float>' >steps.cc
  build steps.cc
}

# build_fortran SUFFIX SENTINEL
build_fortran() {
  each_row fortran_routine "$2" >"steps.$1"
  fortran_main >main.f90
  compile -c main.f90
  build "steps.$1" main.o
}

# check_row FOLDER NAME KERNEL PRAGMAS EXPECTED
check_row() {
  local nest=":t_$2:1: " refusal=${5#! }
  assert_equal "$(grep "^$2 " "$1/expected")" "$(grep "^$2 " "$1/actual")"
  if [[ $5 == '! '* ]]; then
    grep -i "warning: .*$nest" "$1/warnings" >own || true
    assert_contains own "the pragma at line N is refused: ${refusal/SLANT/$SLANT}"
  else
    assert_lacks "$1/warnings" "$nest"
    assert_equal "$5" "$(sed -n "s/.*optimized: cmic: .*$nest//p" "$1/remarks")"
    assert_contains "$1/trace" "${nest}ran transformed"
  fi
}

row_case() {
  run_case "$1/$2" check_row "$SCRATCH/$1" "${@:2}"
}

note_name() {
  echo "$1/$2"
}

# language NAME COMMAND...: one program serves all rows.
language() {
  each_row note_name "$1" | grep -qE -- "${CASES:-.}" || return 0
  mkdir -p "$SCRATCH/$1"
  (cd "$SCRATCH/$1" && "${@:2}")
  each_row row_case "$1"
}

language c build_c
language c++ build_cc
# shellcheck disable=SC2016
language free build_fortran f90 '  !$cmic'
# shellcheck disable=SC2016
language fixed build_fortran f 'C$XLANG'

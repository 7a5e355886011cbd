# shellcheck shell=bash
# Compares a program built with cmic against the reference build, and its trace against
# expectations.txt. STRESS_SEEDS replaces the seeds.

# shellcheck source=testsuite/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

# execute NAME ARGUMENT...: runs ./NAME, leaving NAME.out and NAME.err.
execute() {
  timeout 120 "${EMULATOR[@]}" "./$1" "${@:2}" >"$1.out" 2>"$1.err" ||
    fail "$1 ended with status $?:"$'\n'"$(tail "$1.err")"
}

# assert_outcome TRACE FUNCTION OUTCOME: as in expectations.txt.
assert_outcome() {
  local nest="^cmic: .*:$2:[0-9.]+: ran"
  case $3 in
  transformed) assert_matches "$1" "$nest transformed" ;;
  never) ! grep -E "$nest transformed" "$1" || fail "$2 must stay as it is" ;;
  *) assert_matches "$1" "$nest original \(($3)\)" ;;
  esac
}

# check_trace PROGRAM BUILD
check_trace() {
  local program function builds outcome unmet=0
  while read -r program function builds outcome; do
    # The cost model's verdicts are those for the machine's own instruction sets.
    [[ $program == "$1" && ($2 == stress* || $builds == all && -z ${EMULATOR[*]}) ]] || continue
    (assert_outcome "$2.err" "$function" "$outcome") || unmet=1
  done <"$TESTSUITE/expectations.txt"
  ((unmet == 0))
}

# differential SOURCE FLAGS SEEDS ARGUMENT...
differential() {
  local source=$1 flags extra build options builds=(bare) seed
  read -ra flags <<<"$2"
  read -ra extra <<<"$(header_field cflags "$source") -lm"
  for seed in ${STRESS_SEEDS:-$3}; do builds+=("stress=$seed"); done
  shift 3
  compile "${flags[@]}" "${REFERENCE[@]}" -o reference "$source" "${extra[@]}"
  execute reference "$@"
  [[ -s reference.out ]] || fail "the reference printed nothing"
  for build in "${builds[@]}"; do
    options=(-fchecking=2 "$ARG-trace" -fopt-info-loop-optimized-missed="$build.remarks")
    [[ $build == bare ]] || options+=("$ARG-$build")
    cmic "${flags[@]}" "${options[@]}" -o "$build" "$source" "${extra[@]}"
    execute "$build" "$@"
    cmp -s reference.out "$build.out" && continue
    compile "${flags[@]}" -o plain "$source" "${extra[@]}"
    execute plain "$@"
    ! wrong_lines "$build.out" reference.out plain.out >/dev/null ||
      fail "WRONG RESULT from $build:"$'\n'"$(diff reference.out "$build.out")"
  done
  for build in "${builds[@]}"; do check_trace "${source##*/}" "$build"; done
}

# differential_cases SOURCE ARGUMENT...: a baseline target has no FMA, so it needs no flag to
# keep its bits, whichever CPU its kernels are made for.
differential_cases() {
  run_case "${1##*/}-O2" differential "$1" -O2 '1 2' "${@:2}"
  run_case "${1##*/}-native" differential "$1" '-O3 -march=native -ffp-contract=off' '3 4' "${@:2}"
}

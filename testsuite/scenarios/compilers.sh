#!/usr/bin/env bash
# One installation serves each compiler in OTHER_GCCS. A few programs are compared under each, or
# with EVERY_PROGRAM set, all the traps and workloads.
# shellcheck source=testsuite/differential.sh
. "$(dirname "$0")/../differential.sh"

declare -A ARGUMENTS=([blast.c]='203 517' [gibbs.c]='701 2' [hopping.c]='7 2' [mm.c]=263
  [mm.f90]=263 [rbsor.c]='131 5' [sor.c]='517 11')

programs=("$TESTSUITE"/{workloads/mm.{c,f90},traps/aliased-vector-references.cc})
[[ -z ${EVERY_PROGRAM:-} ]] || programs=("$TESTSUITE"/{traps,workloads,programs}/*.{c,cc,f90})

# use_compiler GCC: its siblings are named alike, and a cross compiler's programs are emulated.
use_compiler() {
  GCC=$1 GXX=${1%gcc*}g++${1##*gcc} GFORTRAN=${1%gcc*}gfortran${1##*gcc}
  local machine
  machine=$("$GCC" -dumpmachine)
  TUNING=-march=native
  [[ $machine != "$(uname -m)"-* ]] || return 0
  TUNING=
  EMULATOR=("qemu-${machine%%-*}" -L "/usr/$machine")
  require "${EMULATOR[0]}"
}

# same_results GCC SOURCE TURN: the flags take turns.
same_results() {
  local arguments level='-O2 -g'
  read -ra arguments <<<"${ARGUMENTS[${2##*/}]:-}"
  use_compiler "$1"
  require "$(driver_for "$2")"
  (($3 % 2 == 0)) || level="-O3 $TUNING -flto"
  differential "$2" "$level -ffp-contract=off" 1 "${arguments[@]}"
  assert_matches stress=1.remarks 'cmic: '
}

# has_vector_kernels GCC
has_vector_kernels() {
  use_compiler "$1"
  cmic -O2 -S -o mm.s "$TESTSUITE/workloads/mm.c"
  sed -n '/^multiply\.cmic\.[0-9]/,/\.size/p' mm.s >kernels
  assert_matches kernels 'mulpd.*%[yz]mm|fmla.*v[0-9]+\.2d'
}

# passes_scenario GCC NAME
passes_scenario() {
  use_compiler "$1"
  [[ -z ${EMULATOR[*]} ]] || skip 'the scenario runs its programs directly'
  CMIC_SCRATCH=$PWD CMIC_GCC=$GCC CMIC_GXX=$GXX CMIC_GFORTRAN=$GFORTRAN CASES='' \
    bash "$TESTSUITE/scenarios/$2.sh" >log 2>&1
  ! grep -A 20 '^not ok' log || fail "$2 failed"
  assert_matches log '^ok '
}

[[ -n ${OTHER_GCCS:-} ]] || run_case others skip 'configure was given no OTHER_GCCS'
compilers=0
for other in ${OTHER_GCCS:-}; do
  name=$("$other" -dumpfullversion)-$("$other" -dumpmachine)
  run_case "$name-vectors" has_vector_kernels "$other"
  for scenario in pragmas lto ${EVERY_PROGRAM:+pragma-steps identity}; do
    run_case "$name-$scenario" passes_scenario "$other" "$scenario"
  done
  turn=$((compilers++))
  for source in "${programs[@]}"; do
    [[ ! -f $source ]] ||
      run_case "$name-${source##*/}" same_results "$other" "$source" $((turn++))
  done
done

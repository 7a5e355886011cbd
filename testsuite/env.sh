# shellcheck shell=bash disable=SC2034
# What tests and benchmarks share: where the product is, and how to compile with and without it.

TESTSUITE=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
SOURCE=${TESTSUITE%/*}
BUILD=$(cd "${CMIC_BUILD:-.}" && pwd)
PLUGIN=${CMIC_PLUGIN:-$BUILD/lib/cmic.so}
TUNER=${CMIC_TUNER:-$BUILD/bin/cmic-tuner}
GCC=${CMIC_GCC:-gcc}
GXX=${CMIC_GXX:-g++}
GFORTRAN=${CMIC_GFORTRAN:-gfortran}
ARG=-fplugin-arg-cmic
EMULATOR=() # the command that runs a cross compiler's programs

# With these flags added, a plain build prints the bits that cmic promises to keep.
REFERENCE=(-ffp-contract=off -fno-tree-vectorize)

export LC_ALL=C CMIC_MACHINE=$TESTSUITE/machine.cfg
unset MAKEFLAGS MFLAGS MAKELEVEL

# fail MESSAGE...: ends the case, or the script outside one.
fail() {
  printf '%s\n' "$*" >&2
  exit 1
}

# driver_for ARGUMENT...: the GCC driver for the language of the sources among the arguments.
driver_for() {
  local driver=$GCC argument
  for argument; do
    case $argument in
    *.cc | *.cpp) driver=$GXX ;;
    *.[fF] | *.[fF][09][0358]) driver=$GFORTRAN ;;
    esac
  done
  echo "$driver"
}

# compile ARGUMENT...: plain GCC.
compile() {
  "$(driver_for "$@")" "$@"
}

# cmic ARGUMENT...: the same with the plugin. CMIC_WRAPPER is for GCC's -wrapper.
cmic() {
  compile ${CMIC_WRAPPER:+-wrapper "$CMIC_WRAPPER"} -fplugin="$PLUGIN" "$@"
}

# header_field NAME FILE: the text of each comment line "NAME: text" in a program.
header_field() {
  sed -nE "s,^(//|!) $1: *,,p" "$2"
}

# count_transformed FILE...: how many nests the remarks in the files report as transformed.
count_transformed() {
  awk '/optimized: cmic: / { count++ } END { print count + 0 }' "$@"
}

# wrong_lines OUTPUT REFERENCE PLAIN: succeeds if the output differs from both other files in some
# line, which it prints. GCC's vectoriser fuses complex products whatever the flags, so code that
# cmic left alone may print what the plain build prints and not what the reference does.
wrong_lines() {
  paste -d '\n' "$@" | awk 'NR % 3 == 1 { line = $0 ""; same = 0; next }
                            $0 "" == line { same = 1 }
                            NR % 3 == 0 && !same { print line; wrong = 1 }
                            END { exit !wrong }'
}

# in_parallel COMMAND...: starts the command in the background once fewer than JOBS are running.
in_parallel() {
  while (($(jobs -pr | wc -l) >= ${JOBS:-1})); do wait -n || true; done
  "$@" &
}

[[ -f $PLUGIN ]] || fail "$PLUGIN is missing: run this in the build folder, or set CMIC_BUILD"

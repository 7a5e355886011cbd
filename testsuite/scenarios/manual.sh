#!/usr/bin/env bash
# The commands in the pages on build systems, the manual pages, and bash completion.
# shellcheck source=testsuite/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=testsuite/tuner.sh
. "$TESTSUITE/tuner.sh"

# The product as the pages name it. Only the tuner's time is cut.
put_on_path() {
  mkdir bin
  ln -s "$(command -v "$GCC")" bin/gcc
  ln -s gcc bin/cc
  printf '#!/bin/sh\nexec "%s" "$@" --budget 8\n' "$TUNER" >bin/cmic-tuner
  chmod +x bin/cmic-tuner
  export PATH=$PWD/bin:$PATH LD_LIBRARY_PATH=${PLUGIN%/*}
  unset CC CFLAGS LDFLAGS
}

write_project() {
  project
  # shellcheck disable=SC2016
  printf '%s\n' 'CFLAGS ?= -O2' 'app: main.o multiply.o' $'\t$(CC) $(LDFLAGS) $^ -o $@' \
    'clean:' $'\trm -f app *.o' >Makefile
  printf '%s\n' 'cmake_minimum_required(VERSION 3.16)' 'project(app C)' \
    'add_executable(app main.c multiply.c)' >CMakeLists.txt
  printf '%s\n' "project('app', 'c')" "executable('app', 'main.c', 'multiply.c')" >meson.build
  mkdir debian
  printf '%s\n' 'Source: app' 'Maintainer: app <app@app.example>' 'Rules-Requires-Root: no' \
    'Build-Depends: debhelper-compat (= 13)' '' 'Package: app' 'Architecture: any' \
    'Description: app' >debian/control
  sed 's/^cmic /app /' "$SOURCE/debian/changelog" >debian/changelog
  printf '%s\n' '#!/usr/bin/make -f' '%:' $'\tdh $@' >debian/rules
  chmod +x debian/rules
}

# follow_page NAME PROGRAM TOOL...: each block of commands leaves a program that has kernels.
follow_page() {
  local block
  require "${@:3}"
  put_on_path
  awk '/^```/ { inside = /sh$/; blocks += inside; next } inside { print >("block" blocks) }' \
    "$SOURCE/docs/$1.md"
  mkdir app
  cd app
  write_project
  for block in ../block*; do
    rm -f "$2"
    bash -e "$block" >log 2>&1 || fail "$(cat "$block" && tail -n 30 log)"
    assert_equal "$EXPECTED" "$("./$2")"
    nm "$2" >symbols
    assert_contains symbols multiply.cmic_guard
  done
}

run_case make follow_page make app make
run_case cmake follow_page cmake build/app cmake
run_case meson follow_page meson build/app meson
run_case debian follow_page debian app dh dpkg-buildpackage

# completes EXPECTED WORD...
completes() {
  COMP_WORDS=("$TUNER" "${@:2}") COMP_CWORD=$(($# - 1))
  _cmic_tuner "$TUNER"
  assert_equal "$1" "${COMPREPLY[*]}"
}

test_completion() {
  # shellcheck source=scripts/completion.bash
  . "$SOURCE/scripts/completion.bash"
  mkdir 'my runs'
  touch my.cfg
  completes profile prof
  completes --budget profile --bud
  completes --help --json --he
  completes my.cfg --output my.
  completes 'my runs' --read = my
  completes 'my runs' --read =
  completes '' --budget ''
  completes dirname --run dirnam
}

# documents PAGE: each word on standard input heads a paragraph of the manual page.
documents() {
  local word count=0
  sed -n '/^\.TP/ { n; s/\\-/-/g; p }' "$SOURCE/man/$1" >heads
  while read -r word; do
    assert_matches heads " $word( |\$)"
    count=$((count + 1))
  done
  ((count > 5))
}

test_manual_pages_have_all_that_help_lists() {
  "$TUNER" --help | sed -nE 's/^  (-., )?(--[a-z-]+|[a-z]+)[ =].*/\2/p' | documents cmic-tuner.1
  cmic --help -v 2>&1 | sed -nE '/after -fplugin-arg-cmic-:/,/NEST/ s/^ +([a-z]+=?).*/\1/p' |
    documents cmic.7
}

test_gcc_shows_the_version() {
  cmic -v -c -xc /dev/null 2>said
  assert_contains said "cmic: $("$TUNER" --version | sed -E 's/^cmic-tuner ([0-9.]+).*/\1/')"
}

run_tests
